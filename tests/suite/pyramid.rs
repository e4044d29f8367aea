//! The Gaussian pyramid.

use mvflow::{Border, Error, Image, ImageBuf, Plane, PlaneBuf, PyramidSettings, Sample, Size};
use mvflow_tests::{AWKWARD_SIZES, Padded, assert_twins, both, cpu, data, gpu, hard_pairs, noise};

const BORDERS: [Border; 4] = [
    Border::Reflect101,
    Border::Reflect,
    Border::Replicate,
    Border::Wrap,
];

fn settings(reductions: u32, border: Border) -> PyramidSettings {
    let mut settings = PyramidSettings::default();
    (settings.reductions, settings.border) = (reductions, border);
    settings
}

fn reduce<T: Sample + std::fmt::Debug + PartialEq>(
    image: Image<'_, T>,
    reductions: u32,
    border: Border,
) -> Vec<ImageBuf<T>> {
    let case = format!("{} x{} {border:?}", image.size(), image.channels());
    assert_twins(&case, |context| {
        context
            .reduce(image, &settings(reductions, border))
            .unwrap()
    })
}

fn grey(frame: &PlaneBuf) -> Image<'_, u8> {
    Image::new(frame.pixels(), frame.size(), 1).unwrap()
}

/// The definition, with the border spelled out as a list and not as arithmetic.
fn by_definition(samples: &[f64], size: Size, channels: usize, border: Border) -> Vec<f64> {
    let extended = |length: u32| -> Vec<usize> {
        let forward: Vec<usize> = (0..length as usize).collect();
        let backward = forward.iter().rev().copied();
        let period: Vec<usize> = match border {
            Border::Replicate => {
                return [&[0, 0], &forward[..], &[length as usize - 1; 2]].concat();
            }
            Border::Wrap => forward,
            Border::Reflect => forward.iter().copied().chain(backward).collect(),
            _ => forward
                .iter()
                .copied()
                .chain(backward.skip(1).filter(|&at| at > 0))
                .collect(),
        };
        period
            .iter()
            .copied()
            .cycle()
            .skip(2 * period.len() - 2)
            .take(length as usize + 4)
            .collect()
    };
    let (columns, rows, taps) = (
        extended(size.width),
        extended(size.height),
        [1.0, 4.0, 6.0, 4.0, 1.0],
    );
    let mut reduced = Vec::new();
    for rows in rows.windows(5).step_by(2) {
        for columns in columns.windows(5).step_by(2) {
            for channel in 0..channels {
                let at = |i: usize| {
                    (rows[i / 5] * size.width as usize + columns[i % 5]) * channels + channel
                };
                reduced.push(
                    (0..25)
                        .map(|i| taps[i / 5] * taps[i % 5] * samples[at(i)])
                        .sum::<f64>()
                        / 256.0,
                );
            }
        }
    }
    reduced
}

fn widened<T: Copy + Into<f64>>(samples: &[T]) -> Vec<f64> {
    samples.iter().map(|&sample| sample.into()).collect()
}

fn assert_integers_follow_the_definition<T>(
    samples: &[T],
    size: Size,
    channels: u32,
    border: Border,
) where
    T: Sample + std::fmt::Debug + PartialEq + Into<f64>,
{
    let levels = reduce(Image::new(samples, size, channels).unwrap(), 2, border);
    let exact = by_definition(&widened(samples), size, channels as usize, border);
    let rounded: Vec<f64> = exact.into_iter().map(f64::round).collect();
    assert_eq!(
        widened(levels[0].samples()),
        rounded,
        "{size} x{channels} {border:?}"
    );
}

#[test]
fn grey_equals_its_twin_down_to_one_pixel() {
    for size in AWKWARD_SIZES {
        for (_, _, frame) in hard_pairs(size) {
            for border in BORDERS {
                let levels = reduce(grey(&frame), 14, border);
                assert_eq!(levels[13].size(), Size::new(1, 1));
            }
        }
    }
}

#[test]
fn every_type_channel_count_and_border_follows_the_definition() {
    let mut random = fastrand::Rng::with_seed(7);
    for case in 0..96 {
        let side = if case < 32 { 4 } else { 150 };
        let size = Size::new(random.u32(1..=side), random.u32(1..=side));
        let (channels, border) = (case % 4 + 1, BORDERS[case as usize / 4 % 4]);
        let deep: Vec<u16> = (0..size.area() * channels as usize)
            .map(|_| random.u16(..))
            .collect();
        let bytes: Vec<u8> = deep.iter().map(|&sample| sample as u8).collect();
        assert_integers_follow_the_definition(&bytes, size, channels, border);
        assert_integers_follow_the_definition(&deep, size, channels, border);

        let floats: Vec<f32> = deep
            .iter()
            .map(|&sample| f32::from(sample) / 32768.0 - 1.0)
            .collect();
        let exact = by_definition(&widened(&floats), size, channels as usize, border);
        for context in both() {
            let levels = context
                .reduce(
                    Image::new(&floats, size, channels).unwrap(),
                    &settings(1, border),
                )
                .unwrap();
            assert_eq!(levels[0].samples().len(), exact.len());
            let mut errors = levels[0]
                .samples()
                .iter()
                .zip(&exact)
                .map(|(&got, want)| f64::from(got) - want);
            assert!(
                errors.all(|error| error.abs() < 2e-6),
                "{size} x{channels} {border:?}"
            );
        }
    }
}

#[test]
fn a_levels_pixel_sits_on_twice_its_position() {
    let first = |pixels: &[u8], width, border| {
        let size = Size::new(width, pixels.len() as u32 / width);
        reduce(Image::new(pixels, size, 1).unwrap(), 1, border)
            .remove(0)
            .into_samples()
    };
    let middle = [
        [0, 0, 0, 0],
        [0, 255, 255, 0],
        [0, 255, 255, 0],
        [0, 0, 0, 0],
    ]
    .concat();
    assert_eq!(first(&middle, 4, Border::Reflect101), [100, 110, 110, 121]);
    assert_eq!(first(&[0, 255, 0, 255], 2, Border::Reflect101), [128]);
    assert_eq!(first(&[0, 255, 0, 255], 2, Border::Replicate), [80]);
    assert_eq!(
        first(&[10, 20, 30, 40, 50], 5, Border::Reflect101),
        [18, 30, 43]
    );
    assert_eq!(first(&[77], 1, Border::Reflect101), [77]);
}

#[test]
fn white_stays_white_at_sixteen_bits() {
    let levels = reduce(
        Image::new(&[u16::MAX; 81], Size::new(9, 9), 1).unwrap(),
        1,
        Border::Reflect,
    );
    assert_eq!(levels[0].samples(), [u16::MAX; 25]);
}

#[test]
fn padding_between_rows_is_never_read() {
    for width in 1..=67 {
        let frame = noise(Size::new(width, 11), width.into());
        let padded = Padded::new(&frame, 5);
        let strided =
            Image::with_stride(padded.bytes(), frame.size(), 1, width as usize + 5).unwrap();
        let tight = cpu()
            .reduce(grey(&frame), &PyramidSettings::default())
            .unwrap();
        assert_eq!(reduce(strided, 3, Border::Reflect101), tight);
    }
}

#[test]
fn an_8k_frame_and_the_longest_sides_equal_the_twin() {
    for size in [
        Size::new(7680, 4320),
        Size::new(16_384, 3),
        Size::new(3, 16_384),
    ] {
        let levels = reduce(grey(&noise(size, 3)), 6, Border::Reflect101);
        assert_eq!(levels[5].size(), size.at_level(6));
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    let (pixels, size) = ([0_u8; 64], Size::new(8, 8));
    for size in [
        Size::new(0, 0),
        Size::new(16_385, 1),
        Size::new(16_384, 4097),
    ] {
        assert_eq!(
            Plane::new(&pixels, size).unwrap_err(),
            Error::FrameSize { size }
        );
    }
    assert!(matches!(
        Plane::new(&pixels[1..], size),
        Err(Error::ShortBuffer {
            actual: 63,
            needed: 64,
            ..
        })
    ));
    assert!(matches!(
        Plane::with_stride(&pixels, size, usize::MAX),
        Err(Error::ShortBuffer { .. })
    ));
    assert!(matches!(
        Plane::with_stride(&pixels, size, 7),
        Err(Error::InvalidValue { name: "stride", .. })
    ));
    assert!(matches!(
        Image::new(&pixels, size, 5),
        Err(Error::InvalidValue {
            name: "channels",
            ..
        })
    ));
    let refused = gpu().reduce(
        Image::new(&pixels, size, 1).unwrap(),
        &settings(15, Border::Wrap),
    );
    assert_eq!(
        refused.unwrap_err().to_string(),
        "reductions is 15, but must be 1 to 14"
    );
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn a_real_frame_reduces_as_in_opencv() {
    let levels = reduce(grey(&data::frame("bench/a.png")), 3, Border::Reflect101);
    for (number, level) in (1..).zip(levels) {
        assert!(
            level.samples() == data::frame(&format!("bench/opencv-level{number}.png")).pixels()
        );
    }
}

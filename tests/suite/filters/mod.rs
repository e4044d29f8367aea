//! The jobs that turn video into video.

mod denoise;
mod interpolate;
mod stabilise;

use std::fmt::Debug;

use mvflow::{
    Context, DenoiseSettings, Error, FrameFormat, PlaneBuf, Result, Size, StabiliseSettings, Stream,
};
use mvflow_tests::{AWKWARD_SIZES, Encoded, assert_twins, both, formats, noise, play, scene};

const SIZE: Size = Size::new(160, 120);
const GREY: FrameFormat = FrameFormat::GREY;

/// A view of one of many scenes, moved by `dx`, `dy`.
fn view(shot: u32, dx: f64, dy: f64) -> PlaneBuf {
    scene(SIZE, |x, y| (x - dx + 5000.0 * f64::from(shot), y - dy))
}

/// The root mean square difference, leaving out a `margin` of the frame.
fn distance(a: &[u8], b: &PlaneBuf, margin: u32) -> f64 {
    let (mut sum, mut count) = (0.0, 0.0);
    for y in margin..SIZE.height - margin {
        for at in (margin..SIZE.width - margin).map(|x| (y * SIZE.width + x) as usize) {
            sum += f64::from(a[at].abs_diff(b.pixels()[at])).powi(2);
            count += 1.0;
        }
    }
    (sum / count).sqrt()
}

/// Every format at an awkward size, from host memory and from staging memory, with samples that
/// exceed their depth.
fn check_twins<T: Debug + PartialEq>(
    open: impl Fn(&Context, Size, FrameFormat) -> Result<Stream<T>>,
) {
    let sizes = AWKWARD_SIZES[..8].iter().rev().cycle();
    for (format, &size) in formats().into_iter().zip(sizes) {
        let frames = [0.0, 1.3, 3.1, 3.5]
            .map(|shift| Encoded::new(&scene(size, |x, y| (x - shift, y + shift / 2.0)), format));
        let stream = |on: &Context| open(on, size, format).unwrap();
        assert_twins(&format!("{format:?} at {size}"), |on| {
            let results = play(stream(on), frames.iter().map(Encoded::on_host));
            if size.area() > 500 {
                assert_eq!(
                    play(stream(on), frames.iter().map(|frame| frame.in_staging(on))),
                    results
                );
            }
            results
        });
    }
}

#[test]
fn interpolating_twins_agree() {
    let mut settings = mvflow::InterpolationSettings::default();
    settings.factor = 3;
    check_twins(|on, size, format| on.interpolation_stream(size, format, &settings));
}

#[test]
fn denoising_twins_agree() {
    check_twins(|on, size, format| {
        let mut settings = DenoiseSettings::default();
        settings.radius = 2;
        settings.sigma = [None, Some(100.0), Some(0.01), Some(9.0)][size.area() % 4];
        on.denoise_stream(size, format, &settings)
    });
}

#[test]
fn stabilising_twins_agree() {
    let mut settings = StabiliseSettings::default();
    (settings.look_ahead, settings.pixel_aspect) = (2, 1.5);
    check_twins(|on, size, format| on.stabilise_stream(size, format, &settings));
}

#[test]
fn a_frame_of_another_format_is_refused_and_an_empty_video_gives_nothing() {
    for on in both() {
        let mut stream = on
            .denoise_stream(SIZE, FrameFormat::I420, &Default::default())
            .unwrap();
        let refusal = stream.push(&noise(SIZE, 1)).unwrap_err();
        assert!(
            matches!(
                refusal,
                Error::InvalidValue {
                    name: "the frame",
                    ..
                }
            ),
            "{refusal}"
        );
        assert_eq!(stream.finish().unwrap(), []);
    }
}

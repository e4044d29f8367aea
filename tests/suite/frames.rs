//! How frames become grey, and which are refused. The conformance suite runs the jobs on them.

use image::{DynamicImage, ImageBuffer, Luma};
use mvflow::{
    CornerSettings, Error, Frame, FrameFormat, GreyRange, PixelLayout, PlaneBuf, SearchSettings,
    Size,
};
use mvflow_tests::{Encoded, both, cpu, gpu, noise, scene};

fn grey_format(bits: u32) -> FrameFormat {
    FrameFormat::new(PixelLayout::Grey, bits).unwrap()
}

fn row(samples: &[u16], bits: u32) -> Frame<'_> {
    Frame::new(
        samples,
        Size::new(samples.len() as u32, 1),
        grey_format(bits),
    )
    .unwrap()
}

#[test]
fn deep_samples_shift_and_those_past_the_depth_are_white() {
    assert_eq!(
        row(&[0, 3, 4, 1023, 1024, 65535], 10).to_grey().pixels(),
        [0, 0, 1, 255, 255, 255]
    );
    assert_eq!(row(&[255, 256, 65535], 16).to_grey().pixels(), [0, 1, 255]);
}

#[test]
fn a_range_spreads_samples_to_the_nearest_grey() {
    let samples: Vec<u16> = (0..=u16::MAX).collect();
    let frame = Frame::new(&samples, Size::new(256, 256), grey_format(16)).unwrap();
    for (black, white) in [
        (0, 1),
        (100, 103),
        (64, 940),
        (0, 4095),
        (1, 65535),
        (65534, 65535),
    ] {
        let grey = frame
            .with_range(GreyRange::new(black, white).unwrap())
            .unwrap()
            .to_grey();
        for (&sample, &grey) in samples.iter().zip(grey.pixels()) {
            let exact =
                255.0 * f64::from(sample.clamp(black, white) - black) / f64::from(white - black);
            assert!(
                (f64::from(grey) - exact).abs() < 0.51,
                "{sample} in {black}:{white} gives {grey}"
            );
        }
    }
}

#[test]
fn a_measured_range_ignores_hot_pixels_and_tells_when_detail_would_be_lost() {
    let size = Size::new(200, 100);
    let mut samples: Vec<_> = (0..size.area())
        .map(|index| 200 + (index % 3800) as u16)
        .collect();
    (samples[5], samples[9]) = (u16::MAX, 0);
    let range =
        GreyRange::measure(&[Frame::new(&samples, size, grey_format(16)).unwrap()]).unwrap();
    assert_eq!((range.black(), range.white()), (200, 3999));
    assert!(range.loses_detail(16) && !range.loses_detail(12) && !range.loses_detail(8));

    assert_eq!(GreyRange::measure(&[row(&[7; 9], 16)]), None);
    let mut one_spot = vec![7; size.area()];
    one_spot[3] = 90_u16;
    let frame = Frame::new(&one_spot, size, grey_format(16)).unwrap();
    assert_eq!(GreyRange::measure(&[frame]), GreyRange::new(7, 90).ok());
}

#[test]
fn shallow_samples_in_a_16_bit_image_give_the_8_bit_vectors_once_their_depth_is_stated() {
    let frames = [0.0, 2.5].map(|shift| scene(Size::new(96, 64), |x, y| (x - shift, y)));
    let settings = SearchSettings::default();
    let expected = cpu().search_blocks(&frames[0], &frames[1], &settings);
    for bits in [9, 10, 12, 14] {
        let images = frames.each_ref().map(|frame| {
            let sample =
                |x, y| Luma([u16::from(frame.as_plane().row(y)[x as usize]) << (bits - 8)]);
            DynamicImage::from(ImageBuffer::from_fn(96, 64, sample))
        });
        let [a, b] = images
            .each_ref()
            .map(|image| Frame::from_image(image).unwrap());
        assert!(GreyRange::measure(&[a, b]).unwrap().loses_detail(16));
        let [a, b] = [a, b].map(|frame| frame.with_bits(bits).unwrap());
        assert_eq!(gpu().search_blocks(a, b, &settings), expected);
    }
}

#[test]
fn any_sample_of_a_mask_that_is_not_zero_counts() {
    let (size, settings) = (Size::new(64, 48), CornerSettings::default());
    let frame = noise(size, 3);
    let plain = PlaneBuf::from_fn(size, |x, _| 255 * u8::from(x < 30)).unwrap();
    let expected = cpu()
        .detect_corners_masked(&frame, &plain, &settings)
        .unwrap();
    assert!(!expected.is_empty());
    let is_open = |x: u32| u8::from(x < 30);
    let masks: [DynamicImage; 3] = [
        ImageBuffer::from_fn(64, 48, |x, _| Luma([u16::from(is_open(x))])).into(),
        ImageBuffer::from_fn(64, 48, |x, _| image::Rgb([0, 0, is_open(x)])).into(),
        ImageBuffer::from_fn(64, 48, |x, _| {
            image::Rgb([0.001 * f32::from(is_open(x)), 0.0, 0.0])
        })
        .into(),
    ];
    for context in both() {
        for mask in &masks {
            assert_eq!(
                context
                    .detect_corners_masked(&frame, mask, &settings)
                    .unwrap(),
                expected
            );
        }
    }
}

#[test]
fn a_frame_that_is_large_enough_for_threads_to_share_arrives_whole() {
    for (width, format) in [
        (1024, FrameFormat::GREY),
        (1021, FrameFormat::NV12),
        (1021, FrameFormat::P010),
    ] {
        let frame = Encoded::new(&noise(Size::new(width, 1100), 2), format);
        let expected = cpu().reduce_frame(&frame.grey, 1);
        assert_eq!(gpu().reduce_frame(frame.on_host(), 1), expected);
        assert_eq!(gpu().reduce_frame(&frame.grey, 1), expected);
    }
}

#[test]
fn a_bad_frame_is_refused_by_its_value() {
    fn message<T: std::fmt::Debug>(outcome: mvflow::Result<T>) -> String {
        outcome.unwrap_err().to_string()
    }
    let (size, bytes) = (Size::new(5, 3), [0_u8; 64]);
    assert_eq!(
        message(FrameFormat::new(PixelLayout::Rgb, 17)),
        "the bit depth is 17, but must be 8 to 16"
    );
    assert_eq!(
        message(GreyRange::new(9, 9)),
        "the white level is 9, but must be above the black level, 9"
    );
    assert_eq!(
        message(FrameFormat::P010.with_range(GreyRange::new(0, 1024).unwrap())),
        "the white level is 1024, but must be at most 1023 for 10 bits"
    );
    assert!(matches!(
        Frame::new(&bytes[..26], size, FrameFormat::I420),
        Err(Error::ShortBuffer { needed: 27, .. })
    ));
    assert!(
        message(Frame::new(&[0_u16; 64], size, FrameFormat::GREY))
            .starts_with("the sample type is u16")
    );
    assert!(
        message(Frame::with_strides(
            &[(&bytes[..], 5)],
            size,
            FrameFormat::NV12
        ))
        .contains("must have 2")
    );
    assert!(
        message(Frame::with_strides(
            &[(&bytes[..], 5); 2],
            size,
            FrameFormat::NV12
        ))
        .starts_with("stride is 5")
    );
    assert!(Frame::with_strides(&[(&bytes[..], usize::MAX)], size, FrameFormat::GREY).is_err());
    assert!(message(row(&[0], 16).with_bits(8)).starts_with("the bit depth is 8"));
    assert!(matches!(
        gpu().staging_frame(Size::new(0, 1), FrameFormat::GREY),
        Err(Error::FrameSize { .. })
    ));

    let frame = Encoded::new(&noise(size, 1), FrameFormat::GREY);
    assert!(
        message(frame.in_buffer().cropped(Size::new(6, 3))).starts_with("the cropped width is 6")
    );
    assert!(message(cpu().pyramid(frame.in_buffer())).starts_with("the frame is on a GPU"));
    for other in [cpu(), &mvflow_tests::recorder().context()] {
        assert!(
            message(other.pyramid(frame.in_staging(gpu())))
                .starts_with("the staging frame is from another")
        );
    }
}

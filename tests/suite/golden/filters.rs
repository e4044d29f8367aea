//! Interpolation, denoising and stabilising.

use mvflow::{Frame, FrameFormat, Size};
use mvflow_tests::play;

use super::{assert_golden, footage};

#[test]
fn results_are_as_listed() {
    let (size, format) = (Size::new(141, 75), FrameFormat::I420);
    let frames = [(0, 0), (0, 1), (0, 3), (0, 2), (1, 0), (1, 1)].map(|(shot, time)| {
        let planes = [(size, 0), (size.at_level(1), 2), (size.at_level(1), 4)];
        let planes =
            planes.map(|(size, scene)| footage::frame(size, shot + scene, time).into_pixels());
        Frame::new(&planes.concat(), size, format).unwrap().to_buf()
    });
    assert_golden(include_str!("filters.txt"), |on, cases| {
        let stream = on.interpolation_stream(size, format, &Default::default());
        let results = play(stream.unwrap(), &frames).into_iter();
        cases.add(
            "interpolate",
            &results
                .flat_map(|result| result.pictures)
                .collect::<Vec<_>>(),
        );
        let stream = on.denoise_stream(size, format, &Default::default());
        let results = play(stream.unwrap(), &frames).into_iter();
        cases.add(
            "denoise",
            &results.map(|result| result.picture).collect::<Vec<_>>(),
        );
        let stream = on.stabilise_stream(size, format, &Default::default());
        let results = play(stream.unwrap(), &frames).into_iter();
        cases.add(
            "stabilise",
            &results.map(|result| result.picture).collect::<Vec<_>>(),
        );
    });
}

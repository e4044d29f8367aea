//! Cuts and the camera's motion. The fit takes its arc tangent from the `libm` crate, which is plain
//! Rust, so these hashes too are the same on every platform.

use mvflow::{
    Analysis, AnalysisSettings, CameraMotion, FrameAnalysis, PlaneBuf, Point, Size, Track,
    TrackStatus,
};

use super::{Digest, Hashed, assert_golden, footage};

const SIZE: Size = Size::new(259, 147);

impl Hashed for CameraMotion {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&[self.dx, self.dy, self.angle, self.scale, self.inliers][..]);
        digest.add(&self.support);
    }
}

impl Hashed for Analysis {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.cut).add(&self.cut_score).add(&self.camera);
    }
}

impl Hashed for FrameAnalysis {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.frame).add(&self.cut).add(&self.camera);
        digest.add(&self.cut_score).add(&self.dissolve);
    }
}

/// The fit alone, on tracks that turn and zoom. Every fourth goes astray.
fn fit_of_made_up_tracks() -> CameraMotion {
    let points = footage::points(SIZE, 120);
    let track = |(index, &Point { x, y }): (usize, &Point)| {
        let astray = if index % 4 == 0 { index as f32 } else { 0.0 };
        let end = Point::new(x + (x - y) / 64.0 + astray, y + (x + y) / 64.0 - 3.0);
        Track::new(end, TrackStatus::Tracked, 0.0)
    };
    let tracks: Vec<_> = points.iter().enumerate().map(track).collect();
    CameraMotion::fit(SIZE, &points, &tracks).unwrap()
}

#[test]
fn results_are_as_listed() {
    let mut frames = footage::clip(SIZE, 0, 3);
    // The second shot is a negative, so that its flat patch and board differ too.
    for mut frame in footage::clip(SIZE, 1, 2) {
        (frame.pixels_mut().iter_mut()).for_each(|grey| *grey = !*grey);
        frames.push(frame);
    }
    let mut settings = AnalysisSettings::default();
    settings.points = 200;
    let mut wide = settings;
    wide.pixel_aspect = 1.25;
    let blend = |quarters: u16| {
        let mut frame = frames[2].clone();
        for (grey, &next) in frame.pixels_mut().iter_mut().zip(frames[3].pixels()) {
            *grey = ((u16::from(*grey) * (4 - quarters) + u16::from(next) * quarters) / 4) as u8;
        }
        frame
    };
    let mut edited = vec![
        frames[0].clone(),
        PlaneBuf::from_fn(SIZE, |_, _| 255).unwrap(),
        frames[1].clone(),
    ];
    edited.extend((0..=4).map(blend));
    assert_golden(include_str!("analysis.txt"), |context, cases| {
        cases.add("fit", &fit_of_made_up_tracks());
        let pair = context.analyze(&frames[0], &frames[2], &settings);
        cases.add("pair", &pair.unwrap());
        let stream = context.analysis_stream(SIZE, &settings).unwrap();
        let results = mvflow_tests::play(stream, &frames);
        let cuts: Vec<_> = results.iter().map(|result| result.cut).collect();
        assert_eq!(cuts, [false, false, false, true, false]);
        cases.add("stream with a cut", &results);

        let mut stream = context.shot_stream(SIZE, &wide).unwrap();
        let mut results: Vec<_> = edited
            .iter()
            .filter_map(|frame| stream.push(frame).unwrap())
            .collect();
        results.extend(stream.finish().unwrap());
        assert!(results.iter().all(|result| !result.cut) && results[5].dissolve);
        cases.add("flash and dissolve in wide pixels", &results);
    });
}

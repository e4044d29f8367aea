//! Cuts and the camera's motion. The fit takes its arc tangent from the `libm` crate, which is plain
//! Rust, so these hashes too are the same on every platform.

use mvflow::{
    Analysis, AnalysisSettings, CameraMotion, FrameAnalysis, Point, Size, Track, TrackStatus,
};

use super::{Digest, Hashed, assert_golden, footage};

const SIZE: Size = Size::new(259, 147);

impl Hashed for CameraMotion {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&[self.dx, self.dy, self.angle, self.scale, self.inliers][..]);
    }
}

impl Hashed for Analysis {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.cut).add(&self.camera);
    }
}

impl Hashed for FrameAnalysis {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.frame).add(&self.cut).add(&self.camera);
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
    assert_golden(include_str!("analysis.txt"), |context, cases| {
        cases.add("fit", &fit_of_made_up_tracks());
        let pair = context.analyze(&frames[0], &frames[2], &settings);
        cases.add("pair", &pair.unwrap());
        let stream = context.analysis_stream(SIZE, &settings).unwrap();
        let results = footage::play(stream, &frames);
        let cuts: Vec<_> = results.iter().map(|result| result.cut).collect();
        assert_eq!(cuts, [false, false, false, true, false]);
        cases.add("stream with a cut", &results);
    });
}

//! Points tracked through a video.

use mvflow::{
    AnchorMatch, FrameTracks, Point, Size, TrackInput, TrackSettings, TrackStreamSettings,
    VideoTrack,
};

use super::{Digest, Hashed, assert_golden, footage};

impl Hashed for VideoTrack {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.id).add(&self.age).add(&self.position);
        digest.add(&(self.status as u32)).add(&self.error);
        if let Some(anchor) = &self.anchor {
            digest.add(anchor);
        }
        if let Some(right) = &self.right {
            digest.add(right);
        }
    }
}

impl Hashed for AnchorMatch {
    fn feed(&self, digest: &mut Digest) {
        digest.add(self.warp.as_flattened()).add(&self.correlation);
        digest.add(&self.age).add(&self.is_matched);
    }
}

impl Hashed for FrameTracks {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.frame).add(&self.tracks);
    }
}

#[test]
fn results_are_as_listed() {
    let size = Size::new(203, 131);
    let frames = footage::clip(size, 0, 6);
    let points = footage::points(size, 30);
    let guesses: Vec<_> = (0..)
        .zip(&points)
        .step_by(2)
        .map(|(id, point)| (id, Point::new(point.x + 3.0, point.y - 1.5)))
        .collect();
    let presets = [
        ("classic", TrackStreamSettings::classic()),
        ("robust", TrackStreamSettings::robust()),
    ];
    assert_golden(include_str!("video_track.txt"), |context, cases| {
        for (name, mut settings) in presets {
            settings.corners.max_corners = 80;
            settings.corners.quality = 1.0 / 1024.0;
            let stream = context.track_stream(size, &settings).unwrap();
            cases.add(name, &mvflow_tests::play(stream, &frames));

            settings.top_up = false;
            let mut stream = context.track_stream_from(size, &points, &settings).unwrap();
            let mut results = Vec::from_iter(stream.push(&frames[0]).unwrap());
            results.extend(stream.push_guided(&frames[1], &guesses).unwrap());
            results.extend(std::iter::from_fn(|| stream.receive().unwrap()));
            cases.add(&format!("{name}, from points with guesses"), &results);
        }

        let mut settings = TrackStreamSettings::classic();
        (settings.corners.max_corners, settings.corners.margin) = (40, 5);
        (settings.anchor, settings.crowding) = (true, Some(9.5));
        settings.stereo = Some(TrackSettings::stereo());
        let mut stream = context.track_stream(size, &settings).unwrap();
        let step = |(number, pair): (u64, &[_])| {
            let input = (TrackInput::new()
                .right(&pair[1])
                .remove(number.checked_sub(1)))
            .add_points([points[number as usize]])
            .predict_homography([[1.0, -0.004, 3.5], [0.004, 1.0, -2.0], [1e-5, 0.0, 1.0]]);
            stream.push_input(&pair[0], input).unwrap();
            stream.receive().unwrap().unwrap()
        };
        cases.add(
            "anchored stereo front end",
            &Vec::from_iter((0..).zip(frames.windows(2)).map(step)),
        );
    });
}

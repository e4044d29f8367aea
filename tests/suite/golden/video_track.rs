//! Points tracked through a video.

use mvflow::{FrameTracks, Point, Size, TrackStreamSettings, VideoTrack};

use super::{Digest, Hashed, assert_golden, footage};

impl Hashed for VideoTrack {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.id).add(&self.age).add(&self.position);
        digest.add(&(self.status as u32)).add(&self.error);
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
            cases.add(name, &footage::play(stream, &frames));

            settings.top_up = false;
            let mut stream = context.track_stream_from(size, &points, &settings).unwrap();
            let mut results = Vec::from_iter(stream.push(&frames[0]).unwrap());
            results.extend(stream.push_guided(&frames[1], &guesses).unwrap());
            results.extend(std::iter::from_fn(|| stream.receive().unwrap()));
            cases.add(&format!("{name}, from points with guesses"), &results);
        }
    });
}

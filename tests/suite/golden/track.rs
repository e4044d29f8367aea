//! Points tracked between two frames.

use mvflow::{Point, Size, Track, TrackSettings};

use super::{Digest, Hashed, assert_golden, footage};

impl Hashed for Track {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.position).add(&(self.status as u32));
        digest.add(&self.error);
    }
}

#[test]
fn results_are_as_listed() {
    // Large enough for four levels under the default window.
    let size = Size::new(203, 177);
    let [first, second] = [0, 2].map(|time| footage::frame(size, 0, time));
    let points = footage::points(size, 150);
    // From nearly right to far off.
    let guesses: Vec<_> = (points.iter().zip(0..))
        .map(|(point, miss)| Point::new(point.x + 5.0 - miss as f32, point.y - 3.5))
        .collect();

    let mut tuned = TrackSettings::classic();
    (tuned.max_level, tuned.iterations) = (1, 4);
    (tuned.epsilon, tuned.min_eigenvalue) = (0.125, 0.015625);
    let mut round_trip = TrackSettings::classic();
    (round_trip.window, round_trip.max_round_trip) = (Size::new(12, 9), Some(0.25));
    let presets = [
        ("classic", TrackSettings::classic()),
        ("classic, tuned", tuned),
        ("classic, round trip", round_trip),
        ("robust", TrackSettings::robust()),
    ];
    assert_golden(include_str!("track.txt"), |context, cases| {
        for (name, settings) in &presets {
            let tracks = context.track_points(&first, &second, &points, settings);
            let tracks = tracks.unwrap();
            let tracked = tracks.iter().filter(|track| track.is_tracked()).count();
            assert!(0 < tracked && tracked < points.len(), "{name}: {tracked}");
            cases.add(name, &tracks);
            let tracks = context.track_points_guided(&first, &second, &points, &guesses, settings);
            cases.add(&format!("{name}, with guesses"), &tracks.unwrap());
        }
    });
}

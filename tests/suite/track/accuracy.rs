//! Accuracy on real frames, against OpenCV and against true motion.

use mvflow::{PlaneBuf, Point, Track, TrackSettings};
use mvflow_tests::data::{self, Pair};

use super::{classic, distance, exposed, square, track};

fn count_within(tracks: &[Track], expected: &str, tolerance: f32) -> usize {
    let pairs = tracks.iter().zip(data::points(expected));
    pairs
        .filter(|(track, expected)| {
            track.is_tracked() && distance(track.position, *expected) <= tolerance
        })
        .count()
}

/// The percentages of points that are tracked to within 1 px, and that are tracked but over 3 px
/// off, as means over the pairs. `second` gives a pair's second frame.
fn good_and_wrong(settings: &TrackSettings, second: impl Fn(&Pair) -> PlaneBuf) -> (f32, f32) {
    let pairs = data::pairs();
    let (mut good, mut wrong) = (0.0, 0.0);
    for pair in &pairs {
        let share = 100.0 / (pairs.len() * pair.points.len()) as f32;
        let tracks = track(&pair.a, &second(pair), &pair.points, settings);
        for (track, point) in tracks
            .iter()
            .zip(&pair.points)
            .filter(|(track, _)| track.is_tracked())
        {
            let [dx, dy] = pair.flow
                [(point.y as u32 * pair.a.size().width + point.x as u32) as usize]
                .unwrap();
            match distance(track.position, Point::new(point.x + dx, point.y + dy)) {
                ..=1.0 => good += share,
                ..=3.0 => {}
                _ => wrong += share,
            }
        }
    }
    (good, wrong)
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn classic_follows_opencv_on_a_street() {
    let (a, b) = (data::frame("bench/a.png"), data::frame("bench/b.png"));
    let tracks = track(
        &a,
        &b,
        &data::points("bench/points.csv"),
        &TrackSettings::classic(),
    );
    let near = count_within(&tracks, "bench/opencv-tracks.csv", 0.1);
    assert!(near >= 9900, "{near} of {}", tracks.len());
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn classic_passes_opencvs_own_regression() {
    let (a, b) = (
        data::frame("opencv-lk/rock_1.bmp"),
        data::frame("opencv-lk/rock_2.bmp"),
    );
    let settings = classic(|settings| (settings.window, settings.max_level) = (square(41), 4));
    let tracks = track(&a, &b, &data::points("opencv-lk/points.csv"), &settings);
    let near = count_within(&tracks, "opencv-lk/expected.csv", 0.4);
    assert!(near >= 380, "{near} of {}", tracks.len());
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn classic_finds_true_motion() {
    let (good, _) = good_and_wrong(&TrackSettings::classic(), |pair| pair.b.clone());
    assert!(good >= 79.0, "{good}");
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn robust_finds_true_motion_whatever_the_exposure() {
    let settings = TrackSettings::robust();
    let (good, wrong) = good_and_wrong(&settings, |pair| pair.b.clone());
    assert!(good >= 83.0 && wrong <= 2.0, "{good} good, {wrong} wrong");
    let (dimmed, _) = good_and_wrong(&settings, |pair| exposed(&pair.b, 0.7, 20.0));
    assert!(good - dimmed < 3.0, "{good} falls to {dimmed}");
}

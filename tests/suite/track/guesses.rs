//! With both starts, a right guess helps and a wrong one does no harm.

use mvflow::{PlaneBuf, Point, Size, Track, TrackSettings};
use mvflow_tests::{cpu, scene};

use super::{SIZE, agreed, assert_tracked_to, classic, distance, scattered};

fn presets() -> [TrackSettings; 2] {
    [
        classic(|settings| settings.both_starts = true),
        TrackSettings::robust(),
    ]
}

#[test]
fn no_guess_loses_a_point_that_is_found_without_one() {
    let size = Size::new(320, 240);
    // A floor in a stereo pair: the disparity grows down the frame.
    let disparity = |y: f64| 4.0 + y / 16.0;
    let (left, right) = (
        scene(size, |x, y| (x, y)),
        scene(size, |x, y| (x + disparity(y), y)),
    );
    let mut random = fastrand::Rng::with_seed(1);
    let points = scattered(size, -30.0, 200, &mut random);
    let place = |point: &Point| Point::new(point.x - disparity(point.y.into()) as f32, point.y);
    let truth: Vec<_> = points.iter().map(place).collect();
    let good = |tracks: &[Track]| -> Vec<bool> {
        let is_good = |(track, &truth): (&Track, _)| {
            track.is_tracked() && distance(track.position, truth) < 1.0
        };
        tracks.iter().zip(&truth).map(is_good).collect()
    };
    let anywhere = scattered(size, 40.0, points.len(), &mut random);
    let mirrored = points
        .iter()
        .zip(&truth)
        .map(|(at, truth)| Point::new(2.0 * at.x - truth.x, at.y));
    let mirrored = mirrored.collect();
    for settings in presets() {
        let plain = good(
            &cpu()
                .track_points(&left, &right, &points, &settings)
                .unwrap(),
        );
        assert!(plain.iter().filter(|&&good| good).count() > 180);
        for (name, guesses) in [
            ("true", &truth),
            ("still", &points),
            ("mirrored", &mirrored),
            ("random", &anywhere),
        ] {
            let tracks = cpu().track_points_guided(&left, &right, &points, guesses, &settings);
            let pairs = plain.iter().zip(good(&tracks.unwrap()));
            let spoiled = pairs.filter(|&(&plain, guessed)| plain && !guessed).count();
            assert_eq!(spoiled, 0, "{name} guesses, {:?}", settings.method);
        }
    }
}

#[test]
fn a_guess_still_decides_among_repeats_and_a_wild_one_is_ignored() {
    let tiled = |dx: f64| -> PlaneBuf { scene(SIZE, move |x, y| ((x - dx).rem_euclid(40.0), y)) };
    let (a, b) = (tiled(0.0), tiled(3.0));
    let points = [Point::new(60.0, 60.0); 3];
    let guesses = [(102.0, 61.0), (1e30, 0.0), (83.0, 20.0)].map(|(x, y)| Point::new(x, y));
    for settings in presets() {
        let tracks = agreed("both starts", |context| {
            context.track_points_guided(&a, &b, &points, &guesses, &settings)
        });
        assert_tracked_to(tracks[0], 103.0, 60.0, 0.1);
        assert_tracked_to(tracks[1], 63.0, 60.0, 0.1);
        assert_tracked_to(tracks[2], 63.0, 60.0, 0.1);
    }
}

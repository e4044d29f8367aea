//! What the robust preset adds: reach, tolerance of exposure, and the check of each match.

use mvflow::{PlaneBuf, Point, Size, TrackSettings, TrackStatus};
use mvflow_tests::{flat, scene};

use super::{
    SIZE, agreed, assert_tracked_to, changed, distance, exposed, moved, scattered, square, track,
};

fn shifted(size: Size, dx: f64, dy: f64) -> PlaneBuf {
    scene(size, |x, y| (x - dx, y - dy))
}

#[test]
fn large_motion_is_found_through_any_gain_and_offset() {
    let size = Size::new(480, 270);
    let (a, b) = (shifted(size, 0.0, 0.0), shifted(size, 57.3, -41.6));
    let points = scattered(size, -70.0, 40, &mut fastrand::Rng::with_seed(1));
    for (gain, offset) in [(1.0, 0.0), (0.7, 20.0), (0.4, 140.0), (1.2, -25.0)] {
        let tracks = track(
            &a,
            &exposed(&b, gain, offset),
            &points,
            &TrackSettings::robust(),
        );
        let mut total_miss = 0.0;
        for (track, point) in tracks.into_iter().zip(&points) {
            let truth = Point::new(point.x + 57.3, point.y - 41.6);
            assert_tracked_to(track, truth.x, truth.y, 0.5);
            assert!(track.error < 4.0, "{track:?}");
            total_miss += distance(track.position, truth);
        }
        let mean_miss = total_miss / points.len() as f32;
        assert!(mean_miss < 0.1, "{mean_miss} px at a gain of {gain}");
    }
}

#[test]
fn a_frame_against_itself_moves_nothing() {
    let frame = shifted(SIZE, 0.0, 0.0);
    let points = scattered(SIZE, 0.49, 100, &mut fastrand::Rng::with_seed(2));
    for (track, point) in track(&frame, &frame, &points, &TrackSettings::robust())
        .into_iter()
        .zip(points)
    {
        assert_tracked_to(track, point.x, point.y, 0.0003);
        assert_eq!(track.error, 0.0);
    }
}

#[test]
fn points_beside_the_edge_of_an_object_keep_their_own_motion() {
    let halves = |dy: f64| {
        scene(SIZE, move |x, y| {
            (x, if x < 80.0 { y - dy } else { y + dy })
        })
    };
    let points: Vec<_> = (3..10)
        .flat_map(|row| [73.0, 86.0].map(|x| Point::new(x, 10.0 * row as f32)))
        .collect();
    for (track, point) in track(
        &halves(0.0),
        &halves(7.0),
        &points,
        &TrackSettings::robust(),
    )
    .into_iter()
    .zip(points)
    {
        assert_tracked_to(
            track,
            point.x,
            point.y + 7.0f32.copysign(80.0 - point.x),
            0.1,
        );
    }
}

#[test]
fn points_that_vanish_are_not_called_tracked() {
    let (a, settings) = (shifted(SIZE, 0.0, 0.0), TrackSettings::robust());
    let points = scattered(SIZE, -20.0, 100, &mut fastrand::Rng::with_seed(3));
    let tracks = track(&a, &flat(SIZE, 128), &points, &settings);
    assert!(
        tracks
            .iter()
            .all(|track| !track.is_tracked() && track.error == 0.0)
    );

    let covered = scene(SIZE, |x, y| {
        if (50.0..110.0).contains(&x) {
            (y + 900.0, x)
        } else {
            (x, y)
        }
    });
    let hidden: Vec<_> = points
        .into_iter()
        .filter(|point| (55.0..105.0).contains(&point.x))
        .collect();
    let tracks = track(&a, &covered, &hidden, &settings);
    let rejected = tracks
        .iter()
        .filter(|track| track.status == TrackStatus::Inconsistent)
        .count();
    assert!(
        10 * rejected >= 7 * hidden.len(),
        "{rejected} of {}",
        hidden.len()
    );

    let unchecked = changed(settings, |settings| settings.max_round_trip = None);
    let tracks = track(&a, &covered, &hidden, &unchecked);
    assert!(
        tracks
            .iter()
            .all(|track| track.status != TrackStatus::Inconsistent)
    );
}

#[test]
fn a_guess_picks_among_the_repeats_of_a_pattern() {
    let tiled = |dx: f64| scene(SIZE, move |x, y| ((x - dx).rem_euclid(40.0), y));
    let (a, b) = (tiled(0.0), exposed(&tiled(3.0), 0.7, 20.0));
    let (points, guesses) = (
        [Point::new(60.0, 60.0); 2],
        [Point::new(99.0, 63.0), Point::new(f32::NAN, 0.0)],
    );
    let tracks = agreed("robust guesses", |context| {
        context.track_points_guided(&a, &b, &points, &guesses, &TrackSettings::robust())
    });
    assert_tracked_to(tracks[0], 103.0, 60.0, 0.1);
    assert_tracked_to(tracks[1], 63.0, 60.0, 0.1);
}

#[test]
fn the_largest_window_holds_the_strongest_contrast() {
    let [a, b] =
        [moved(0.0, 0.0), moved(2.0, 1.0)].map(|frame| exposed(&frame, 255.0, -128.0 * 255.0));
    let settings = changed(TrackSettings::robust(), |settings| {
        settings.window = square(63)
    });
    for (a, b) in [
        (&a, &exposed(&b, 0.3, 170.0)),
        (&exposed(&a, 0.3, 170.0), &b),
    ] {
        assert_tracked_to(
            track(a, b, &[Point::new(80.0, 60.0)], &settings)[0],
            82.0,
            61.0,
            0.05,
        );
    }
}

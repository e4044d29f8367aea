//! Right answers, which twins that share a mistake would miss. Exact figures are OpenCV's.

use mvflow::{PlaneBuf, Point, Size, TrackSettings, TrackStatus};
use mvflow_tests::{board, flat, scene};

use super::{SIZE, agreed, assert_tracked_to, classic, exposed, moved, scattered, square, track};

const CENTRE: Point = Point::new(80.0, 60.0);

#[test]
fn whole_pixel_motion_is_exact_with_any_number_of_levels() {
    let points = [Point::new(40.0, 40.0), CENTRE, Point::new(120.0, 80.0)];
    for max_level in 0..=3 {
        let settings = classic(|settings| settings.max_level = max_level);
        let tracks = track(&moved(0.0, 0.0), &moved(3.0, -2.0), &points, &settings);
        for (track, point) in tracks.into_iter().zip(points) {
            assert_tracked_to(track, point.x + 3.0, point.y - 2.0, 0.005);
            assert!(track.error < 0.01, "{track:?}");
        }
    }
}

#[test]
fn fractional_motion_is_found_with_odd_even_and_rectangular_windows() {
    let size = Size::new(320, 240);
    let (a, b) = (
        scene(size, |x, y| (x, y)),
        scene(size, |x, y| (x - 6.3, y + 4.6)),
    );
    let points = scattered(size, -45.0, 40, &mut fastrand::Rng::with_seed(1));
    for (width, height) in [(21, 21), (20, 20), (13, 32), (63, 9), (63, 63)] {
        let settings = classic(|settings| settings.window = Size::new(width, height));
        for (track, point) in track(&a, &b, &points, &settings).into_iter().zip(&points) {
            assert_tracked_to(track, point.x + 6.3, point.y - 4.6, 0.12);
        }
    }
}

#[test]
fn a_frame_against_itself_moves_nothing() {
    let points = scattered(SIZE, 0.49, 100, &mut fastrand::Rng::with_seed(2));
    let frame = scene(SIZE, |x, y| (x, y));
    for (track, point) in track(&frame, &frame, &points, &TrackSettings::classic())
        .into_iter()
        .zip(points)
    {
        assert_tracked_to(track, point.x, point.y, 0.0003);
        assert_eq!(track.error, 0.0);
    }
}

#[test]
fn the_error_is_the_mean_difference_in_grey_levels() {
    let a = moved(0.0, 0.0);
    let brighter = exposed(&a, 1.0, 4.0);
    let settings = classic(|settings| (settings.max_level, settings.iterations) = (0, 0));
    let result = track(&a, &brighter, &[CENTRE], &settings)[0];
    assert_tracked_to(result, 80.0, 60.0, 0.0);
    assert_eq!(result.error, 4.0);
}

#[test]
fn gradient_sums_past_32_bits_stay_right() {
    let (a, b) = (board(square(96), 4, 0), board(square(96), 4, 1));
    let follow = |side, min_eigenvalue| {
        let settings = classic(|settings| {
            (settings.window, settings.max_level) = (square(side), 0);
            settings.min_eigenvalue = min_eigenvalue;
        });
        track(&a, &b, &[Point::new(48.0, 48.0)], &settings)[0]
    };
    for side in [21, 31, 63] {
        assert_tracked_to(follow(side, 1e-4), 49.0, 48.0, 0.01);
    }
    // The smaller eigenvalue is 5.366.
    assert!(follow(21, 5.364).is_tracked());
    assert_eq!(follow(21, 5.368).status, TrackStatus::Textureless);
}

#[test]
fn levels_no_larger_than_the_window_are_left_out() {
    let size = Size::new(96, 64);
    let (a, b) = (scene(size, |x, y| (x, y)), scene(size, |x, y| (x - 9.0, y)));
    let points = scattered(size, 0.0, 50, &mut fastrand::Rng::with_seed(3));
    let up_to = |level| {
        track(
            &a,
            &b,
            &points,
            &classic(|settings| settings.max_level = level),
        )
    };
    assert_eq!(up_to(5), up_to(1));
    assert_ne!(up_to(1), up_to(0));
}

#[test]
fn a_guess_reaches_what_the_levels_cannot() {
    let (a, b, points) = (
        moved(0.0, 0.0),
        moved(40.0, 0.0),
        [Point::new(60.0, 60.0); 3],
    );
    let guesses = [
        Point::new(99.0, 61.0),
        Point::new(f32::NAN, 61.0),
        Point::new(1e30, 61.0),
    ];
    let settings = classic(|settings| settings.max_level = 1);
    let tracks = agreed("guesses", |context| {
        context.track_points_guided(&a, &b, &points, &guesses, &settings)
    });
    assert_tracked_to(tracks[0], 100.0, 60.0, 0.01);
    assert_tracked_to(tracks[1], 49.0, 46.2, 0.1);
    assert_eq!(tracks[1], track(&a, &b, &points, &settings)[1]);
    assert_eq!(tracks[2].status, TrackStatus::OutOfFrame);
}

#[test]
fn a_point_that_leaves_the_frame_is_out_of_frame() {
    let lost = track(
        &moved(0.0, 0.0),
        &moved(5.0, 0.0),
        &[Point::new(157.0, 60.0)],
        &TrackSettings::classic(),
    )[0];
    assert_eq!((lost.status, lost.error), (TrackStatus::OutOfFrame, 0.0));
    assert!((lost.position.x - 161.4).abs() < 0.1, "{lost:?}");
}

#[test]
fn a_lost_point_keeps_its_place_in_the_list() {
    let with_flat_middle = |frame: PlaneBuf| {
        let grey = |x: u32, y| {
            if (60..100).contains(&x) {
                128
            } else {
                frame.as_plane().row(y)[x as usize]
            }
        };
        PlaneBuf::from_fn(SIZE, grey).unwrap()
    };
    let [a, b] = [moved(0.0, 0.0), moved(1.0, 1.0)].map(with_flat_middle);
    let points = [Point::new(30.0, 60.0), CENTRE, Point::new(130.0, 60.0)];
    let tracks = track(&a, &b, &points, &TrackSettings::classic());
    assert_tracked_to(tracks[0], 31.0, 61.0, 0.01);
    assert_eq!(
        (tracks[1].status, tracks[1].error),
        (TrackStatus::Textureless, 0.0)
    );
    assert_tracked_to(tracks[2], 131.0, 61.0, 0.01);
}

#[test]
fn flat_windows_and_straight_edges_are_textureless_at_any_threshold() {
    let edge = |white: fn(u32, u32) -> bool| {
        PlaneBuf::from_fn(SIZE, |x, y| 255 * u8::from(white(x, y))).unwrap()
    };
    for frame in [
        flat(SIZE, 77),
        edge(|x, _| x > 80),
        edge(|x, y| x + y > 140),
    ] {
        for min_eigenvalue in [0.0, 1e-4] {
            let settings = classic(|settings| settings.min_eigenvalue = min_eigenvalue);
            assert_eq!(
                track(&frame, &frame, &[CENTRE], &settings)[0].status,
                TrackStatus::Textureless
            );
        }
    }
}

#[test]
fn a_round_trip_rejects_what_was_covered_and_keeps_the_rest() {
    let a = scene(SIZE, |x, y| (x, y));
    let b = scene(SIZE, |x, y| {
        if x < 80.0 {
            (x - 2.0, y)
        } else {
            (y + 500.0, x)
        }
    });
    let column = |x| (2..10).map(move |row| Point::new(x, 10.0 * row as f32));
    let points: Vec<_> = column(25.0).chain(column(120.0)).collect();
    let one_way = track(&a, &b, &points, &TrackSettings::classic());
    let both_ways = track(
        &a,
        &b,
        &points,
        &classic(|settings| settings.max_round_trip = Some(0.5)),
    );
    assert_eq!(both_ways[..8], one_way[..8]);
    assert!(both_ways[..8].iter().all(|track| track.is_tracked()));
    let rejected = both_ways[8..]
        .iter()
        .filter(|track| track.status == TrackStatus::Inconsistent);
    assert!(rejected.count() >= 6, "{both_ways:?}");
}

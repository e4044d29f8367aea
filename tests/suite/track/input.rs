//! Bad and odd input.

use mvflow::limits::MAX_POINTS;
use mvflow::{Error, Point, Size, TrackSettings, TrackStatus};
use mvflow_tests::{both, waves};

use super::{assert_tracked_to, bits, classic, moved, square, track};

#[test]
fn points_outside_the_frame_or_not_finite_come_back_as_given() {
    let places = [
        -3.0,
        -40.0,
        -0.501,
        159.5,
        40_000.0,
        1e30,
        -f32::MAX,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    let points: Vec<_> = places
        .into_iter()
        .flat_map(|at| [Point::new(at, 60.0), Point::new(60.0, at)])
        .collect();
    let frame = moved(0.0, 0.0);
    for settings in [TrackSettings::classic(), TrackSettings::robust()] {
        for (track, point) in track(&frame, &frame, &points, &settings)
            .iter()
            .zip(&points)
        {
            let expected = [
                point.x.to_bits(),
                point.y.to_bits(),
                0,
                TrackStatus::OutOfFrame as u32,
            ];
            assert_eq!(bits(track), expected, "{point:?}");
        }
    }
}

#[test]
fn the_frame_reaches_half_a_pixel_past_its_outermost_centres() {
    let points = [
        Point::new(-0.5, -0.5),
        Point::new(-1e-40, -0.0),
        Point::new(159.499, 119.499),
    ];
    let frame = moved(0.0, 0.0);
    for (track, point) in track(&frame, &frame, &points, &TrackSettings::classic())
        .into_iter()
        .zip(points)
    {
        assert_tracked_to(track, point.x, point.y, 0.0003);
    }
}

#[test]
fn no_points_give_no_tracks() {
    assert_eq!(
        track(
            &moved(0.0, 0.0),
            &moved(1.0, 0.0),
            &[],
            &TrackSettings::classic()
        ),
        []
    );
}

#[test]
fn a_frame_smaller_than_the_window_is_tracked() {
    let frame = waves(square(8), 0.0, 0.0);
    let tracks = track(
        &frame,
        &frame,
        &[Point::new(4.0, 4.0)],
        &TrackSettings::classic(),
    );
    assert_tracked_to(tracks[0], 4.0, 4.0, 0.0);
}

#[test]
fn impossible_settings_are_refused_by_name() {
    let cases = [
        ("the window's width is 2", classic(|s| s.window = square(2))),
        (
            "the window's height is 64",
            classic(|s| s.window = Size::new(63, 64)),
        ),
        ("max_level is 15", classic(|s| s.max_level = 15)),
        ("iterations is 101", classic(|s| s.iterations = 101)),
        ("epsilon is NaN", classic(|s| s.epsilon = f32::NAN)),
        ("min_eigenvalue is -1", classic(|s| s.min_eigenvalue = -1.0)),
        (
            "max_round_trip is inf",
            classic(|s| s.max_round_trip = Some(f32::INFINITY)),
        ),
    ];
    let frame = moved(0.0, 0.0);
    for context in both() {
        for (message, settings) in cases {
            let error = context
                .track_points(&frame, &frame, &[], &settings)
                .unwrap_err();
            assert!(matches!(error, Error::InvalidValue { .. }));
            assert!(error.to_string().starts_with(message), "{error}");
        }
    }
}

#[test]
fn mismatched_frames_and_lists_are_refused() {
    let (frame, other, settings) = (
        moved(0.0, 0.0),
        waves(square(8), 0.0, 0.0),
        TrackSettings::classic(),
    );
    let points = vec![Point::default(); MAX_POINTS + 1];
    for context in both() {
        let outcome = context.track_points(&frame, &other, &points[..1], &settings);
        assert!(matches!(outcome, Err(Error::SizeMismatch { .. })));
        let outcome =
            context.track_points_guided(&frame, &frame, &points[..2], &points[..1], &settings);
        assert!(matches!(
            outcome,
            Err(Error::LengthMismatch {
                actual: 1,
                expected: 2,
                ..
            })
        ));
        let outcome = context.track_points(&frame, &frame, &points, &settings);
        assert!(matches!(outcome, Err(Error::InvalidValue { .. })));
    }
}

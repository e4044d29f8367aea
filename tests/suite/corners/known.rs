//! Answers that are known from OpenCV or from the picture, and refusals.

use std::collections::HashSet;

use mvflow::{CornerSettings, Error, PlaneBuf, Size};
use mvflow_tests::{assert_twins, board, both, data, flat, noise};

use super::{pixels, settings, with_grid};

#[test]
fn quality_is_relative_to_the_best_corner_under_the_mask() {
    let size = Size::new(128, 64);
    let grey = |x, y| match (x, y) {
        (16..48, 16..48) => 255,
        (80..112, 16..48) => 10,
        _ => 0,
    };
    let frame = PlaneBuf::from_fn(size, grey).unwrap();
    let mask = PlaneBuf::from_fn(size, |x, _| u8::from(x >= 64)).unwrap();
    let settings = settings(100, 0.01, 5.0);
    for context in both() {
        let dim = context
            .detect_corners_masked(&frame, &mask, &settings)
            .unwrap();
        assert_eq!(pixels(&dim), [(111, 47), (80, 47), (111, 16), (80, 16)]);
        let bright = context.detect_corners(&frame, &settings).unwrap();
        assert_eq!(pixels(&bright), [(47, 47), (16, 47), (47, 16), (16, 16)]);
        assert_eq!(bright[0].score, 0.25);
        // The bright frame before must leave no trace in the threshold.
        let loaded = context.pyramid(&mask).unwrap();
        assert_eq!(
            context
                .detect_corners_masked(&frame, &loaded, &settings)
                .unwrap(),
            dim
        );
    }
}

#[test]
fn tied_corners_come_in_opencvs_order_every_time() {
    let frame = board(Size::new(96, 96), 4, 0);
    for context in both() {
        for _ in 0..20 {
            let corners = context
                .detect_corners(&frame, &settings(4, 0.01, 10.0))
                .unwrap();
            assert_eq!(pixels(&corners), [(92, 92), (80, 92), (68, 92), (56, 92)]);
        }
    }
}

#[test]
fn flat_frames_straight_edges_and_empty_masks_have_no_corners() {
    let (size, any_quality) = (Size::new(70, 45), settings(1000, 0.0, 0.0));
    let edge = PlaneBuf::from_fn(size, |x, _| if x < 30 { 0 } else { 255 }).unwrap();
    for context in both() {
        assert_eq!(
            context
                .detect_corners(&flat(size, 90), &any_quality)
                .unwrap(),
            []
        );
        assert_eq!(context.detect_corners(&edge, &any_quality).unwrap(), []);
        assert_eq!(
            context
                .detect_corners_masked(&noise(size, 1), &flat(size, 0), &any_quality)
                .unwrap(),
            []
        );
        assert_eq!(
            context
                .detect_corners(&noise(size, 1), &settings(1000, 1.0, 0.0))
                .unwrap(),
            []
        );
    }
}

#[test]
fn a_grid_gives_faint_parts_their_share() {
    let size = Size::new(240, 120);
    let grain = noise(size, 2);
    let fade = |x: u32, y| grain.as_plane().row(y)[x as usize] >> if x < 120 { 0 } else { 2 };
    let frame = PlaneBuf::from_fn(size, fade).unwrap();
    let counts = |settings: CornerSettings| {
        let corners = assert_twins("grid", |context| {
            context.detect_corners(&frame, &settings).unwrap()
        });
        let mut counts = [[0; 4]; 2];
        for (x, y) in pixels(&corners) {
            counts[y as usize / 60][x as usize / 60] += 1;
        }
        counts
    };
    assert!(
        counts(settings(80, 0.01, 5.0))
            .iter()
            .all(|row| row[2..] == [0, 0])
    );
    assert_eq!(
        counts(with_grid(settings(80, 0.01, 5.0), 4, 2)),
        [[10; 4]; 2]
    );
}

#[test]
fn a_distance_beyond_the_frame_leaves_the_strongest_corner() {
    let frame = noise(Size::new(200, 150), 3);
    for context in both() {
        let strongest = context
            .detect_corners(&frame, &settings(1, 0.0, 0.0))
            .unwrap();
        assert_eq!(strongest.len(), 1);
        for distance in [250.0, 1e5, f32::MAX] {
            assert_eq!(
                context
                    .detect_corners(&frame, &settings(1_000_000, 0.0, distance))
                    .unwrap(),
                strongest
            );
        }
    }
}

#[test]
fn impossible_settings_and_masks_are_refused_by_name() {
    let frame = flat(Size::new(8, 8), 0);
    let cases = [
        ("max_corners", settings(0, 0.01, 1.0)),
        ("max_corners", settings(1_000_001, 0.01, 1.0)),
        ("quality", settings(1, -0.1, 1.0)),
        ("quality", settings(1, 1.5, 1.0)),
        ("quality", settings(1, f32::NAN, 1.0)),
        ("min_distance", settings(1, 0.01, -1.0)),
        ("min_distance", settings(1, 0.01, f32::NAN)),
        ("min_distance", settings(1, 0.01, f32::INFINITY)),
        (
            "the grid's columns",
            with_grid(CornerSettings::default(), 0, 1),
        ),
        (
            "the grid's rows",
            with_grid(CornerSettings::default(), 1, 65),
        ),
    ];
    for context in both() {
        for (expected, settings) in cases {
            let error = context.detect_corners(&frame, &settings).unwrap_err();
            assert!(
                matches!(error, Error::InvalidValue { name, .. } if name == expected),
                "{error}"
            );
            assert_eq!(
                context.corner_stream(frame.size(), &settings).unwrap_err(),
                error
            );
        }
        let settings = CornerSettings::default();
        let refusal = context.detect_corners_masked(&frame, &flat(Size::new(8, 9), 1), &settings);
        assert!(matches!(
            refusal,
            Err(Error::SizeMismatch {
                what: "the mask",
                ..
            })
        ));
        assert!(matches!(
            context.corner_stream(Size::new(0, 8), &settings),
            Err(Error::FrameSize { .. })
        ));
    }
}

/// The listed points are OpenCV's corners at these settings, away from the frame's edges.
#[test]
#[ignore = "needs MVFLOW_DATA"]
fn a_real_frame_gives_opencvs_corners() {
    let (frame, listed) = (data::frame("bench/a.png"), data::points("bench/points.csv"));
    let is_inner = |at: u32, length: u32| (32..length - 32).contains(&at);
    let Size { width, height } = frame.size();
    let mask = PlaneBuf::from_fn(frame.size(), |x, y| {
        u8::from(is_inner(x, width) && is_inner(y, height))
    })
    .unwrap();
    let settings = settings(listed.len(), 0.001, 5.0);
    let ours = assert_twins("street", |context| {
        context
            .detect_corners_masked(&frame, &mask, &settings)
            .unwrap()
    });
    let ours: HashSet<_> = pixels(&ours).into_iter().collect();
    let found = listed
        .iter()
        .filter(|point| ours.contains(&(point.x as u32, point.y as u32)))
        .count();
    println!("{found} of OpenCV's {} corners are ours too", listed.len());
    assert!(found * 100 >= listed.len() * 99);
}

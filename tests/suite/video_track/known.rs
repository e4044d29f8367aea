//! What must hold from one frame to the next, and refusals.

use mvflow::{Error, FrameTracks, Point, Size, TrackStatus, TrackStreamSettings};
use mvflow_tests::{assert_twins, both, cpu, flat};

use super::{SIZE, alive, distance, keeping, open, pan, run, without_top_up};

/// Each live point comes back a frame older, no lost one does, and new ones take the next ids and
/// keep their distance.
fn assert_lives_are_continuous(results: &[FrameTracks], min_distance: f32) {
    let (mut before, mut next_id) = (Vec::<mvflow::VideoTrack>::new(), 0);
    for result in results {
        let (old, new) = result.tracks.split_at(before.len());
        assert!(
            old.iter()
                .zip(&before)
                .all(|(now, then)| (now.id, now.age) == (then.id, then.age + 1))
        );
        before = alive(result);
        for point in new {
            assert_eq!(
                (point.id, point.age, point.status, point.error),
                (next_id, 0, TrackStatus::Tracked, 0.0)
            );
            let mut others = before.iter().filter(|other| other.id != point.id);
            assert!(others.all(|other| distance(other.position, point.position) >= min_distance));
            next_id += 1;
        }
    }
}

#[test]
fn a_pan_is_followed_and_points_that_leave_are_replaced() {
    let frames = pan(10, 4.25, -2.5);
    for preset in [
        TrackStreamSettings::classic(),
        TrackStreamSettings::robust(),
    ] {
        let settings = keeping(80, preset);
        let results = assert_twins("pan", |context| {
            run(open(context, SIZE, None, &settings), &frames, &[])
        });
        assert_lives_are_continuous(&results, settings.corners.min_distance);
        assert!(results.iter().all(|result| alive(result).len() == 80));
        assert!(results[9].tracks.last().unwrap().id >= 90);

        let true_to_the_end = results[9]
            .tracks
            .iter()
            .filter(|point| point.age == 9)
            .filter(|point| {
                let start = results[0].tracks[point.id as usize].position;
                distance(
                    point.position,
                    Point::new(start.x + 9.0 * 4.25, start.y - 9.0 * 2.5),
                ) < 0.5
            });
        assert!(true_to_the_end.count() >= 40);
    }
}

#[test]
fn the_first_frame_gives_its_corners_and_without_top_up_no_more_come() {
    let (frames, settings) = (
        pan(6, 5.0, 0.0),
        without_top_up(TrackStreamSettings::classic()),
    );
    let results = assert_twins("no top-up", |context| {
        run(open(context, SIZE, None, &settings), &frames, &[])
    });
    assert_lives_are_continuous(&results, settings.corners.min_distance);
    let corners = cpu().detect_corners(&frames[0], &settings.corners).unwrap();
    assert!(
        results[0]
            .tracks
            .iter()
            .map(|point| point.position)
            .eq(corners.iter().map(|corner| corner.position))
    );
    assert!(results[5].tracks.iter().all(|point| point.age == 5));
    assert!((50..corners.len()).contains(&results[5].tracks.len()));
}

#[test]
fn the_callers_points_keep_their_order_and_bad_ones_are_reported_once() {
    let frames = pan(3, 2.0, 1.0);
    let points = [
        (50.5, 60.25),
        (-3.0, 60.0),
        (f32::NAN, 1.0),
        (120.0, 70.0),
        (1e30, 5.0),
    ]
    .map(|(x, y)| Point::new(x, y));
    let settings = keeping(12, TrackStreamSettings::classic());
    let ids = |result: &FrameTracks| {
        result
            .tracks
            .iter()
            .map(|point| point.id)
            .collect::<Vec<_>>()
    };
    for context in both() {
        let alone = run(
            open(context, SIZE, Some(&points), &without_top_up(settings)),
            &frames,
            &[],
        );
        let statuses = alone[0]
            .tracks
            .iter()
            .map(|point| point.status == TrackStatus::OutOfFrame);
        assert!(statuses.eq([false, true, true, false, true]));
        assert_eq!(alone[0].tracks[0].position, points[0]);
        assert!(alone[0].tracks[2].position.x.is_nan());
        assert_eq!([ids(&alone[1]), ids(&alone[2])], [[0, 3], [0, 3]]);
        assert!(distance(alone[2].tracks[0].position, Point::new(54.5, 62.25)) < 0.05);

        let joined = run(open(context, SIZE, Some(&points), &settings), &frames, &[]);
        assert!(ids(&joined[0]).into_iter().eq(0..15));
        assert_eq!(joined[2].tracks[..2], alone[2].tracks);

        let none = run(
            open(context, SIZE, Some(&[]), &without_top_up(settings)),
            &frames,
            &[],
        );
        assert!(none.iter().all(|result| result.tracks.is_empty()));
    }
}

#[test]
fn a_guess_reaches_what_the_window_cannot_for_one_frame_only() {
    let mut frames = pan(2, 60.0, 0.0);
    frames.push(frames[1].clone());
    let points = [
        Point::new(40.0, 50.0),
        Point::new(70.0, 90.0),
        Point::new(100.0, 60.0),
    ];
    let mut settings = without_top_up(TrackStreamSettings::classic());
    settings.track.max_level = 0;
    // Out of order, with an id that differs from a live one only in its high word.
    let guesses = [
        (2, Point::new(159.0, 61.0)),
        ((1 << 32) + 1, Point::new(130.0, 90.0)),
        (0, Point::new(101.0, 49.0)),
    ];
    for context in both() {
        let mut stream = open(context, SIZE, Some(&points), &settings);
        stream.push(&frames[0]).unwrap();
        stream.push_guided(&frames[1], &guesses).unwrap();
        stream.push(&frames[2]).unwrap();
        let [moved, still] = [(); 2].map(|()| stream.receive().unwrap().unwrap());
        let arrived = moved.tracks.iter().zip(points).map(|(point, start)| {
            distance(point.position, Point::new(start.x + 60.0, start.y)) < 0.05
        });
        assert!(arrived.eq([true, false, true]));
        assert_eq!(
            (still.tracks[0].position, still.tracks[0].error),
            (moved.tracks[0].position, 0.0)
        );
    }
}

#[test]
fn live_points_count_towards_the_grids_shares() {
    let mut settings = keeping(24, TrackStreamSettings::classic());
    settings.corners.grid = Some(Size::new(2, 2));
    let points = [20.0, 40.0, 60.0, 80.0].map(|x| Point::new(x, 30.0));
    let results = assert_twins("grid", |context| {
        run(
            open(context, SIZE, Some(&points), &settings),
            &pan(1, 0.0, 0.0),
            &[],
        )
    });
    let mut counts = [[0; 2]; 2];
    for point in &results[0].tracks {
        counts[usize::from(point.position.y >= 76.0)][usize::from(point.position.x >= 100.0)] += 1;
    }
    assert_eq!(counts, [[6; 2]; 2]);
}

#[test]
fn blank_frames_lose_every_point_and_the_picture_brings_new_ones() {
    let (picture, blank) = (pan(1, 0.0, 0.0).remove(0), flat(SIZE, 128));
    let frames = [
        blank.clone(),
        picture.clone(),
        blank.clone(),
        blank,
        picture,
    ];
    let settings = keeping(30, TrackStreamSettings::classic());
    let results = assert_twins("blank", |context| {
        run(open(context, SIZE, None, &settings), &frames, &[])
    });
    assert_lives_are_continuous(&results, settings.corners.min_distance);
    assert_eq!(
        [0, 1, 3, 4].map(|frame| alive(&results[frame]).len()),
        [0, 30, 0, 30]
    );
}

#[test]
fn bad_input_is_refused_and_leaves_the_stream_as_it_was() {
    let (frames, settings) = (
        pan(2, 1.0, 0.0),
        keeping(10, TrackStreamSettings::classic()),
    );
    let is_invalid = |error: Error, expected| matches!(error, Error::InvalidValue { name, .. } if name == expected);
    for context in both() {
        assert!(is_invalid(
            context
                .track_stream(SIZE, &keeping(0, settings))
                .unwrap_err(),
            "max_corners"
        ));
        assert!(matches!(
            context.track_stream(Size::new(9, 0), &settings),
            Err(Error::FrameSize { .. })
        ));
        let too_many = vec![Point::default(); 1_000_001];
        assert!(is_invalid(
            context
                .track_stream_from(SIZE, &too_many, &settings)
                .unwrap_err(),
            "the number of points"
        ));

        let mut stream = open(context, SIZE, None, &settings);
        let twice = [7, 3, 7].map(|id| (id, Point::default()));
        assert!(is_invalid(
            stream.push_guided(&frames[0], &twice).unwrap_err(),
            "a guess's id"
        ));
        assert!(matches!(
            stream.push(&flat(Size::new(9, 9), 0)),
            Err(Error::SizeMismatch { .. })
        ));
        assert_eq!(
            run(stream, &frames, &[]),
            run(open(cpu(), SIZE, None, &settings), &frames, &[])
        );
    }
}

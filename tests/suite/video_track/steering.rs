//! What a caller changes from frame to frame: the mask, the points, predictions and a right frame.

use mvflow::TrackStatus::{Crowded, Masked, OutOfFrame, Removed, Tracked};
use mvflow::{
    Context, Error, Frame, FrameFormat, FrameTracks, PixelLayout, PlaneBuf, Point, Size, Stream,
    TrackInput, TrackSettings, TrackStatus, TrackStreamSettings,
};
use mvflow_tests::{assert_twins, both, cpu, flat, scene};

use super::{SIZE, alive, distance, keeping, open, pan, without_top_up};

fn step(stream: &mut Stream<FrameTracks>, frame: &PlaneBuf, input: TrackInput<'_>) -> FrameTracks {
    assert!(stream.push_input(frame, input).unwrap().is_none());
    stream.receive().unwrap().unwrap()
}

fn statuses(result: &FrameTracks) -> Vec<(u64, TrackStatus)> {
    result
        .tracks
        .iter()
        .map(|point| (point.id, point.status))
        .collect()
}

fn only(
    points: &[(f32, f32)],
    context: &Context,
    settings: TrackStreamSettings,
) -> Stream<FrameTracks> {
    let points: Vec<_> = points.iter().map(|&(x, y)| Point::new(x, y)).collect();
    open(context, SIZE, Some(&points), &without_top_up(settings))
}

fn shift(dx: f64) -> [[f64; 3]; 3] {
    [[1.0, 0.0, dx], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
}

#[test]
fn two_hundred_points_stay_usable_under_a_moving_mask_and_removals() {
    let size = Size::new(376, 240);
    let mut settings = keeping(200, TrackStreamSettings::classic());
    (settings.corners.margin, settings.crowding) = (8, Some(5.0));
    (settings.corners.grid, settings.corners.cell_quota) = (Some(Size::new(4, 3)), Some(25));
    let mut stream = open(cpu(), size, None, &settings);
    let mut doomed = Vec::new();
    for time in 0..20 {
        let frame = scene(size, |x, y| (x + 3.3 * f64::from(time), y));
        let hidden = 10 * time..10 * time + 90;
        let mask = PlaneBuf::from_fn(size, |x, _| u8::from(!hidden.contains(&x))).unwrap();
        let result = step(
            &mut stream,
            &frame,
            TrackInput::new().mask(&mask).remove(doomed.clone()),
        );
        let removed = result.tracks.iter().filter(|point| point.status == Removed);
        assert!(removed.map(|point| point.id).eq(doomed));
        let live = alive(&result);
        assert_eq!(live.len(), 200, "frame {time}");
        for Point { x, y } in live.iter().map(|point| point.position) {
            assert!(
                !hidden.contains(&(x.round() as u32))
                    && (8.0..=367.0).contains(&x)
                    && (8.0..=231.0).contains(&y)
            );
        }
        doomed = live.iter().step_by(9).map(|point| point.id).collect();
    }
}

#[test]
fn a_mask_of_any_depth_lasts_until_it_is_changed() {
    let frames = pan(4, 4.0, 0.0);
    let faint: Vec<u16> = (0..SIZE.area())
        .map(|at| u16::from(at % 200 < 100))
        .collect();
    let faint = Frame::new(
        &faint,
        SIZE,
        FrameFormat::new(PixelLayout::Grey, 16).unwrap(),
    )
    .unwrap();
    for context in both() {
        let points = [(120.0, 40.0), (94.0, 60.0), (90.0, 80.0)];
        let mut stream = only(&points, context, TrackStreamSettings::classic());
        let first = step(&mut stream, &frames[0], TrackInput::new().mask(faint));
        assert_eq!(statuses(&first), [(0, Masked), (1, Tracked), (2, Tracked)]);
        step(&mut stream, &frames[1], TrackInput::new());
        let third = step(&mut stream, &frames[2], TrackInput::new());
        assert_eq!(statuses(&third), [(1, Masked), (2, Tracked)]);
        let last = step(&mut stream, &frames[3], TrackInput::new().clear_mask());
        assert_eq!(statuses(&last), [(2, Tracked)]);
    }
}

#[test]
fn added_points_take_the_next_ids_and_the_younger_of_a_crowd_goes() {
    let frames = pan(3, 2.0, 0.0);
    let mut settings = keeping(2, TrackStreamSettings::classic());
    (settings.crowding, settings.max_added) = (Some(6.0), 3);
    let adding = |points: [(f32, f32); 3]| {
        TrackInput::new().add_points(points.map(|(x, y)| Point::new(x, y)))
    };
    for context in both() {
        let mut stream = only(
            &[(50.0, 50.0), (55.0, 50.0), (90.0, 50.0)],
            context,
            settings,
        );
        let first = step(
            &mut stream,
            &frames[0],
            adding([(-4.0, 9.0), (96.1, 50.0), (20.0, 90.0)]),
        );
        let expected = [Tracked, Crowded, Tracked, OutOfFrame, Tracked, Tracked];
        assert_eq!(statuses(&first), Vec::from_iter((0..).zip(expected)));

        // The id 1 was lost before, which a caller with frames in flight could not know.
        let input = adding([(52.5, 50.0), (120.0, 99.0), (140.0, 99.0)]).remove([1, 0]);
        let second = step(&mut stream, &frames[1], input);
        assert_eq!(statuses(&second)[0], (0, Removed));
        assert!(
            alive(&second)
                .iter()
                .map(|point| (point.id, point.age))
                .eq([(2, 1), (4, 1), (5, 1), (6, 0), (7, 0), (8, 0)])
        );

        // There is room for the three starting points and `max_added` more.
        let third = step(
            &mut stream,
            &frames[2],
            adding([(30.0, 20.0), (60.0, 20.0), (90.0, 20.0)]).remove([5]),
        );
        assert_eq!(
            statuses(&third)[6..],
            [(9, Tracked), (10, Crowded), (11, Crowded)]
        );
        assert!(distance(third.tracks[3].position, Point::new(54.5, 50.0)) < 0.05);
    }
}

#[test]
fn a_homography_predicts_every_point_at_any_scale() {
    let matrix = [[0.9, -0.1, 70.0], [0.08, 1.0, -5.0], [4e-4, -2e-4, 1.0]];
    let points = [(10.0, 20.0), (60.5, 90.25), (120.0, 130.0)];
    let mut settings = TrackStreamSettings::classic();
    settings.track.iterations = 0;
    let frame = &pan(1, 0.0, 0.0)[0];
    for scale in [1.0, -3e9, 1e-12] {
        let moved = assert_twins("homography", |context| {
            let mut stream = only(&points, context, settings);
            step(&mut stream, frame, TrackInput::new());
            let scaled = matrix.map(|row| row.map(|entry| entry * scale));
            step(
                &mut stream,
                frame,
                TrackInput::new().predict_homography(scaled),
            )
        });
        for (point, (x, y)) in moved.tracks.iter().zip(points) {
            let [u, v, w] = matrix.map(|[a, b, c]| a * f64::from(x) + b * f64::from(y) + c);
            assert!(
                distance(point.position, Point::new((u / w) as f32, (v / w) as f32)) < 0.005,
                "{point:?}"
            );
        }
    }
}

#[test]
fn live_points_are_matched_into_a_right_frame_as_a_blocking_call_would() {
    let (left, right) = (pan(2, 2.0, 1.0), scene(SIZE, |x, y| (x + 43.5, y - 1.0)));
    let mut stereo = TrackSettings::stereo();
    stereo.max_level = 0;
    let mut settings = keeping(30, TrackStreamSettings::classic());
    settings.stereo = Some(stereo);
    let results = assert_twins("stereo", |context| {
        let mut stream = open(context, SIZE, None, &settings);
        let first = step(&mut stream, &left[0], TrackInput::new());
        let input = TrackInput::new().remove([3]).right(&right);
        let second = step(
            &mut stream,
            &left[1],
            input.predict_right_homography(shift(-45.0)),
        );
        let live = alive(&second);
        let one = live
            .iter()
            .find(|point| point.right.unwrap().is_tracked())
            .unwrap();
        let input = TrackInput::new()
            .right(&right)
            .predict_right([(one.id, one.right.unwrap().position)]);
        [first, second, step(&mut stream, &left[1], input)]
    });
    assert!(results[0].tracks.iter().all(|point| point.right.is_none()));
    assert!(
        results[1]
            .tracks
            .iter()
            .all(|point| point.right.is_some() == point.is_tracked())
    );

    let live = alive(&results[1]);
    let mut found = 0;
    for (at, matched) in live
        .iter()
        .map(|point| (point.position, point.right.unwrap()))
    {
        let truth = Point::new(at.x - 45.5, at.y);
        assert!(truth.x > -1.0 || !matched.is_tracked());
        found += usize::from(matched.is_tracked() && distance(matched.position, truth) < 0.1);
    }
    assert!(
        found >= 15 && live.iter().any(|point| point.age == 0),
        "{found}"
    );

    let live = alive(&results[2]);
    let points: Vec<_> = live.iter().map(|point| point.position).collect();
    let unguided = cpu()
        .track_points(&left[1], &right, &points, &stereo)
        .unwrap();
    let differing = live
        .iter()
        .zip(unguided)
        .filter(|(point, track)| point.right != Some(*track));
    assert_eq!(differing.count(), 1);
}

#[test]
fn bad_changes_are_named_and_leave_the_stream_as_it_was() {
    let (frames, small, black) = (pan(2, 1.0, 0.0), flat(Size::new(9, 9), 1), flat(SIZE, 0));
    let mut settings = keeping(10, TrackStreamSettings::classic());
    settings.max_added = 1;
    let mut untouched = open(cpu(), SIZE, None, &settings);
    let expected = [0, 1].map(|index| step(&mut untouched, &frames[index], TrackInput::new()));
    // Each comes with changes that are good, and must not take effect.
    let with = || {
        TrackInput::new()
            .mask(&black)
            .add_points([Point::new(50.0, 50.0)])
            .remove([2])
    };
    let here = Point::new(9.0, 9.0);
    for context in both() {
        let mut stream = open(context, SIZE, None, &settings);
        step(&mut stream, &frames[0], TrackInput::new());
        for (input, expected) in [
            (with().remove([10]), "a removed id"),
            (with().remove([u64::MAX]), "a removed id"),
            (with().remove([1, 2]), "a removed id"),
            (with().predict([(10, here)]), "a prediction's id"),
            (with().predict([(1, here), (1, here)]), "a prediction's id"),
            (
                with().predict([(1, Point::new(f32::NAN, 0.0))]),
                "a prediction",
            ),
            (
                with().predict([(1, Point::new(0.0, f32::INFINITY))]),
                "a prediction",
            ),
            (with().predict_homography([[0.0; 3]; 3]), "the homography"),
            (
                with().predict_homography([[1.0, 2.0, 3.0], [0.1, 0.2, 0.3], [0.0, 0.0, 1.0]]),
                "the homography",
            ),
            (with().predict_homography(shift(f64::NAN)), "the homography"),
            (
                with().predict_homography(shift(f64::INFINITY)),
                "the homography",
            ),
            (with().add_points([here]), "the number of added points"),
            (with().right(&frames[1]), "the setting stereo"),
            (with().predict_right([(1, here)]), "the right frame"),
        ] {
            let error = stream.push_input(&frames[1], input).unwrap_err();
            assert!(
                matches!(error, Error::InvalidValue { name, .. } if name == expected),
                "{error}"
            );
        }
        for input in [with().mask(&small), with().right(&small)] {
            assert!(matches!(
                stream.push_input(&frames[1], input),
                Err(Error::SizeMismatch { .. })
            ));
        }
        assert_eq!(
            step(&mut stream, &frames[1], TrackInput::new()),
            expected[1]
        );
    }
}

#[test]
fn random_changes_with_frames_in_flight_equal_the_twin() {
    for seed in 0..4 {
        let results = assert_twins(&format!("steering {seed}"), |context| {
            let mut random = fastrand::Rng::with_seed(seed);
            let preset = if seed == 0 {
                TrackStreamSettings::robust()
            } else {
                TrackStreamSettings::classic()
            };
            let mut settings = keeping(random.usize(10..40), preset);
            (settings.anchor, settings.top_up) = (seed != 1, seed != 2);
            (settings.max_added, settings.stereo) = (8, Some(TrackSettings::stereo()));
            settings.crowding = (seed != 3).then(|| 1.0 + 20.0 * random.f32());
            settings.corners.margin = random.u32(..12);
            settings.corners.subpixel = (seed % 2 == 0).then(Default::default);
            let (frames, mut results) = (pan(8, 5.0, -2.0), Vec::<FrameTracks>::new());
            let mut stream = open(context, SIZE, None, &settings);
            for pair in frames.windows(2) {
                let known = results.last().into_iter().flat_map(|result| &result.tracks);
                let [removed, predicted] = [(); 2].map(|()| {
                    Vec::from_iter(
                        known
                            .clone()
                            .map(|point| point.id)
                            .filter(|_| random.u8(..6) == 0),
                    )
                });
                let (edge, choice) = (random.u32(100..200), random.u8(..4));
                let mask = PlaneBuf::from_fn(SIZE, |x, _| u8::from(x < edge)).unwrap();
                let mut point = || Point::new(210.0 * random.f32() - 5.0, 152.0 * random.f32());
                let places: Vec<_> = predicted.into_iter().map(|id| (id, point())).collect();
                let input = TrackInput::new()
                    .remove(removed)
                    .add_points((0..2 * choice).map(|_| point()));
                let input = match choice {
                    0 => input.mask(&mask).predict(places),
                    1 => input
                        .right(&pair[1])
                        .predict_right(places)
                        .predict_homography(shift(5.0)),
                    2 => input.right(&pair[1]).clear_mask(),
                    _ => input,
                };
                results.extend(stream.push_input(&pair[0], input).unwrap());
            }
            results.extend(stream.finish().unwrap());
            results
        });
        assert!(alive(&results[6]).iter().any(|point| point.age > 2));
    }
}

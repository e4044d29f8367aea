//! The GPU against its twin over random videos and settings, and at the recording level.

use mvflow::gpu::{Pyramid, VideoTrackInput, VideoTrackPlan, wgpu};
use mvflow::{
    Error, FrameTracks, PlaneBuf, Point, PointChanges, Size, TrackInput, TrackSettings,
    TrackStreamSettings,
};
use mvflow_tests::{
    AWKWARD_SIZES, assert_twins, buffer, cpu, load_pyramid, noise, read_buffer, recorder, scene,
    storage_buffer, submit,
};

use super::{SIZE, alive, keeping, open, pan, run};

#[test]
fn random_videos_settings_points_and_guesses() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut followed = 0;
    for (case, size) in AWKWARD_SIZES.into_iter().chain([SIZE; 10]).enumerate() {
        // Zooming out brings points closer together than they were found.
        let (zoom, dx) = (random.f64() * 0.03, random.f64() * 6.0 - 3.0);
        let frame = |time: f64| {
            scene(size, |x, y| {
                (
                    (x - time * dx) * (1.0 + time * zoom),
                    y * (1.0 + time * zoom),
                )
            })
        };
        let frames = [0.0, 1.0, 2.0, 3.0].map(frame);

        let preset = if case % 3 == 0 {
            TrackStreamSettings::robust()
        } else {
            TrackStreamSettings::classic()
        };
        let mut settings = keeping(random.usize(1..700), preset);
        settings.top_up = random.u8(..4) != 0;
        settings.corners.min_distance = [0.0, 1.5, 4.0, 7.0, 10.0, 33.3, 1e6][case % 7];
        settings.corners.grid = random
            .bool()
            .then(|| Size::new(random.u32(1..9), random.u32(1..9)));
        let mut point = || {
            Point::new(
                random.f32() * (size.width + 4) as f32 - 2.0,
                random.f32() * (size.height + 4) as f32 - 2.0,
            )
        };
        let points: Vec<_> = (0..case % 5 * 70).map(|_| point()).collect();
        let guesses: Vec<_> = (0..case as u64 * 20)
            .rev()
            .map(|index| (5 * index, point()))
            .collect();
        let points = (case % 2 == 0).then_some(&points[..]);

        let name = format!("video {case}, {size}, {settings:?}");
        let results = assert_twins(&name, |context| {
            run(open(context, size, points, &settings), &frames, &guesses)
        });
        followed += alive(&results[3])
            .iter()
            .filter(|point| point.age == 3)
            .count();
    }
    assert!(
        followed > 500,
        "only {followed} points were followed throughout"
    );
}

/// Most are outside, which costs little, yet every loop over the points runs at its longest.
#[test]
fn a_million_starting_points() {
    let size = Size::new(320, 240);
    let point = |index: u32| match index % 2003 {
        0 => Point::new((index % 311) as f32, (index % 239) as f32),
        _ => Point::new(-9.0, index as f32),
    };
    let points: Vec<_> = (0..1_000_000).map(point).collect();
    let (frames, settings) = (
        [noise(size, 1)],
        keeping(600, TrackStreamSettings::classic()),
    );
    let results = assert_twins("million", |context| {
        run(open(context, size, Some(&points), &settings), &frames, &[])
    });
    assert!((1_000_001..=1_000_100).contains(&results[0].tracks.len()));
}

/// The words of a plan's results, as far as they are defined.
fn expected_words(result: &FrameTracks, first_id: u64) -> Vec<u32> {
    let records = result.tracks.iter().flat_map(|point| {
        let [x, y, error] = [point.position.x, point.position.y, point.error].map(f32::to_bits);
        [
            x,
            y,
            error,
            point.status as u32,
            (first_id + point.id) as u32,
            0,
            point.age,
            0,
        ]
    });
    [result.tracks.len() as u32, 0, 0, 0]
        .into_iter()
        .chain(records)
        .collect()
}

#[test]
fn recorded_frames_leave_the_documented_layout_and_can_start_afresh() {
    let (frames, settings) = (
        pan(4, 7.0, 3.0),
        keeping(60, TrackStreamSettings::classic()),
    );
    let far_off = Point::new(20.0, 130.0);
    let expected = run(open(cpu(), SIZE, None, &settings), &frames, &[(5, far_off)]);
    assert_ne!(
        expected,
        run(open(cpu(), SIZE, None, &settings), &frames, &[])
    );

    let plan = VideoTrackPlan::new(recorder(), SIZE, &settings).unwrap();
    let pyramids: Vec<_> = frames
        .iter()
        .map(|frame| load_pyramid(frame, plan.reductions()))
        .collect();
    let guesses = storage_buffer(&[1, 0, 0, 0, 5, 0, far_off.x.to_bits(), far_off.y.to_bits()]);
    submit(|encoder| {
        for (number, current) in pyramids.iter().enumerate() {
            plan.record_guesses(encoder, &guesses).unwrap();
            plan.record(encoder, pyramids[..number].last(), current)
                .unwrap();
        }
        let other = Pyramid::new(recorder(), Size::new(64, 64), 3).unwrap();
        assert!(matches!(
            plan.record(encoder, Some(&other), &pyramids[0]),
            Err(Error::SizeMismatch { .. })
        ));
        assert!(matches!(
            plan.record_guesses(encoder, &storage_buffer(&[0_u8; 16])),
            Err(Error::ShortBuffer { .. })
        ));
    });
    assert!(read_buffer(plan.results()).starts_with(&expected_words(&expected[3], 0)));

    submit(|encoder| plan.record(encoder, None, &pyramids[0]).unwrap());
    let last_id = expected
        .iter()
        .flat_map(|result| &result.tracks)
        .map(|point| point.id)
        .max()
        .unwrap();
    assert!(read_buffer(plan.results()).starts_with(&expected_words(&expected[0], last_id + 1)));
}

#[test]
fn recorded_input_leaves_the_documented_anchors_and_matches() {
    let frames = pan(3, 3.0, 1.0);
    let mask = PlaneBuf::from_fn(SIZE, |x, _| u8::from(x < 150)).unwrap();
    let mut settings = keeping(20, TrackStreamSettings::classic());
    (settings.anchor, settings.stereo) = (true, Some(TrackSettings::stereo()));
    let mut changes = PointChanges::default();
    (changes.removed, changes.added) = (vec![2], vec![Point::new(70.5, 60.0)]);

    let mut stream = open(cpu(), SIZE, None, &settings);
    stream.push(&frames[0]).unwrap();
    stream.receive().unwrap();
    let input = TrackInput::from(changes.clone())
        .mask(&mask)
        .right(&frames[2]);
    stream.push_input(&frames[1], input).unwrap();
    let expected = stream.receive().unwrap().unwrap();

    let plan = VideoTrackPlan::new(recorder(), SIZE, &settings).unwrap();
    let [first, second, right, mask] = [&frames[0], &frames[1], &frames[2], &mask]
        .map(|frame| load_pyramid(frame, plan.reductions()));
    let mut input = VideoTrackInput::default();
    (input.mask, input.right, input.changes) = (Some(&mask), Some(&right), Some(&changes));
    let anchors = buffer(
        &[0_i32; 8 * 20],
        wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
    );
    submit(|encoder| {
        plan.record(encoder, None, &first).unwrap();
        plan.record_input(encoder, Some(&first), &second, &input)
            .unwrap();
        let slice = plan.anchor_results().unwrap();
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &anchors, 0, anchors.size());
    });
    assert!(read_buffer(plan.results()).starts_with(&expected_words(&expected, 0)));

    let matches = alive(&expected).into_iter().flat_map(|point| {
        let found = point.right.unwrap();
        let [x, y, error] = [found.position.x, found.position.y, found.error].map(f32::to_bits);
        [x, y, error, found.status as u32]
    });
    assert!(read_buffer(plan.right_results().unwrap()).starts_with(&Vec::from_iter(matches)));

    let records = read_buffer::<[i32; 8]>(&anchors);
    let pairs = (expected.tracks.iter().zip(records))
        .filter_map(|(point, record)| Some((point.anchor?, record)));
    assert!(pairs.clone().count() > 5);
    for (found, record) in pairs {
        let [[a, b], [c, d]] = found.warp;
        assert_eq!(
            [a, b, c, d, found.correlation].map(|value| (value * 4096.0) as i32),
            record[..5]
        );
        assert_eq!([found.age as i32, found.is_matched.into()], record[5..7]);
    }
}

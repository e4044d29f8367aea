//! The recording level: the caller's buffers in, the documented layout out.

use mvflow::gpu::wgpu::{self, BufferUsages};
use mvflow::gpu::{Pyramid, TrackPlan};
use mvflow::{Error, PlaneBuf, Point, Size, TrackSettings};
use mvflow_tests::{buffer, cpu, load_pyramid, read_buffer, recorder, storage_buffer, submit};

use super::{SIZE, bits, classic, moved, scattered};

/// The bits of the first `count` tracks.
fn recorded(
    plan: &TrackPlan,
    frames: &[PlaneBuf; 2],
    input: &[Point],
    count: usize,
) -> Vec<[u32; 4]> {
    let input = storage_buffer(input);
    let [first, second] = frames
        .each_ref()
        .map(|frame| load_pyramid(frame, plan.reductions()));
    submit(|encoder| {
        plan.record(encoder, &first, &second, &input, count)
            .unwrap()
    });
    read_buffer(plan.results())[..count].to_vec()
}

#[test]
fn a_plan_writes_what_the_blocking_call_returns() {
    let frames = [moved(0.0, 0.0), moved(4.5, -1.0)];
    let mut points = scattered(SIZE, 2.0, 40, &mut fastrand::Rng::with_seed(1));
    let mut guesses: Vec<_> = points
        .iter()
        .map(|point| Point::new(point.x + 4.0, point.y))
        .collect();
    (points[3].x, guesses[5].y) = (f32::NAN, f32::NAN);
    let input = [&points[..], &guesses].concat();
    for settings in [TrackSettings::classic(), TrackSettings::robust()] {
        let plan = TrackPlan::guided(recorder(), SIZE, points.len(), &settings).unwrap();
        let expected =
            cpu().track_points_guided(&frames[0], &frames[1], &points, &guesses, &settings);
        let expected: Vec<_> = expected.unwrap().iter().map(bits).collect();
        assert_eq!(recorded(&plan, &frames, &input, 30), expected[..30]);
    }
}

#[test]
fn a_plan_refuses_what_does_not_fit_it() {
    let settings = TrackSettings::classic();
    assert!(matches!(
        TrackPlan::new(recorder(), SIZE, 0, &settings),
        Err(Error::InvalidValue { .. })
    ));
    let plan = TrackPlan::new(recorder(), SIZE, 8, &settings).unwrap();
    let pyramid = |size, reductions| Pyramid::new(recorder(), size, reductions).unwrap();
    let (right, shallow, small) = (
        pyramid(SIZE, 3),
        pyramid(SIZE, 0),
        pyramid(Size::new(8, 8), 3),
    );
    let points = |count, usage| buffer(&vec![Point::default(); count], usage);
    let enough = points(8, BufferUsages::STORAGE);
    submit(|encoder| {
        let mut refusal = |second, points: &wgpu::Buffer, count| {
            plan.record(encoder, &right, second, points, count)
                .unwrap_err()
        };
        assert!(matches!(
            refusal(&small, &enough, 8),
            Error::SizeMismatch { .. }
        ));
        assert!(matches!(
            refusal(&right, &points(7, BufferUsages::STORAGE), 7),
            Error::ShortBuffer { .. }
        ));
        for error in [
            refusal(&shallow, &enough, 8),
            refusal(&right, &enough, 9),
            refusal(&right, &points(8, BufferUsages::VERTEX), 8),
            refusal(&right, plan.results(), 8),
        ] {
            assert!(matches!(error, Error::InvalidValue { .. }), "{error}");
        }
    });
}

/// A plan for few points shares each window among more threads than a blocking call does.
#[test]
fn a_plan_for_few_points_equals_the_twin_with_any_window() {
    let frames = [moved(0.0, 0.0), moved(4.5, -1.0)];
    let points = scattered(SIZE, 2.0, 12, &mut fastrand::Rng::with_seed(2));
    for (width, height) in [(3, 3), (8, 31), (15, 17), (21, 21), (40, 33), (63, 63)] {
        let settings = classic(|settings| settings.window = Size::new(width, height));
        let plan = TrackPlan::new(recorder(), SIZE, points.len(), &settings).unwrap();
        let expected = cpu().track_points(&frames[0], &frames[1], &points, &settings);
        let expected: Vec<_> = expected.unwrap().iter().map(bits).collect();
        let found = recorded(&plan, &frames, &points, points.len());
        assert_eq!(found, expected, "{width}x{height}");
    }
}

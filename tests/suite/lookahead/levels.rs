//! The stream's timing, recording, and what is refused.

use mvflow::gpu::{LookaheadPlan, Pyramid};
use mvflow::{
    BlockSize, Error, LookaheadScale, LookaheadSettings, MotionVector, PlaneBuf, Prediction, Size,
};
use mvflow_tests::{both, cpu, load_pyramid, read_buffer, recorder, submit};

use super::{agreed, run, settings, video};

const SIZE: Size = Size::new(70, 43);

#[test]
fn each_frame_has_the_references_that_the_video_has() {
    let settings = LookaheadSettings::new(&[2, -1, -16, 1]);
    let expected: [&[i32]; 4] = [&[2, 1], &[2, -1, 1], &[-1, 1], &[-1]];
    let results = agreed(&video(SIZE, 4), &settings);
    assert_eq!(results.len(), 4);
    for (number, (costs, expected)) in results.iter().zip(expected).enumerate() {
        let distances: Vec<_> = costs.references.iter().map(|one| one.distance).collect();
        assert_eq!((costs.frame, &distances[..]), (number as u64, expected));
        assert_eq!(costs.pairs.len(), expected.len() * (expected.len() - 1) / 2);
    }
    let alone = agreed(&video(SIZE, 1), &settings).remove(0);
    assert_eq!(alone.best_costs, alone.intra);
}

#[test]
fn a_blocking_call_equals_the_stream() {
    let (frames, settings) = (video(SIZE, 4), LookaheadSettings::new(&[1, -2]));
    let mut expected = run(cpu(), &frames, &settings).remove(2);
    expected.frame = 0;
    let small = &video(Size::new(8, 8), 1)[0];
    for context in both() {
        let call = |references: &[&PlaneBuf]| {
            context.estimate_costs(&frames[2], references.iter().copied(), &settings)
        };
        assert_eq!(call(&[&frames[3], &frames[0]]).as_ref(), Ok(&expected));
        assert!(matches!(
            call(&[&frames[3]]),
            Err(Error::LengthMismatch { .. })
        ));
        assert!(matches!(
            call(&[&frames[3], small]),
            Err(Error::SizeMismatch { .. })
        ));
    }
}

#[test]
fn the_automatic_scale_halves_what_is_larger_than_half_of_1080p() {
    let block = |width, height| LookaheadSettings::default().block(Size::new(width, height));
    assert_eq!(
        [block(960, 540), block(1280, 720)],
        [BlockSize::B8, BlockSize::B16]
    );
}

#[test]
fn recording_leaves_the_documented_layout() {
    let (frames, settings) = (video(SIZE, 3), settings(&[-1, -2, 1], LookaheadScale::Half));
    let plan = LookaheadPlan::new(recorder(), SIZE, &settings).unwrap();
    let [before, now, next] = [0, 1, 2].map(|at| load_pyramid(&frames[at], plan.reductions()));
    submit(|encoder| {
        plan.record(encoder, &now, &[Some(&before), None, Some(&next)])
            .unwrap()
    });

    let costs = run(cpu(), &frames, &settings).remove(1);
    let words = read_buffer::<u32>(plan.results());
    let lists: Vec<_> = words.chunks(plan.grid().area()).collect();
    let sets = costs.best.iter().map(|best| match best {
        Prediction::Intra(_) => 0,
        Prediction::Inter(-1) => 0b001,
        Prediction::Inter(_) => 0b100,
        _ => 0b101,
    });
    let modes = costs.intra_modes.iter().map(|&mode| mode as u32);
    assert_eq!(
        lists[..4],
        [
            costs.best_costs.clone(),
            sets.collect(),
            costs.intra.clone(),
            modes.collect()
        ]
    );
    let packed = bytemuck::cast_slice::<MotionVector, u32>;
    for (first, reference) in [4, 12].into_iter().zip(&costs.references) {
        let field = &reference.field;
        let predictors = packed(field.predictors().unwrap());
        assert_eq!(
            lists[first..][..4],
            [
                packed(field.vectors()),
                field.distortions(),
                reference.costs(),
                predictors
            ]
        );
    }
    assert_eq!(lists[17], costs.pairs[0].costs);
    for missing in [10, 16, 18] {
        assert!(lists[missing].iter().all(|&cost| cost == u32::MAX));
    }
}

#[test]
fn recording_refuses_what_the_plan_cannot_read() {
    let plan = LookaheadPlan::new(recorder(), SIZE, &LookaheadSettings::default()).unwrap();
    let [good, small] =
        [SIZE, Size::new(8, 8)].map(|size| Pyramid::new(recorder(), size, 1).unwrap());
    submit(|encoder| {
        let result = plan.record(encoder, &good, &[Some(&small)]);
        assert!(matches!(result, Err(Error::SizeMismatch { .. })));
        let result = plan.record(encoder, &good, &[]);
        assert!(matches!(result, Err(Error::LengthMismatch { .. })));
    });
}

#[test]
fn impossible_settings_are_refused_by_name() {
    let mut dear = LookaheadSettings::default();
    dear.lambda = 4096;
    for (settings, expected) in [
        (LookaheadSettings::new(&[0]), "a reference's distance"),
        (LookaheadSettings::new(&[17]), "a reference's distance"),
        (
            LookaheadSettings::new(&[i32::MIN]),
            "a reference's distance",
        ),
        (LookaheadSettings::new(&[-1, 2, -1]), "references"),
        (
            LookaheadSettings::new(&[1, 2, 3, 4, 5]),
            "the number of references",
        ),
        (dear, "lambda"),
    ] {
        for context in both() {
            let error = context.lookahead_stream(SIZE, &settings).unwrap_err();
            assert!(
                matches!(error, Error::InvalidValue { name, .. } if name == expected),
                "{error}"
            );
        }
        assert!(LookaheadPlan::new(recorder(), SIZE, &settings).is_err());
    }
}

//! Pictures whose costs are known, since twins can share a mistake.

use mvflow::{
    FrameCosts, IntraMode, LookaheadScale, LookaheadSettings, Metric, MotionVector, PlaneBuf,
    Prediction, SearchSettings, Size, VectorCost,
};
use mvflow_tests::{cpu, flat, noise, scene};

use super::{SCALES, agreed, settings, video};

/// Five blocks a side, so that the middle one has its whole edge.
const SIZE: Size = Size::new(40, 40);
const MIDDLE: usize = 12;

fn intra_without_lambda(frame: PlaneBuf) -> FrameCosts {
    let mut settings = LookaheadSettings::new(&[]);
    settings.lambda = 0;
    agreed(&[frame], &settings).remove(0)
}

#[test]
fn stripes_take_the_mode_of_their_direction() {
    // Each picture is constant along lines where `across * x + down * y` is.
    for (mode, across, down) in [
        (IntraMode::Vertical, 2.0, 0.0),
        (IntraMode::Horizontal, 0.0, 2.0),
        (IntraMode::DownLeft, 2.0, 2.0),
        (IntraMode::DownRight, 2.0, -2.0),
        (IntraMode::VerticalRight, 2.0, -1.0),
        (IntraMode::HorizontalDown, -1.0, 2.0),
        (IntraMode::VerticalLeft, 2.0, 1.0),
        (IntraMode::HorizontalUp, 1.0, 2.0),
    ] {
        let costs = intra_without_lambda(scene(SIZE, |x, y| (across * x + down * y, 0.0)));
        assert_eq!(costs.intra_modes[MIDDLE], mode);
        let reads_whole_pixels = across % 2.0 == 0.0 && down % 2.0 == 0.0;
        assert_eq!(costs.intra[MIDDLE] == 0, reads_whole_pixels, "{mode:?}");
    }
}

#[test]
fn a_flat_frame_costs_only_its_first_block_and_a_smooth_corner_is_planar() {
    let costs = intra_without_lambda(flat(SIZE, 100));
    // The first block has no neighbours, and is predicted as 128.
    assert_eq!(
        (costs.intra[0], costs.intra_total()),
        (28 * 64 / 2, 28 * 64 / 2)
    );
    assert!(
        costs
            .best
            .iter()
            .all(|&best| best == Prediction::Intra(IntraMode::Dc))
    );

    let planar = PlaneBuf::from_fn(SIZE, |x, y| match (x, y) {
        (16..24, 16..24) => (12 * (x - 15) + 12 * (23 - y) + 4) as u8,
        (_, ..16) => 196,
        _ => 4,
    });
    let costs = intra_without_lambda(planar.unwrap());
    assert_eq!(
        (costs.intra_modes[MIDDLE], costs.intra[MIDDLE]),
        (IntraMode::Planar, 0)
    );
}

#[test]
fn a_pan_costs_two_bits_a_block_at_every_scale() {
    let size = Size::new(256, 192);
    let frames = [0.0, 1.0, 2.0].map(|time| scene(size, |x, y| (x - 8.0 * time, y + 4.0 * time)));
    for scale in SCALES {
        let costs = agreed(&frames, &settings(&[-1, -2], scale)).remove(2);
        let middle = ((costs.grid.height + 1) * costs.grid.width / 2) as usize;
        for (reference, frames_back) in costs.references.iter().zip([1.0, 2.0]) {
            let expected = MotionVector::from_pixels(-8.0 * frames_back, 4.0 * frames_back);
            assert_eq!(reference.field.vectors()[middle], expected, "{scale:?}");
            assert_eq!(reference.costs()[middle], 2 * 4, "{scale:?}");
        }
        assert_eq!(costs.pair(-2, -1).unwrap().costs[middle], 2 * 2 * 4);
        assert_eq!(costs.best[middle], Prediction::Inter(-1));
    }
}

#[test]
fn a_fade_is_bi_predicted_and_a_new_shot_comes_from_the_next_frame() {
    let texture = noise(SIZE, 1);
    let lit = |light: u8| {
        PlaneBuf::new(
            texture
                .pixels()
                .iter()
                .map(|grey| grey / 2 + light)
                .collect(),
            SIZE,
        )
    };
    let shot = scene(SIZE, |x, y| (x, y));
    let mut frames = [0, 10, 20].map(|light| lit(light).unwrap()).to_vec();
    frames.extend([shot.clone(), shot]);
    let costs = agreed(&frames, &LookaheadSettings::new(&[-1, 1]));
    assert!(
        costs[1]
            .best
            .iter()
            .all(|&best| best == Prediction::Bi([-1, 1]))
    );
    assert_eq!(costs[1].total(&[-1, 1]), Some(25 * 2 * 2 * 4));
    assert!(
        costs[3]
            .best
            .iter()
            .all(|&best| best == Prediction::Inter(1))
    );
    assert!(10 * costs[3].total(&[-1]).unwrap() > 9 * costs[3].intra_total());
}

#[test]
fn inter_costs_are_what_measuring_the_vectors_gives() {
    let frames = video(Size::new(75, 50), 3);
    for scale in [LookaheadScale::Full, LookaheadScale::Half] {
        let costs = agreed(&frames, &settings(&[-2, -1], scale)).remove(2);
        let mut search = SearchSettings::default();
        (search.block, search.half_size) = (costs.block, scale == LookaheadScale::Half);
        (search.metric, search.cost) = (Metric::Satd, VectorCost::Lambda(4));
        for (reference, frame) in costs.references.iter().zip(&frames) {
            let field = &reference.field;
            let measured = cpu().measure_vectors(
                &frames[2],
                frame,
                field.vectors(),
                field.predictors(),
                &search,
            );
            assert_eq!(measured.as_ref(), Ok(field));
        }
        assert_eq!(costs.total(&[]), Some(costs.intra_total()));
        assert_eq!(costs.total(&[-1, -2]), Some(costs.best_total()));
        assert_eq!(costs.total(&[1]), None);
    }
}

//! Block search and motion compensation.

mod brute_force;
mod compensate;
mod costs;
mod known_motion;
mod levels;
mod limits;
mod motion;
mod overhang;
mod repeats;
mod twins;

use mvflow::{
    BlockField, BlockSize, Context, CostPrecision, CostTable, Metric, MotionVector, Partitions,
    PlaneBuf, SearchMethod, SearchSettings, SearchWindow, Shape, Size, Subpel, VectorCost,
};
use mvflow_tests::{assert_twins, both, conformance};

const BLOCKS: [BlockSize; 3] = [BlockSize::B4, BlockSize::B8, BlockSize::B16];
/// Not for the motion method.
const LARGE_BLOCKS: [BlockSize; 2] = [BlockSize::B32, BlockSize::B64];
const METRICS: [Metric; 3] = [Metric::Sad, Metric::Haar, Metric::Satd];

/// The default settings after `change`.
fn settings(change: impl FnOnce(&mut SearchSettings)) -> SearchSettings {
    let mut settings = SearchSettings::default();
    change(&mut settings);
    settings
}

fn search(
    context: &Context,
    [a, b]: [&PlaneBuf; 2],
    predictors: Option<&[MotionVector]>,
    settings: &SearchSettings,
) -> BlockField {
    match predictors {
        Some(predictors) => context.search_blocks_guided(a, b, predictors, settings),
        None => context.search_blocks(a, b, settings),
    }
    .unwrap()
}

/// The one result of both back ends.
#[track_caller]
fn agreed(
    frames: [&PlaneBuf; 2],
    predictors: Option<&[MotionVector]>,
    settings: &SearchSettings,
) -> BlockField {
    let case = format!(
        "{}, guided {}, {settings:?}",
        frames[0].size(),
        predictors.is_some()
    );
    assert_twins(&case, |context| {
        search(context, frames, predictors, settings)
    })
}

fn random_vectors(random: &mut fastrand::Rng, grid: Size, most: i16) -> Vec<MotionVector> {
    let mut part = || random.i16(-most..=most);
    (0..grid.area())
        .map(|_| MotionVector::new(part(), part()))
        .collect()
}

fn random_block(random: &mut fastrand::Rng) -> BlockSize {
    random
        .choice([&BLOCKS[..], &LARGE_BLOCKS].concat())
        .unwrap()
}

fn random_cost(random: &mut fastrand::Rng) -> VectorCost {
    use CostPrecision::{Half, Pixel, Quarter, TwoPixels};

    let most = random.choice([40, CostTable::MAX_COST]).unwrap();
    let mut table = CostTable::new([(); 8].map(|()| random.u16(..=most)));
    table.centre = random_vectors(random, Size::new(1, 1), 30)[0];
    table.precision = random.choice([Quarter, Half, Pixel, TwoPixels]).unwrap();
    let lambda = VectorCost::Lambda(random.u32(1..=most.into()));
    random
        .choice([VectorCost::NONE, lambda, VectorCost::Table(table)])
        .unwrap()
}

fn random_partitions(random: &mut fastrand::Rng) -> Partitions {
    let mut partitions = Partitions::only(&[*random.choice(Shape::ALL).unwrap()]);
    for &shape in Shape::ALL {
        if random.bool() {
            partitions = partitions.with_penalty(shape, random.u32(..100));
        }
    }
    partitions
}

/// Of up to `most` offsets a side, and not always around zero.
fn random_window(random: &mut fastrand::Rng, most: i32) -> SearchWindow {
    let mut range = || {
        let length = random.i32(0..most);
        let start = random.i32(-length - 2..=2);
        start..=start + length
    };
    SearchWindow::new(range(), range())
}

fn random_settings(random: &mut fastrand::Rng) -> SearchSettings {
    settings(|settings| {
        settings.block = random_block(random);
        settings.subpel = random
            .choice([Subpel::Integer, Subpel::Half, Subpel::Quarter])
            .unwrap();
        settings.metric = random.choice(METRICS).unwrap();
        settings.cost = random_cost(random);
        settings.partitions = (random.u8(..4) == 0).then(|| random_partitions(random));
        if random.u8(..3) == 0 {
            settings.method = SearchMethod::Exhaustive(random_window(random, 60));
        }
        settings.max_overhang = random.bool().then(|| random.u32(..6));
        settings.report_costs = random.bool();
        settings.half_size = random.bool();
        settings.half_size &= settings.validate().is_ok();
    })
}

#[test]
fn both_back_ends_conform() {
    for context in both() {
        conformance::check_block_search(context);
    }
}

//! Exhaustive and diamond search, their streams, and compensation.

use mvflow::{
    BlockField, BlockSize, Context, CostPrecision, CostTable, Metric, MotionVector, Partitions,
    PlaneBuf, SearchSettings, SearchWindow, Shape, Size, VectorCost,
};

use super::blocks::{HALF_SIZE, MODES, Mode, add_modes, both_ways};
use super::{Cases, assert_golden, footage};

/// Wide enough for three levels, and cut off in the middle of a block both ways.
const WIDE: Size = Size::new(531, 67);
/// For exhaustive search, whose time grows with the area.
const SMALL: Size = Size::new(115, 67);

/// Not for the motion method.
const ENCODER_MODES: [Mode; 4] = [
    ("lambda", |settings| settings.cost = VectorCost::Lambda(11)),
    ("cost table", |settings| {
        let mut table = CostTable::new([0, 4, 8, 16, 40, 96, 192, 448]);
        table.centre = MotionVector::new(-8, 4);
        table.precision = CostPrecision::Half;
        settings.cost = VectorCost::Table(table);
    }),
    ("partitions", |settings| {
        settings.partitions = Some(Partitions::default());
    }),
    ("penalised partitions", |settings| {
        let shapes = Partitions::default().without(Shape::S8x4);
        settings.partitions = Some(shapes.with_penalty(Shape::S4x4, 30));
    }),
];

/// Not for the motion method either.
const MORE_MODES: [Mode; 4] = [
    ("32x32", |settings| settings.block = BlockSize::B32),
    ("64x64", |settings| settings.block = BlockSize::B64),
    ("satd", |settings| settings.metric = Metric::Satd),
    ("overhang", |settings| settings.max_overhang = Some(1)),
];

fn add_exhaustive(context: &Context, cases: &mut Cases, frames: &[PlaneBuf]) {
    let small = || SearchSettings::exhaustive(SearchWindow::INTEL_6);
    let modes = MODES.iter().chain(&ENCODER_MODES).chain(&MORE_MODES);
    add_modes(context, cases, ("exhaustive 6", small()), frames, modes);
    let large = ("exhaustive 16x12", SearchSettings::portable());
    let modes = [&MODES[0], &ENCODER_MODES[2]];
    add_modes(context, cases, large, frames, modes);
    let lopsided = SearchSettings::exhaustive(SearchWindow::new(-3..=50, -33..=1));
    let lopsided = ("exhaustive lopsided", lopsided);
    add_modes(context, cases, lopsided, frames, &MODES[..1]);
    let stream = both_ways(context, frames, small(), false);
    cases.add("exhaustive 6, stream", &stream);
}

fn add_diamond(context: &Context, cases: &mut Cases, frames: &[PlaneBuf]) {
    let preset = SearchSettings::prediction;
    let modes = MODES
        .iter()
        .chain([&HALF_SIZE])
        .chain(&ENCODER_MODES)
        .chain(&MORE_MODES);
    add_modes(context, cases, ("diamond", preset()), frames, modes);
    for (name, temporal) in [("diamond, stream", false), ("diamond, temporal", true)] {
        cases.add(name, &both_ways(context, frames, preset(), temporal));
    }
    let mut reporting = preset();
    reporting.report_costs = true;
    let field = context
        .search_blocks(&frames[1], &frames[0], &reporting)
        .unwrap();
    cases.add("diamond, costs", &field.costs());
    cases.add("diamond, predictors", &field.predictors());
}

fn add_compensation(context: &Context, cases: &mut Cases, reference: &PlaneBuf) {
    let size = reference.size();
    for block in [BlockSize::B4, BlockSize::B8, BlockSize::B16] {
        let side = block.side();
        let grid = Size::new(size.width.div_ceil(side), size.height.div_ceil(side));
        let field = BlockField::new(size, block, footage::vectors(grid), vec![0; grid.area()]);
        let prediction = context.compensate(reference, &field.unwrap()).unwrap();
        cases.add(&format!("compensation, {side}x{side}"), &prediction);
    }
}

#[test]
fn results_are_as_listed() {
    let (small, wide) = (footage::clip(SMALL, 0, 3), footage::clip(WIDE, 0, 3));
    assert_golden(include_str!("search.txt"), |context, cases| {
        add_exhaustive(context, cases, &small);
        add_compensation(context, cases, &small[0]);
        add_diamond(context, cases, &wide);
    });
}

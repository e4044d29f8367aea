//! The lookahead: one frame's reductions and all its costs.

use anyhow::{Result, ensure};
use mvflow::{FrameCosts, LookaheadSettings};

use super::Row;
use crate::bench::{Bench, Fresh, Timing};

pub const ROWS: &[Row] = &[
    ("lookahead", |bench| time(bench, &[-1])),
    // What an encoder needs to place single B frames.
    ("lookahead_b", |bench| time(bench, &[-1, -2, 1])),
];

/// The second frame stands for every reference. Each is searched in full all the same.
fn time(bench: &Bench<'_>, distances: &[i32]) -> Result<Timing> {
    let settings = LookaheadSettings::new(distances);
    bench.call(
        Fresh::First,
        |context, source, reference| {
            context.estimate_costs(source, distances.iter().map(|_| reference), &settings)
        },
        check_costs,
    )
}

/// Prediction from the neighbouring frame must save at least a quarter.
fn check_costs(costs: &FrameCosts) -> Result<()> {
    let (intra, best) = (costs.intra_total(), costs.best_total());
    ensure!(
        4 * best <= 3 * intra,
        "the references take the cost from {intra} only to {best}"
    );
    Ok(())
}

//! The full search of the coarsest level, which gives the method its reach.

use super::census::Census;
use super::field::{Field, Xy, centre, mismatch};
use super::schedule::{SEED_LENGTH_COST, SEED_RADIUS, Stage};

pub(super) fn seed(stage: &Stage, source: &Census, target: &Census) -> Field {
    Field::from_fn(stage, |cell| {
        cheapest(stage, [source, target], centre(stage, cell))
    })
}

/// Ties go to the first in reading order.
#[multiversion::multiversion(targets("x86_64+avx2+popcnt"))]
fn cheapest(stage: &Stage, codes: [&Census; 2], centre: Xy) -> Xy {
    let radius = SEED_RADIUS as i32;
    let mut best = (u32::MAX, Xy::default());
    for y in -radius..radius + 1 {
        for x in -radius..radius + 1 {
            let vector = Xy::new(x, y);
            let cost = mismatch(stage, codes, centre, vector) + SEED_LENGTH_COST * vector.length();
            if cost < best.0 {
                best = (cost, vector);
            }
        }
    }
    best.1
}

//! The full search of the coarsest level, which gives the method its reach.

use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::SEED_LENGTH_COST;

use super::affine::Gradient;
use super::census::Census;
use super::field::{Field, centre};
use super::window::Window;
use super::xy::Xy;

pub(super) fn seed(stage: &Stage, radius: u32, source: &Census, target: &Census) -> Field<Xy> {
    Field::from_fn(stage, |cell| {
        cheapest(source, target, centre(stage, cell), radius as i32)
    })
}

/// Ties go to the first in reading order.
fn cheapest(source: &Census, target: &Census, centre: Xy, radius: i32) -> Xy {
    let window = Window::<8>::new(source, centre, Gradient::ZERO);
    // Nothing that is dearer than standing still can win, so its length alone rules most out.
    let mut best = (window.mismatch(target, Xy::default()) + 1, Xy::default());
    for y in -radius..radius + 1 {
        for x in -radius..radius + 1 {
            let vector = Xy::new(x, y);
            let mut cost = SEED_LENGTH_COST * vector.length();
            if cost < best.0 {
                cost += window.mismatch(target, vector);
            }
            if cost < best.0 {
                best = (cost, vector);
            }
        }
    }
    best.1
}

//! One pass in which every cell tries the vectors that its surroundings suggest.

use mvflow_core::search::MotionVector;

use super::field::{AROUND, Field, View, Xy, centre, mismatch};
use super::schedule::{CONFIRMED_WEIGHT, MAX_DISAGREEMENT, SETTLED_DISAGREEMENT, Stage};

/// The caller's predictors.
#[derive(Clone, Copy)]
pub(super) struct Guide<'a> {
    pub vectors: &'a [MotionVector],
    /// The stage on whose grid they lie.
    pub blocks: &'a Stage,
}

impl Guide<'_> {
    /// The predictor of the block in the middle of `cell`, in whole pixels of the view's level.
    fn at(&self, view: &View, cell: Xy) -> Xy {
        let stage = &view.field.stage;
        let shift = self.blocks.shift_to(stage);
        let block = cell.map(|at| (at << shift) + (1 << shift >> 1));
        let MotionVector { x, y } = self.vectors[block.index_in(self.blocks.grid())];
        let vector =
            Xy::new(x.into(), y.into()).map(|at| (at + (2 << stage.level)) >> (2 + stage.level));
        if view.reversed { vector * -1 } else { vector }
    }
}

pub(super) fn propagate(view: &View, stride: u32, guide: Option<Guide>) -> Field {
    Field::from_fn(&view.field.stage, |cell| {
        improve(view, stride as i32, guide, cell)
    })
}

/// Jumps to the cheapest suggestion, then steps to the cheapest vector next to that. Ties go to
/// the one tried first.
#[multiversion::multiversion(targets("x86_64+avx2+popcnt"))]
fn improve(view: &View, stride: i32, guide: Option<Guide>, cell: Xy) -> Xy {
    let (field, stage) = (view.field, &view.field.stage);
    let (own, centre) = (field.at(cell), centre(stage, cell));
    let neighbours = AROUND.map(|step| field.at(cell + step));
    let confirmed = AROUND.map(|step| view.confirmed(cell + step));
    let weights = confirmed.map(|yes| stage.smoothness * if yes { CONFIRMED_WEIGHT } else { 1 });
    let longest = stage.longest();
    let limited = |vector: Xy| vector.map(|at| at.min(longest).max(-longest));
    let cost = |vector: Xy| {
        let mut cost = mismatch(stage, view.codes, centre, vector);
        for (neighbour, weight) in neighbours.into_iter().zip(weights) {
            let disagreement = (vector - neighbour).length().min(MAX_DISAGREEMENT);
            cost = cost.wrapping_add(weight.wrapping_mul(disagreement));
        }
        cost
    };

    let mut suggestions = [own; 18];
    suggestions[..8].copy_from_slice(&neighbours);
    let agrees = |&neighbour: &Xy| (neighbour - own).length() <= SETTLED_DISAGREEMENT;
    let settled = view.confirmed(cell) && confirmed == [true; 8] && neighbours.iter().all(agrees);
    if !settled {
        for (suggestion, step) in suggestions[8..].iter_mut().zip(AROUND) {
            // Continuing a slope carries vectors across ground planes and zooms.
            let [near, far] = [stride, 2 * stride].map(|cells| field.at(cell + step * cells));
            *suggestion = limited(near * 2 - far);
        }
    }
    suggestions[16] = view.opposite.at_pixel(centre + own) * -1;
    if let Some(guide) = guide {
        suggestions[17] = limited(guide.at(view, cell));
    }

    let mut best = (cost(own), own);
    let mut consider = |vector: Xy| {
        let cost = cost(vector);
        if cost < best.0 {
            best = (cost, vector);
        }
        best.1
    };
    let mut jump = own;
    for (index, &vector) in suggestions.iter().enumerate() {
        // What lies next to the cell's own vector is left to the step.
        let offset = vector - own;
        if offset.x.abs().max(offset.y.abs()) > 1 && !suggestions[..index].contains(&vector) {
            jump = consider(vector);
        }
    }
    for step in AROUND {
        consider(limited(jump + step));
    }
    best.1
}

//! The distinct models around a cell, among which its pixels will choose.

use mvflow_core::flow::tuning::{
    CANDIDATES, CELL, DISTINCT, FAR_RING, MAX_DISSENT, NEIGHBOUR_COST,
};

use super::cell::{Cell, index_of};
use crate::motion::affine::Affine;
use crate::motion::field::Field;
use crate::motion::xy::{AROUND, Xy};

/// The cell at `place`, with every pixel on its own model. `confidences` are the search's.
pub(super) fn candidates(models: &Field<Affine>, confidences: &[u8], place: Xy) -> Cell {
    let own = models.at(place);
    let mut cell = Cell::alone(own);
    let mut dissent = 0;
    for (distance, penalty) in [(1, NEIGHBOUR_COST), (FAR_RING, 2 * NEIGHBOUR_COST)] {
        for step in AROUND {
            let other = (place + step * distance as i32).within(models.grid);
            let model = models.at(other).carried((place - other) * CELL as i32);
            let gap = |kept: &Affine| (model.vector - kept.vector).length();
            dissent += gap(&own).min(MAX_DISSENT);
            let is_distinct = |kept: &Affine| gap(kept) >= DISTINCT * distance;
            if u32::from(cell.count) < CANDIDATES && cell.models.iter().all(is_distinct) {
                cell.keep(model, penalty);
            }
        }
    }
    // The mean of the sixteen, and up to one pixel for a match that the search had no faith in.
    let mistrust = u32::from(u8::MAX - confidences[index_of(place, models.grid)]);
    cell.doubt = (dissent / 16 + mistrust / 4) as u16;
    cell
}

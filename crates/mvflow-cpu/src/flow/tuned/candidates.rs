//! The candidates of a batch of cells, with a lane for each cell.

use mvflow_core::flow::tuning::{
    CANDIDATES, CELL, DISTINCT, FAR_RING, MAX_DISSENT, NEIGHBOUR_COST,
};

use crate::flow::cell::Cell;
use crate::motion::affine::Affine;
use crate::motion::field::Field;
use crate::motion::tuned::batch::{Batch, nearest_values};
use crate::motion::xy::AROUND;
use crate::simd::LANES;

/// A cell keeps three of its sixteen at most, so only their vectors stay in registers, and the models
/// go straight to the cells.
#[inline(always)]
pub(super) fn candidates(
    models: &Field<Affine>,
    confidences: &[u8],
    batch: Batch,
) -> [Cell; LANES] {
    let (simd, places) = (batch.simd, batch.cells().within(models.grid));
    let own = models.at_each(places);
    let mut cells = own.to_array().map(Cell::alone);
    let (mut kept, mut counts, mut dissent) = (
        [own.vector; CANDIDATES as usize],
        simd.splat(1),
        simd.splat(0),
    );
    for (distance, penalty) in [(1, NEIGHBOUR_COST), (FAR_RING, 2 * NEIGHBOUR_COST)] {
        for &step in &AROUND {
            let others = (places + step * distance as i32).within(models.grid);
            let theirs = models.at_each(others).carried((places - others) * CELL);
            let mut nearest = (theirs.vector - own.vector).length();
            dissent = dissent + nearest.min(MAX_DISSENT);
            for &kept in &kept[1..] {
                nearest = nearest.min((theirs.vector - kept).length());
            }
            let is_kept = counts.below(CANDIDATES) & !nearest.below(DISTINCT * distance);
            for (slot, kept) in (1..CANDIDATES).zip(&mut kept[1..]) {
                *kept = kept.replaced(is_kept & counts.equals(slot), theirs.vector);
            }
            counts = is_kept.select(counts + 1, counts);
            for lane in is_kept.lanes() {
                cells[lane].keep(theirs.lane(lane), penalty);
            }
        }
    }
    let row = &confidences[batch.first.y as usize * models.grid.width as usize..];
    let confidences = nearest_values(&row[..models.grid.width as usize], batch.first.x);
    let mistrust = simd.splat(u8::MAX.into()) - simd.ints(confidences.map(i32::from));
    let doubts = (dissent >> 4) + (mistrust >> 2);
    for (cell, doubt) in cells.iter_mut().zip(doubts.to_array()) {
        cell.doubt = doubt as u16;
    }
    cells
}

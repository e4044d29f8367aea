//! A candidate's costs on a tile, with a lane for each run of eight pixels. The compiler vectorises
//! the rest of the plain twin.

use mvflow_core::flow::tuning::{CELL, LEAVING_COST, MAX_ROUND_TRIP_COST, ROUND_TRIP_STEP};

use super::candidates::candidates;
use super::cell::{cells_of, destinations, vectors_at};
use crate::flow::cell::Cell;
use crate::flow::choose::{Chooser, Runs, TILE, choose_by};
use crate::motion::affine::Affine;
use crate::motion::field::Field;
use crate::motion::tuned::affines::Affines;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::{LANES, Simd};

/// Every cell, with its candidates and its picks.
pub(in crate::flow) fn cells(
    simd: Simd,
    chooser: &Chooser,
    models: &Field<Affine>,
    confidences: &[u8],
) -> Field<Cell> {
    Field::from_batches(
        simd,
        &models.stage,
        #[inline(always)]
        |batch| {
            let mut cells = candidates(models, confidences, batch);
            for (x, cell) in (batch.first.x..models.grid.width as i32).zip(&mut cells) {
                if cell.is_contested() {
                    let place = Xy::new(x, batch.first.y);
                    cell.picks = choose_by(
                        chooser,
                        cell,
                        place,
                        #[inline(always)]
                        |model, corner| runs(simd, chooser, model, place, corner),
                    );
                }
            }
            cells
        },
    )
}

#[inline(always)]
fn runs(simd: Simd, chooser: &Chooser, model: &Affine, place: Xy, corner: Xy) -> Runs {
    const { assert!(ROUND_TRIP_STEP.is_power_of_two()) };
    let Chooser {
        source,
        target,
        opposite,
        ..
    } = chooser;
    let (models, half) = (Affines::splat(simd, model), Xy::new(CELL as i32 / 2, 0));
    let mut runs = Runs::EMPTY;
    for first in (0..2 * TILE).step_by(LANES) {
        let numbers = simd.lane_numbers() + first as u32;
        let starts = Xys::new((numbers & 1) * CELL, numbers >> 1) + corner;
        let vectors = vectors_at(&models, Xys::splat(simd, place), starts + half);
        let there = destinations(starts + half, vectors);
        let ways_back = vectors_at(&opposite.at_each(cells_of(there)), cells_of(there), there);
        let round_trips = (vectors + ways_back).length() >> ROUND_TRIP_STEP.ilog2();
        let inside = there.is_inside(target.size());
        let extras =
            inside.select(round_trips.min(MAX_ROUND_TRIP_COST), LEAVING_COST) * 0x0101_0101;
        let kept = inside.select(-1, 0);
        let ours = source.readable_indices(starts);
        let theirs = target.indices_of(there.within(target.size()) - half);
        for lane in 0..LANES {
            let difference = u64::from_ne_bytes(source.codes_from(ours.indices()[lane]))
                ^ u64::from_ne_bytes(target.codes_from(theirs.indices()[lane]));
            runs.differences[first + lane] = (difference & kept.lane(lane) as u64).to_ne_bytes();
            runs.extras[first + lane] = bytemuck::cast([extras.lane(lane); 2]);
        }
    }
    runs
}

//! Which pixels of a cell are confirmed.

use mvflow_core::flow::tuning::{CELL, CONFIRMED_ROUND_TRIP};

use crate::flow::cell::{Cells, SIDE};
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::Simd;

pub(in crate::flow) fn confirm_cell(
    simd: Simd,
    own: &Cells,
    opposite: &Cells,
    place: Xy,
) -> [u8; SIDE] {
    simd.run(
        #[inline(always)]
        || {
            let mut rows = [0; SIDE];
            for (y, row) in (0..CELL as i32).zip(&mut rows) {
                let pixels = Xys::row_from(simd, place * CELL as i32 + Xy::new(0, y));
                let round_trips = opposite.round_trips(pixels, own.picked_by(pixels, pixels));
                *row = round_trips.below(CONFIRMED_ROUND_TRIP).bits();
            }
            rows
        },
    )
}

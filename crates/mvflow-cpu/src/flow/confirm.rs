//! Which pixels' picks lead back to them, through the picks of the other frame.

use mvflow_core::flow::tuning::{CELL, CONFIRMED_ROUND_TRIP};

use super::cell::{Cells, SIDE};
use super::tuned;
use crate::motion::field::Field;
use crate::motion::xy::{AROUND, Xy};
use crate::simd::Simd;

/// For each row of a cell, a bit for each pixel from the lowest up.
pub(super) type Confirmed = Field<[u8; SIDE]>;

/// Only the median reads these, so cells that none of its taps can reach are left at zero.
pub(super) fn confirm(simd: Option<Simd>, own: &Cells, opposite: &Cells) -> Confirmed {
    Field::from_fn(&own.0.stage, |place| {
        let is_contested = |step: Xy| own.at(place + step).is_contested();
        if !own.at(place).is_contested() && !AROUND.into_iter().any(is_contested) {
            return [0; SIDE];
        }
        match simd {
            Some(simd) => tuned::confirm_cell(simd, own, opposite, place),
            None => confirm_cell(own, opposite, place),
        }
    })
}

fn confirm_cell(own: &Cells, opposite: &Cells, place: Xy) -> [u8; SIDE] {
    let mut rows = [0; SIDE];
    for (y, row) in (0..CELL as i32).zip(&mut rows) {
        for x in 0..CELL as i32 {
            let pixel = place * CELL as i32 + Xy::new(x, y);
            let round_trip = opposite.round_trip(pixel, own.picked(pixel, pixel));
            *row |= u8::from(round_trip < CONFIRMED_ROUND_TRIP) << x;
        }
    }
    rows
}

//! A weighted vector median of the models that 3x3 pixels around a pixel have picked.
//!
//! It works on a row of a cell at a time, with a lane for each pixel. Its sums cannot overflow, and
//! wrap only so that checked builds still vectorise.

use mvflow_core::Plane;
use mvflow_core::flow::tuning::{
    CELL, CONFIRMED_TAP_WEIGHT, MAX_TAP_DISTANCE, MEDIAN_STEP, SAME_SURFACE, TAP_GREY_STEP,
    TAP_WEIGHT,
};

use super::cell::{Cells, SIDE, cell_of, index_of};
use super::confirm::Confirmed;
use crate::motion::xy::Xy;

pub(super) const TAPS: usize = 9;

/// A vector for each pixel of a cell's row.
#[derive(Clone, Copy, Default)]
pub(super) struct Lanes {
    x: [i32; SIDE],
    y: [i32; SIDE],
}

impl Lanes {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Xy {
        Xy::new(self.x[lane], self.y[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Xy) {
        (self.x[lane], self.y[lane]) = (vector.x, vector.y);
    }
}

/// What one tap says of each pixel, and how much that counts.
#[derive(Clone, Copy, Default)]
struct Tap {
    vectors: Lanes,
    weights: [u32; SIDE],
}

/// The vectors of the row that begins at the pixel `start`.
#[inline(always)]
pub(super) fn median(grey: Plane, cells: &Cells, confirmed: &Confirmed, start: Xy) -> Lanes {
    let taps = gather(grey, cells, confirmed, start);
    averaged(&taps, &most_central(&taps))
}

/// Taps beyond the frame are its nearest pixels.
#[inline(always)]
fn gather(grey: Plane, cells: &Cells, confirmed: &Confirmed, start: Xy) -> [Tap; TAPS] {
    let mut taps = [Tap::default(); TAPS];
    let own_greys = grey.row(start.y as u32);
    for (index, tap) in (0..TAPS as i32).zip(&mut taps) {
        let offset = Xy::new(index % 3 - 1, index / 3 - 1) * MEDIAN_STEP as i32;
        let greys = grey.row((start + offset).within(grey.size()).y as u32);
        for lane in 0..SIDE {
            let pixel = start + Xy::new(lane as i32, 0);
            let picker = (pixel + offset).within(grey.size());
            tap.vectors.set(lane, cells.picked(picker, pixel));

            let local = picker.map(|at| at & (CELL as i32 - 1));
            let row = confirmed.values[index_of(cell_of(picker), confirmed.grid)][local.y as usize];
            let full = if row >> local.x & 1 == 1 {
                CONFIRMED_TAP_WEIGHT
            } else {
                TAP_WEIGHT
            };
            let own = own_greys[pixel.within(grey.size()).x as usize];
            let halvings = u32::from(own.abs_diff(greys[picker.x as usize])) / TAP_GREY_STEP;
            tap.weights[lane] = full >> halvings.min(CONFIRMED_TAP_WEIGHT.ilog2() + 1);
        }
    }
    taps
}

/// The first of the taps whose weighted distances to the others have the least sum.
#[inline(always)]
fn most_central(taps: &[Tap; TAPS]) -> Lanes {
    let mut sums = [[0u32; SIDE]; TAPS];
    let (mut least, mut central) = ([u32::MAX; SIDE], Lanes::default());
    for (index, one) in taps.iter().enumerate() {
        let mut own = sums[index];
        for (other, theirs) in taps.iter().zip(&mut sums).skip(index + 1) {
            for lane in 0..SIDE {
                let distance = (one.vectors.get(lane) - other.vectors.get(lane))
                    .length()
                    .min(MAX_TAP_DISTANCE);
                own[lane] = own[lane].wrapping_add(distance.wrapping_mul(other.weights[lane]));
                theirs[lane] = theirs[lane].wrapping_add(distance.wrapping_mul(one.weights[lane]));
            }
        }
        for lane in 0..SIDE {
            let winner = if own[lane] < least[lane] {
                one.vectors.get(lane)
            } else {
                central.get(lane)
            };
            central.set(lane, winner);
            least[lane] = least[lane].min(own[lane]);
        }
    }
    central
}

/// Each of the eight other taps that is on the median's surface draws it an eighth of the way.
#[inline(always)]
fn averaged(taps: &[Tap; TAPS], central: &Lanes) -> Lanes {
    let mut pulls = Lanes::default();
    for tap in taps {
        for lane in 0..SIDE {
            let pull = tap.vectors.get(lane) - central.get(lane);
            let pull = if pull.length() < SAME_SURFACE {
                pull
            } else {
                Xy::default()
            };
            pulls.set(lane, pulls.get(lane) + pull);
        }
    }
    let mut vectors = Lanes::default();
    for lane in 0..SIDE {
        vectors.set(lane, central.get(lane) + pulls.get(lane).round_off(3));
    }
    vectors
}

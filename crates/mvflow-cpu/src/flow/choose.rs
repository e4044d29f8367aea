//! Each pixel of a cell picks the candidate that best matches the pixels around it that look like it.
//!
//! Every candidate is costed on a *tile*: the cell and four pixels on each side. A pixel then sums
//! 5x5 of those costs, two pixels apart.

use std::array;

use mvflow_core::Plane;
use mvflow_core::flow::tuning::{
    ALIKE, BIT_COST, CANDIDATES, CELL, GREY_SHIFT, LEAVING_COST, MAX_ROUND_TRIP_COST, NO_GREY,
    ROUND_TRIP_STEP,
};

use super::cell::{Cell, SIDE, cell_of, destination, vector_at};
use crate::motion::affine::Affine;
use crate::motion::census::Census;
use crate::motion::field::Field;
use crate::motion::xy::Xy;

/// A tile's side.
pub(super) const TILE: usize = 2 * SIDE;
/// Taps across the square that a pixel sums, and down it.
const TAPS: usize = 5;
/// Sums are made for the cell's rows at the tile's width, which keeps every loop on one run of
/// memory. The right half of each row is not used.
const SPAN: usize = SIDE * TILE;

/// A byte for each pixel of a tile, and a spare row for those unused sums to read.
const TILE_BYTES: usize = (TILE + 1) * TILE;

type Tile = [u8; TILE_BYTES];

/// What the cells of one direction are matched with.
pub(super) struct Chooser<'a> {
    pub grey: Plane<'a>,
    pub source: &'a Census,
    pub target: &'a Census,
    pub opposite: &'a Field<Affine>,
}

/// The picks of the cell at `place`. Ties go to the earlier candidate.
pub(super) fn choose(chooser: &Chooser, cell: &Cell, place: Xy) -> [u16; SIDE] {
    choose_by(chooser, cell, place, |model, corner| {
        chooser.runs(model, place, corner)
    })
}

/// The same, where `runs_of` matches a model on the tile at a corner.
#[inline(always)]
pub(super) fn choose_by(
    chooser: &Chooser,
    cell: &Cell,
    place: Xy,
    runs_of: impl Fn(&Affine, Xy) -> Runs,
) -> [u16; SIDE] {
    let corner = (place * CELL as i32).map(|at| at - CELL as i32 / 2);
    let alike = alike_taps(&chooser.greys(corner));
    // A total, which is at most 1,050, above the index of its candidate.
    let mut best = [u16::MAX; SPAN];
    for slot in 0..usize::from(cell.count) {
        let costs = runs_of(&cell.models[slot], corner).costs(cell.penalties[slot]);
        for (best, total) in best.iter_mut().zip(&totals(&costs, &alike)) {
            *best = (*best).min(total << CANDIDATES.ilog2() | slot as u16);
        }
    }
    array::from_fn(|row| {
        let pixels = best[row * TILE..][..SIDE].iter().rev();
        pixels.fold(0, |picks, best| picks << 2 | best & 3)
    })
}

impl Chooser<'_> {
    /// The shifted greys of the tile at `corner`.
    #[inline(always)]
    fn greys(&self, corner: Xy) -> Tile {
        let size = self.grey.size();
        let inside = |start: i32, side: u32| start.max(0)..(start + TILE as i32).min(side as i32);
        let columns = inside(corner.x, size.width);
        let mut tile = [NO_GREY as u8; TILE_BYTES];
        for y in inside(corner.y, size.height) {
            let row = &self.grey.row(y as u32)[columns.start as usize..columns.end as usize];
            let first = (y - corner.y) as usize * TILE + (columns.start - corner.x) as usize;
            if let Some(whole) = row.first_chunk::<TILE>() {
                tile[first..][..TILE].copy_from_slice(&whole.map(|grey| grey >> GREY_SHIFT));
                continue;
            }
            for (shifted, grey) in tile[first..].iter_mut().zip(row) {
                *shifted = grey >> GREY_SHIFT;
            }
        }
        tile
    }

    /// How `model` matches the tile. A run of eight moves as its middle pixel does.
    fn runs(&self, model: &Affine, place: Xy, corner: Xy) -> Runs {
        let mut runs = Runs::EMPTY;
        let each = runs.differences.iter_mut().zip(&mut runs.extras);
        for (run, (difference, extra)) in (0..2 * TILE as i32).zip(each) {
            let half = Xy::new(CELL as i32 / 2, 0);
            let start = corner + Xy::new(run & 1, 0) * CELL as i32 + Xy::new(0, run >> 1);
            let vector = vector_at(model, place, start + half);
            let there = destination(start + half, vector);
            if !self.target.contains(there) {
                *extra = [LEAVING_COST as u8; SIDE];
                continue;
            }
            let way_back = vector_at(&self.opposite.at(cell_of(there)), cell_of(there), there);
            let round_trip = (vector + way_back).length() / ROUND_TRIP_STEP;
            *extra = [round_trip.min(MAX_ROUND_TRIP_COST) as u8; SIDE];
            let ours = self.source.run(self.source.readable(start));
            *difference = (ours ^ self.target.run(there - half)).to_le_bytes();
        }
        runs
    }
}

/// How a model matches each run of a tile, of which a row has two.
pub(super) struct Runs {
    /// The bits in which each pixel's codes differ.
    pub differences: [[u8; SIDE]; 2 * TILE],
    /// What each pixel costs for its round trip, or for leaving the frame.
    pub extras: [[u8; SIDE]; 2 * TILE],
}

impl Runs {
    pub const EMPTY: Self = Self {
        differences: [[0; SIDE]; 2 * TILE],
        extras: [[0; SIDE]; 2 * TILE],
    };

    /// What the model costs each pixel.
    #[inline(always)]
    fn costs(&self, penalty: u8) -> Tile {
        let mut costs = [0; TILE_BYTES];
        let pixels = self
            .differences
            .as_flattened()
            .iter()
            .zip(self.extras.as_flattened());
        for (cost, (difference, extra)) in costs.iter_mut().zip(pixels) {
            let bits = (difference.count_ones() as u8).wrapping_mul(BIT_COST as u8);
            *cost = extra.wrapping_add(bits).wrapping_add(penalty);
        }
        costs
    }
}

/// What one tap of each of the cell's pixels lies on.
#[inline(always)]
fn tap(tile: &Tile, across: usize, down: usize) -> &[u8] {
    &tile[2 * (down * TILE + across)..][..SPAN]
}

/// For each tap of each pixel, all ones if its grey is like the pixel's.
#[inline(always)]
fn alike_taps(greys: &Tile) -> [[[u8; SPAN]; TAPS]; TAPS] {
    let mut alike = [[[0; SPAN]; TAPS]; TAPS];
    let own = tap(greys, TAPS / 2, TAPS / 2);
    for (down, row) in alike.iter_mut().enumerate() {
        for (across, masks) in row.iter_mut().enumerate() {
            for ((mask, own), &other) in masks.iter_mut().zip(own).zip(tap(greys, across, down)) {
                // Shifted greys are too small to wrap around to each other. `abs_diff` would be
                // widened to 32 bits, which takes six times as long.
                let above_least = own.wrapping_sub(other).wrapping_add(ALIKE as u8);
                *mask = if above_least <= 2 * ALIKE as u8 {
                    u8::MAX
                } else {
                    0
                };
            }
        }
    }
    alike
}

/// The sum of each pixel's alike taps. Wrapping only so that checked builds still vectorise.
#[inline(always)]
fn totals(costs: &Tile, alike: &[[[u8; SPAN]; TAPS]; TAPS]) -> [u16; SPAN] {
    let mut totals = [0u16; SPAN];
    for (down, row) in alike.iter().enumerate() {
        let mut sums = [0u8; SPAN];
        for (across, masks) in row.iter().enumerate() {
            for ((sum, mask), cost) in sums.iter_mut().zip(masks).zip(tap(costs, across, down)) {
                *sum = sum.wrapping_add(cost & mask);
            }
        }
        for (total, &sum) in totals.iter_mut().zip(&sums) {
            *total = total.wrapping_add(sum.into());
        }
    }
    totals
}

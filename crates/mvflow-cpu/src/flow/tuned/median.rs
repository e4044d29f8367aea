//! The weighted vector median of a cell's pixels.

use mvflow_core::Plane;
use mvflow_core::flow::tuning::{
    CANDIDATES, CELL, CONFIRMED_TAP_WEIGHT, MAX_TAP_DISTANCE, MEDIAN_STEP, SAME_SURFACE,
    TAP_GREY_STEP, TAP_WEIGHT,
};

use super::cell::{cells_of, vectors_at};
use crate::flow::cell::{SIDE, cell_of};
use crate::flow::median::TAPS;
use crate::flow::render::Sources;
use crate::motion::tuned::affines::Affines;
use crate::motion::tuned::batch::nearest_values;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::{Ints, LANES, Simd};

const STEP: i32 = MEDIAN_STEP as i32;

const _: () = assert!(MEDIAN_STEP <= CELL && 2 * CANDIDATES as usize == LANES);

/// What one tap says of each pixel, and how much that counts.
#[derive(Clone, Copy)]
struct Tap {
    vectors: Xys,
    weights: Ints,
}

/// Gives each row of the cell at `corner` its `vectors`.
#[inline(always)]
pub(super) fn median(simd: Simd, sources: &Sources, corner: Xy, vectors: &mut [Xys]) {
    let columns = [
        TapColumn::new(simd, sources, corner, -STEP),
        TapColumn::new(simd, sources, corner, 0),
        TapColumn::new(simd, sources, corner, STEP),
    ];
    let zero = simd.splat(0);
    let mut taps = [Tap {
        vectors: Xys::new(zero, zero),
        weights: zero,
    }; TAPS];
    for (y, vectors) in (corner.y..).zip(vectors) {
        let start = Xy::new(corner.x, y);
        let own_greys = greys_from(simd, sources.grey, start);
        for (down, taps) in [-STEP, 0, STEP]
            .into_iter()
            .zip(taps.as_chunks_mut::<3>().0)
        {
            for (tap, column) in taps.iter_mut().zip(&columns) {
                *tap = column.read(sources.grey, start, down, own_greys);
            }
        }
        *vectors = averaged(&taps, most_central(&taps));
    }
}

/// The taps of a cell that lie equally far to one side. Those of a row lie in two cells at most.
struct TapColumn<'a> {
    /// The column of the first lane's tap, which may be outside the frame.
    left: i32,
    /// The column of each lane's tap, from the left edge of the two cells.
    columns: Ints,
    /// The column of cells that it lies in.
    places: Ints,
    /// For the rows of cells above, at and below the cell.
    pairs: [CellPair<'a>; 3],
}

/// Two cells side by side.
struct CellPair<'a> {
    picks: [&'a [u16; SIDE]; 2],
    confirmed: [&'a [u8; SIDE]; 2],
    /// The left one's four models, then the right one's.
    models: Affines,
}

impl<'a> CellPair<'a> {
    #[inline(always)]
    fn new(simd: Simd, sources: &Sources<'a>, left: Xy) -> Self {
        let indices = [left, left + Xy::new(1, 0)].map(|place| place.index_in(sources.own.0.grid));
        let cells = indices.map(|index| &sources.own.0.values[index]);
        Self {
            picks: cells.map(|cell| &cell.picks),
            confirmed: indices.map(|index| &sources.confirmed.values[index]),
            models: Affines::gather(
                simd,
                #[inline(always)]
                |lane| &cells[lane / 4].models[lane % 4],
            ),
        }
    }
}

impl<'a> TapColumn<'a> {
    #[inline(always)]
    fn new(simd: Simd, sources: &Sources<'a>, corner: Xy, across: i32) -> Self {
        let (first, size) = (corner + Xy::new(across, 0), sources.grey.size());
        let (pickers, place) = (
            Xys::row_from(simd, first).within(size),
            cell_of(first.within(size)),
        );
        Self {
            left: first.x,
            columns: pickers.x - place.x * CELL as i32,
            places: cells_of(pickers).x,
            pairs: [
                CellPair::new(simd, sources, place - Xy::new(0, 1)),
                CellPair::new(simd, sources, place),
                CellPair::new(simd, sources, place + Xy::new(0, 1)),
            ],
        }
    }

    /// The tap that lies `down` from the row that begins at the pixel `start`.
    #[inline(always)]
    fn read(&self, grey: Plane, start: Xy, down: i32, own_greys: Ints) -> Tap {
        let simd = own_greys.simd();
        let picker = (start + Xy::new(0, down)).within(grey.size());
        let pair = &self.pairs[(cell_of(picker).y - cell_of(start).y + 1) as usize];
        let row = picker.y as usize % SIDE;

        let picks = i32::from(pair.picks[0][row]) | i32::from(pair.picks[1][row]) << (2 * CELL);
        let picks = simd.splat(picks) >> (self.columns * 2) & 3;
        let models = pair
            .models
            .permuted((self.columns >> CELL.ilog2()) * CANDIDATES + picks);
        let places = Xys::new(self.places, simd.splat(cell_of(picker).y));

        let confirmed =
            i32::from(pair.confirmed[0][row]) | i32::from(pair.confirmed[1][row]) << CELL;
        let is_confirmed = (simd.splat(confirmed) >> self.columns & 1).above(0);
        let full = is_confirmed.select(CONFIRMED_TAP_WEIGHT, TAP_WEIGHT);
        let contrast = (greys_from(simd, grey, Xy::new(self.left, picker.y)) - own_greys).abs();
        // This product divides any byte exactly.
        let halvings = (contrast * (1u32 << 16).div_ceil(TAP_GREY_STEP)) >> 16;
        Tap {
            vectors: vectors_at(&models, places, Xys::row_from(simd, start)),
            weights: full >> halvings.min(CONFIRMED_TAP_WEIGHT.ilog2() + 1),
        }
    }
}

/// The greys of the pixels nearest to those from `first` on.
#[inline(always)]
fn greys_from(simd: Simd, grey: Plane, first: Xy) -> Ints {
    let row = grey.row(first.within(grey.size()).y as u32);
    let greys: [u8; LANES] = nearest_values(row, first.x);
    simd.ints(greys.map(i32::from))
}

#[inline(always)]
fn most_central(taps: &[Tap; TAPS]) -> Xys {
    let simd = taps[0].weights.simd();
    let mut sums = [simd.splat(0); TAPS];
    let (mut least, mut central) = (simd.splat(i32::MAX), taps[0].vectors);
    for (index, one) in taps.iter().enumerate() {
        let mut own = sums[index];
        for other in index + 1..TAPS {
            let distance = (one.vectors - taps[other].vectors)
                .length()
                .min(MAX_TAP_DISTANCE);
            own = own + distance * taps[other].weights;
            sums[other] = sums[other] + distance * one.weights;
        }
        (central, least) = (
            central.replaced(own.below(least), one.vectors),
            least.min(own),
        );
    }
    central
}

#[inline(always)]
fn averaged(taps: &[Tap; TAPS], central: Xys) -> Xys {
    let mut pulls = Xys::splat(central.simd(), Xy::default());
    for tap in taps {
        let pull = tap.vectors - central;
        pulls = pulls.replaced(pull.length().below(SAME_SURFACE), pulls + pull);
    }
    central + pulls.round_off(3)
}

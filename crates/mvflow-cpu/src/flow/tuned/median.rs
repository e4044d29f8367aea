//! The weighted vector median of a cell's row.

use mvflow_core::Plane;
use mvflow_core::flow::tuning::{
    CELL, CONFIRMED_TAP_WEIGHT, MAX_TAP_DISTANCE, MEDIAN_STEP, SAME_SURFACE, TAP_GREY_STEP,
    TAP_WEIGHT,
};

use super::cell::{cells_of, vectors_at};
use crate::flow::cell::{SIDE, cell_of, index_of};
use crate::flow::median::TAPS;
use crate::flow::render::Sources;
use crate::motion::tuned::affines::Affines;
use crate::motion::tuned::batch::nearest_values;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::{Ints, LANES, Simd};

/// What one tap says of each pixel, and how much that counts.
#[derive(Clone, Copy)]
struct Tap {
    vectors: Xys,
    weights: Ints,
}

/// The vectors of the row that begins at the pixel `start`.
#[inline(always)]
pub(super) fn median(simd: Simd, sources: &Sources, start: Xy) -> Xys {
    let own_greys = greys_from(simd, sources.grey, start);
    let mut taps = [Tap {
        vectors: Xys::new(own_greys, own_greys),
        weights: own_greys,
    }; TAPS];
    for (index, tap) in (0..TAPS as i32).zip(&mut taps) {
        let offset = Xy::new(index % 3 - 1, index / 3 - 1) * MEDIAN_STEP as i32;
        *tap = read_tap(sources, start, offset, own_greys);
    }
    averaged(&taps, most_central(&taps))
}

/// A tap's eight pixels lie in one row of two cells at most.
#[inline(always)]
fn read_tap(sources: &Sources, start: Xy, offset: Xy, own_greys: Ints) -> Tap {
    let (simd, size) = (own_greys.simd(), sources.grey.size());
    let pickers = Xys::row_from(simd, start + offset).within(size);
    let (first, last) = (
        (start + offset).within(size),
        (start + offset + Xy::new(7, 0)).within(size),
    );
    let [left, right] =
        [first, last].map(|picker| index_of(cell_of(picker), sources.confirmed.grid));
    let (row, columns) = (
        first.y as usize % SIDE,
        pickers.x - cell_of(first).x * CELL as i32,
    );

    let cells = [&sources.own.0.values[left], &sources.own.0.values[right]];
    let picks = u32::from(cells[0].picks[row]) | u32::from(cells[1].picks[row]) << (2 * CELL);
    let picks = simd.splat(picks as i32) >> (columns * 2) & 3;
    let sides = columns >> CELL.ilog2();
    let models = Affines::gather(
        simd,
        #[inline(always)]
        |lane| &cells[sides.lane(lane) as usize & 1].models[picks.lane(lane) as usize & 3],
    );

    let confirmed = &sources.confirmed.values;
    let confirmed = i32::from(confirmed[left][row]) | i32::from(confirmed[right][row]) << CELL;
    let full = (simd.splat(confirmed) >> columns & 1)
        .above(0)
        .select(CONFIRMED_TAP_WEIGHT, TAP_WEIGHT);
    let contrast = (greys_from(simd, sources.grey, start + offset) - own_greys).abs();
    // This product divides any byte exactly.
    let halvings = (contrast * (1u32 << 16).div_ceil(TAP_GREY_STEP)) >> 16;
    Tap {
        vectors: vectors_at(&models, cells_of(pickers), Xys::row_from(simd, start)),
        weights: full >> halvings.min(CONFIRMED_TAP_WEIGHT.ilog2() + 1),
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
    let mut pulls = central * 0;
    for tap in taps {
        let pull = tap.vectors - central;
        pulls = pulls.replaced(pull.length().below(SAME_SURFACE), pulls + pull);
    }
    central + pulls.round_off(3)
}

//! The two full searches, with a byte lane for each of 32 vectors.

use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::{OUTSIDE_COST, SEED_LENGTH_COST};

use super::xys::Xys;
use crate::motion::affine::Gradient;
use crate::motion::census::Census;
use crate::motion::field::{Field, centre};
use crate::motion::repeats::CostRows;
use crate::motion::window::Window;
use crate::motion::xy::Xy;
use crate::simd::{Bytes, LANES, Simd};

/// The vectors in a strip.
const STRIP: usize = 32;

/// The words whose differing bits, up to 32 each, are summed in a byte.
const WORDS_PER_SUM: usize = 4;

/// Words of four codes of one frame, to be matched with the other at a strip of vectors.
struct Words<'a, const COUNT: usize> {
    target: &'a Census,
    /// The index of each word's first code in the `target`, before any vector moves it.
    starts: [u32; COUNT],
    /// Each code in every lane.
    codes: [[Bytes; 4]; COUNT],
}

impl<'a, const COUNT: usize> Words<'a, COUNT> {
    #[inline(always)]
    fn new(simd: Simd, [source, target]: [&'a Census; 2], places: &[Xy; COUNT]) -> Self {
        let mut codes = [[simd.bytes([0u8; STRIP]); 4]; COUNT];
        for (word, &place) in codes.iter_mut().zip(places) {
            for (lanes, code) in word.iter_mut().zip(source.codes::<4>(place)) {
                *lanes = simd.bytes([code; STRIP]);
            }
        }
        Self {
            target,
            starts: places.map(|place| target.index_of(place)),
            codes,
        }
    }

    /// The differing bits at the vectors from `first` on, in rows of `WIDTH`.
    #[inline(always)]
    fn costs<const WIDTH: usize>(&self, simd: Simd, first: Xy) -> [u16; STRIP] {
        let shift = first.y * self.target.stride() as i32 + first.x;
        let size = [WIDTH as u8 + 3, (STRIP / WIDTH) as u8];
        let mut costs = [0u16; STRIP];
        let starts = self.starts.as_chunks::<WORDS_PER_SUM>().0;
        for (starts, words) in starts.iter().zip(self.codes.as_chunks::<WORDS_PER_SUM>().0) {
            let mut bits = simd.bytes([0u8; STRIP]);
            for (start, word) in starts.iter().zip(words) {
                let area = self
                    .target
                    .area(simd, start.wrapping_add_signed(shift), size);
                for (column, ours) in (0..4).zip(word) {
                    bits = bits + ours.differing_bits(area.runs::<WIDTH>([column, 0], 1));
                }
            }
            for (cost, bits) in costs.iter_mut().zip(bits.to_array()) {
                *cost = cost.wrapping_add(bits.into());
            }
        }
        costs
    }
}

/// The costs of a tile in the search for repeats, whose `radius` is 8 or 16.
pub(in crate::motion) fn tile_costs<const COUNT: usize>(
    simd: Simd,
    codes: &[Census; 2],
    places: &[Xy; COUNT],
    radius: i32,
) -> CostRows {
    simd.run(
        #[inline(always)]
        || {
            let words = Words::new(simd, codes.each_ref(), places);
            let mut rows = CostRows::default();
            if radius == 16 {
                for (y, row) in (-16..16).zip(&mut rows) {
                    *row = words.costs::<32>(simd, Xy::new(-16, y));
                }
                return rows;
            }
            for (y, [upper, lower]) in (-8..8).step_by(2).zip(rows.as_chunks_mut().0) {
                let costs = words.costs::<16>(simd, Xy::new(-8, y));
                upper[..16].copy_from_slice(&costs[..16]);
                lower[..16].copy_from_slice(&costs[16..]);
            }
            rows
        },
    )
}

pub(in crate::motion) fn seed(
    simd: Simd,
    stage: &Stage,
    radius: u32,
    source: &Census,
    target: &Census,
) -> Field<Xy> {
    assert!(2 * radius < 1 << AXIS_BITS);
    Field::from_fn(stage, |cell| {
        simd.run(
            #[inline(always)]
            || cheapest(simd, [source, target], centre(stage, cell), radius as i32),
        )
    })
}

/// A vector's *rank* is its cost above its row and its column, each in this many bits, so the least
/// rank is the first of the cheapest.
const AXIS_BITS: u32 = 6;

#[inline(always)]
fn rank_of(window: &Window<8>, target: &Census, vector: Xy, radius: i32) -> i32 {
    let cost = SEED_LENGTH_COST * vector.length() + window.mismatch(target, vector);
    (cost as i32) << (2 * AXIS_BITS) | (vector.y + radius) << AXIS_BITS | (vector.x + radius)
}

#[inline(always)]
fn cheapest(simd: Simd, [source, target]: [&Census; 2], centre: Xy, radius: i32) -> Xy {
    let places: [Xy; 16] =
        std::array::from_fn(|word| centre + Xy::new(word as i32 % 2 * 4 - 4, word as i32 / 2 - 4));
    let words = Words::new(simd, [source, target], &places);
    let window = Window::<8>::new(source, centre, Gradient::ZERO);
    let mut least = rank_of(&window, target, Xy::default(), radius);
    // Near rows come first, since the cheapest so far rules out longer vectors by their length alone.
    for y in (0..=2 * radius).map(|turn| {
        if turn % 2 == 0 {
            turn / 2
        } else {
            -(turn + 1) / 2
        }
    }) {
        let reach = ((least >> (2 * AXIS_BITS)) / SEED_LENGTH_COST as i32 - y.abs()).min(radius);
        let mut ranks = simd.splat(least);
        for left in (-reach..=reach).step_by(STRIP) {
            // A radius of 16 leaves one vector over, and a strip for that adds half to the time.
            if left == reach {
                ranks = ranks.min(rank_of(&window, target, Xy::new(left, y), radius));
                break;
            }
            let is_row_inside = target.contains(centre + Xy::new(0, y));
            let bits = match is_row_inside {
                true => words.costs::<STRIP>(simd, Xy::new(left, y)),
                false => [0; STRIP],
            };
            for (x, bits) in (left..).step_by(LANES).zip(bits.as_chunks::<LANES>().0) {
                let vectors = Xys::row_from(simd, Xy::new(x, y));
                let inside = (vectors + centre).is_inside(target.size());
                let mismatch = inside.select(simd.ints(bits.map(i32::from)) * 4, OUTSIDE_COST);
                let cost = vectors.length() * SEED_LENGTH_COST + mismatch;
                let place = (vectors.y + radius) << AXIS_BITS | (vectors.x + radius);
                let rank = cost << (2 * AXIS_BITS) | place;
                ranks = vectors.x.above(radius).select(ranks, ranks.min(rank));
            }
        }
        least = ranks.to_array().into_iter().fold(least, i32::min);
    }
    Xy::new(least, least >> AXIS_BITS).map(|at| (at & ((1 << AXIS_BITS) - 1)) - radius)
}

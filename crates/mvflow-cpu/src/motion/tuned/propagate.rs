//! Propagation for a batch of cells.
//!
//! Whole-pixel vectors are at most 2^13 long, so a slope's continuation and its distance from any
//! vector fit [`ShortPairs`].

use bytemuck::cast;
use mvflow_core::motion::tuning::{MAX_ROUND_TRIP, OUTSIDE_COST, SAME_MATCH, VECTOR_BITS};

use super::batch::Batch;
use super::neighbours::{Cells, Neighbours, Pulls, REACH};
use super::windows::Windows;
use super::xys::Xys;
use crate::motion::field::{Field, View};
use crate::motion::propagate::Hints;
use crate::motion::repeats::Repeats;
use crate::motion::xy::{AROUND, Xy};
use crate::simd::{Ints, LANES, Mask, ShortPairs, Simd, set_bits};

/// A cell's own vector and its candidates, at most.
const VECTORS: usize = 20;

/// As many places as fill whole words with a bit for each lane.
const PLACES: usize = VECTORS.next_multiple_of(8);

/// A *rank* is a cost above this many bits of its vector's place in line, so the least rank is the
/// first of the cheapest.
const PLACE_BITS: u32 = 5;

pub(in crate::motion) fn propagate(simd: Simd, view: &View, hints: Hints) -> Field<Xy> {
    let stage = &view.field.stage;
    assert!(2 * hints.stride <= REACH as i32);
    let cells = Cells::new(simd, view);
    match stage.window() {
        8 => Field::from_batches(
            simd,
            stage,
            #[inline(always)]
            |batch| improve::<8, 2>(view, &cells, &hints, batch),
        ),
        _ => Field::from_batches(
            simd,
            stage,
            #[inline(always)]
            |batch| improve::<16, 8>(view, &cells, &hints, batch),
        ),
    }
}

#[inline(always)]
fn improve<const SIDE: usize, const PARTS: usize>(
    view: &View,
    cells: &Cells,
    hints: &Hints,
    batch: Batch,
) -> [Xy; LANES] {
    let (simd, stage) = (batch.simd, &view.field.stage);
    let ([own, way_back], centres) = (cells.read(batch, Xy::default()), batch.centres(stage));
    let models = view.models.models_for(stage, batch.cells());
    let mut neighbours = Neighbours::around(cells, stage, batch, models.gradient);
    let mut may_jump = simd.mask(true);
    if let Some((repeating, shortest)) = shortest_matches(view, hints.repeats, centres) {
        let is_other = (shortest - own).length().above(SAME_MATCH);
        neighbours.replace(repeating & is_other, shortest);
        may_jump = !repeating | is_other | simd.mask(stage.height > 0);
    }

    let mut candidates = Candidates::new(own, may_jump, stage.longest() as i16);
    for &vector in &neighbours.vectors {
        candidates.add(vector);
    }
    let is_lost = (own + way_back).length().above(MAX_ROUND_TRIP);
    let unsettled = is_lost | !neighbours.agree_with(own, stage.smoothness());
    if unsettled.any() {
        for &step in &AROUND {
            let [near, _] = cells.read(batch, step * hints.stride);
            let [far, _] = cells.read(batch, step * (2 * hints.stride));
            candidates.add(own.replaced(unsettled, near + near - far));
        }
    }
    candidates.add(ShortPairs::from_bits(simd.splat(0)) - way_back);
    candidates.add(models.vector.round_off(VECTOR_BITS).narrow());
    if let Some(predictors) = hints.predictors {
        let of_lane = |lane| predictors.at(view, batch.first + Xy::new(lane as i32, 0));
        candidates.add(simd.short_pairs(cast::<[Xy; LANES], _>(std::array::from_fn(of_lane))));
    }

    let search = Search::<SIDE, PARTS> {
        windows: &Windows::new([view.source, view.target], centres, models.gradient.slant()),
        pulls: Pulls::new(&neighbours),
        longest: stage.longest() as i16,
    };
    let (jump, cost) = search.cheapest(&candidates);
    Xys::widen(search.step(jump, cost)).to_array()
}

/// Which cells lie on repeating texture, if any do, and its shortest matches.
#[inline(always)]
fn shortest_matches(
    view: &View,
    repeats: Option<&Repeats>,
    centres: Xys,
) -> Option<(Mask, ShortPairs)> {
    let (simd, repeats) = (centres.simd(), repeats?);
    let (mut found, mut vectors) = ([0; LANES], [Xy::default(); LANES]);
    for lane in 0..LANES {
        if let Some(shortest) = repeats.shortest_near(&view.field.stage, centres.lane(lane)) {
            (found[lane], vectors[lane]) = (1, view.oriented(shortest));
        }
    }
    let repeating = simd.ints(found).above(0);
    (repeating.any()).then_some((repeating, simd.short_pairs(cast(vectors))))
}

/// The cells' own vectors, then those that they may jump to. A lane that has nothing to try in a
/// place holds its own vector there, and no place is like that in every lane.
struct Candidates {
    vectors: [ShortPairs; VECTORS],
    count: usize,
    may_jump: Mask,
    longest: i16,
}

impl Candidates {
    #[inline(always)]
    fn new(own: ShortPairs, may_jump: Mask, longest: i16) -> Self {
        Self {
            vectors: [own; VECTORS],
            count: 1,
            may_jump,
            longest,
        }
    }

    #[inline(always)]
    fn add(&mut self, vectors: ShortPairs) {
        let own = self.vectors[0];
        let is_far = self.may_jump & !(vectors - own).limited(1).equals(vectors - own);
        self.vectors[self.count] = own.replaced(is_far, vectors.limited(self.longest));
        self.count += usize::from(is_far.any());
    }

    /// The lanes in which no earlier place has the same vector.
    #[inline(always)]
    fn is_new(&self, place: usize) -> Mask {
        let mut is_known = self.vectors[place].equals(self.vectors[0]);
        for &earlier in &self.vectors[1..place] {
            is_known = is_known | self.vectors[place].equals(earlier);
        }
        !is_known
    }
}

struct Search<'a, const SIDE: usize, const PARTS: usize> {
    windows: &'a Windows<'a, SIDE, PARTS>,
    pulls: Pulls,
    longest: i16,
}

impl<const SIDE: usize, const PARTS: usize> Search<'_, SIDE, PARTS> {
    /// The cheapest candidates, and their costs. The windows that need matching are first listed for
    /// the whole batch, so that one loop without branches matches them.
    #[inline(always)]
    fn cheapest(&self, candidates: &Candidates) -> (ShortPairs, Ints) {
        let own = candidates.vectors[0];
        let own_cost = self.pulls.on(own) + self.windows.mismatches(Xys::widen(own));
        let (simd, mut least) = (own_cost.simd(), own_cost << PLACE_BITS);
        // Each lane of each place has a bit in `wanted`, and a slot: first for its corner, and then,
        // if it is wanted, for its mismatch.
        let mut wanted = [0u8; PLACES];
        let (mut slots, mut pull_ranks) = ([[0; LANES]; PLACES], [least; VECTORS]);
        for place in 1..candidates.count {
            let vectors = candidates.vectors[place];
            let pull = self.pulls.on(vectors);
            let (corners, inside) = self.windows.moved(Xys::widen(vectors));
            let may_win = candidates.is_new(place) & pull.below(own_cost);
            slots[place] = (may_win & inside).select(corners, OUTSIDE_COST).to_array();
            // What cannot win is priced above the cell's own vector.
            pull_ranks[place] = may_win.select(pull, own_cost) << PLACE_BITS | place as u32;
            wanted[place] = (may_win & inside).bits();
        }
        let words = slots.as_flattened_mut().as_chunks_mut::<64>().0;
        for (slots, &bits) in words.iter_mut().zip(wanted.as_chunks().0) {
            for bit in set_bits(u64::from_le_bytes(bits)) {
                slots[bit] = self.windows.mismatch(bit % LANES, slots[bit] as u32);
            }
        }
        for place in 1..candidates.count {
            least = least.min(pull_ranks[place] + (simd.ints(slots[place]) << PLACE_BITS));
        }
        let (mut best, places) = (own, least & ((1 << PLACE_BITS) - 1));
        for place in 1..candidates.count {
            best = best.replaced(places.equals(place as u32), candidates.vectors[place]);
        }
        (best, least >> PLACE_BITS)
    }

    /// The cheapest of `jump`, which costs `least`, and the vectors next to it.
    #[inline(always)]
    fn step(&self, jump: ShortPairs, mut least: Ints) -> ShortPairs {
        let mismatches = self.windows.mismatches_around(Xys::widen(jump));
        let mut best = jump;
        for (&step, &mismatch) in AROUND.iter().zip(&mismatches) {
            let vectors = jump + Xys::splat(least.simd(), step).narrow();
            let cost = self.pulls.on(vectors) + mismatch;
            // A step that the limit would shorten lands on a vector that was tried before it.
            let wins = cost.below(least) & vectors.limited(self.longest).equals(vectors);
            (best, least) = (best.replaced(wins, vectors), wins.select(cost, least));
        }
        best
    }
}

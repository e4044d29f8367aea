//! One pass of the diamond search for a batch of blocks.

use mvflow_core::search::VectorCost;
use mvflow_core::search::pattern::{
    CHEAPEST_SEED, FIRST_PIXEL_ROUND, FIRST_RING_ROUND, GIVEN_SEED, RING, ROUND_COUNT, ROUNDS,
    SEEDS, STILL_SEED,
};

use super::batch::{Batch, Bounds, by_place, gather, lane_of, map_batches};
use super::ring;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::search::matcher::UNTRIED;
use crate::search::{Match, Matches, Pair, Predictors, Scene, for_side, pair};
use crate::simd::{Ints, LANES, Mask, Simd};

pub(in crate::search) fn search(
    simd: Simd,
    scene: &Scene,
    parents: &Matches,
    poor_total: u32,
    predictors: Option<Predictors>,
) -> Matches {
    let search_all = for_side!(search_all, scene.blocks.layer.side);
    scene.matches(search_all(simd, scene, parents, poor_total, predictors))
}

fn search_all<const N: usize>(
    simd: Simd,
    scene: &Scene,
    parents: &Matches,
    poor_total: u32,
    predictors: Option<Predictors>,
) -> Vec<Match> {
    map_batches(
        simd,
        scene,
        #[inline(always)]
        |batch| search_batch::<N>(batch, parents, poor_total, predictors),
    )
}

#[inline(always)]
fn search_batch<const N: usize>(
    batch: &Batch<N>,
    parents: &Matches,
    poor_total: u32,
    given: Option<Predictors>,
) -> [Match; LANES] {
    let simd = batch.simd();
    let (mut offsets, predictors) = seeds(batch, parents, given);
    let (touching, allowed) = (batch.touching(), batch.allowed());
    let mut search = Search {
        batch,
        bounds: Bounds {
            low: allowed.clamp(touching.low),
            high: allowed.clamp(touching.high),
        },
        predictors,
        best: offsets[0],
        least: simd.splat(UNTRIED as i32),
    };
    for round in 0..FIRST_RING_ROUND {
        let poor = !search.least.below(poor_total.min(UNTRIED + 1));
        let lanes = poor | simd.mask(round == 0);
        if !lanes.any() {
            break;
        }
        for (offset, step) in offsets.iter_mut().zip(ROUNDS[round as usize]) {
            *offset = match round {
                0 => batch.offsets_of(*offset),
                1..FIRST_PIXEL_ROUND => batch.offsets_of(inherited(batch, parents, step)),
                _ => search.best + Xy::new(step[0], step[1]),
            };
        }
        search.try_each(&mut offsets, lanes);
    }
    let mut moving = simd.mask(true);
    for _ in FIRST_RING_ROUND..ROUND_COUNT {
        let before = search.least;
        search.try_ring(moving);
        moving = search.least.below(before);
        if !moving.any() {
            break;
        }
    }

    let (vectors, mut found) = (batch.vectors_of(search.best), [Match::default(); LANES]);
    for (lane, found) in found.iter_mut().enumerate() {
        (found.vector, found.predictor) = (lane_of(&vectors, lane), lane_of(&predictors, lane));
    }
    found
}

/// The vectors of the first round, and the predictors.
#[inline(always)]
fn seeds<const N: usize>(
    batch: &Batch<N>,
    parents: &Matches,
    given: Option<Predictors>,
) -> ([Xys; 8], Xys) {
    let (simd, layer) = (batch.simd(), &batch.scene.blocks.layer);
    let mut seeds = [Xys::splat(simd, Xy::default()); 8];
    for (place, (seed, step)) in (0..).zip(seeds.iter_mut().zip(SEEDS)) {
        if place != CHEAPEST_SEED && place != STILL_SEED {
            *seed = inherited(batch, parents, step);
        }
    }
    let [a, b, c] = [seeds[3], seeds[4], seeds[5]];
    let mut predictors = a.min(b).max(a.max(b).min(c));
    if let Some(given) = given {
        let vectors = gather(simd, |lane| given.at(layer, lane_of(&batch.blocks, lane)));
        seeds[GIVEN_SEED as usize] = vectors;
        predictors = predictors.replaced(simd.mask(given.set_costs), vectors);
    }
    predictors = batch.as_vectors(batch.touching()).clamp(predictors);
    seeds[CHEAPEST_SEED as usize] = match layer.cost {
        VectorCost::Table(table) => Xys::splat(simd, bytemuck::cast(pair(table.centre))),
        _ => predictors,
    };
    (seeds, predictors)
}

/// The vectors of the pass before, one `step` of a pattern from each block's parent.
#[inline(always)]
fn inherited<const N: usize>(batch: &Batch<N>, parents: &Matches, step: Pair) -> Xys {
    let (blocks, span) = (batch.blocks, batch.scene.blocks.layer.span());
    let towards = Xys::new(
        ((blocks.x & 1) * 2 - 1) * step[0],
        ((blocks.y & 1) * 2 - 1) * step[1],
    );
    let cells = (blocks << span.ilog2() >> parents.span.ilog2()) + towards;
    let indices = cells.index_in(parents.grid);
    gather(
        batch.simd(),
        #[inline(always)]
        |lane| parents.cells[indices.indices()[lane] as usize].vector,
    )
}

struct Search<'a, const N: usize> {
    batch: &'a Batch<'a, N>,
    bounds: Bounds,
    predictors: Xys,
    /// The best offsets so far, and their totals.
    best: Xys,
    least: Ints,
}

impl<const N: usize> Search<'_, N> {
    /// One round, for the blocks in `lanes`. An offset that comes again cannot win, and most seeds do.
    #[inline(always)]
    fn try_each(&mut self, offsets: &mut [Xys; 8], lanes: Mask) {
        let Batch { scene, origins, .. } = *self.batch;
        let (mut corners, mut wanted, mut packed) = (*offsets, [0; 8], [self.best.narrow(); 8]);
        for place in 0..8 {
            offsets[place] = self.bounds.clamp(offsets[place]);
            (corners[place], packed[place]) = (origins + offsets[place], offsets[place].narrow());
            let mut is_new = lanes;
            for earlier in 0..place {
                is_new = is_new & !packed[place].equals(packed[earlier]);
            }
            wanted[place] = is_new.bits();
        }
        let (simd, sources) = (self.batch.simd(), self.batch.sources);
        let sads = simd.listed_sads(sources, &scene.reference, &corners, wanted);
        for place in 0..8 {
            if wanted[place] != 0 {
                self.consider(offsets[place], sads[place]);
            }
        }
    }

    #[inline(always)]
    fn try_ring(&mut self, lanes: Mask) {
        let (batch, centres, step) = (self.batch, self.best, Xy::new(1, 1));
        let is_whole = self.bounds.contain(centres - step) & self.bounds.contain(centres + step);
        let mut offsets = [centres; 8];
        for (offset, [x, y]) in offsets.iter_mut().zip(RING) {
            *offset = centres + Xy::new(x, y);
        }
        if !ring::suits(N) || (lanes & !is_whole).any() {
            return self.try_each(&mut offsets, lanes);
        }
        let (corners, mut sads) = (batch.origins + centres, [[UNTRIED; 8]; LANES]);
        for lane in lanes.lanes() {
            sads[lane] = ring::whole_steps(batch, lane, lane_of(&corners, lane));
        }
        for (offsets, sads) in offsets.into_iter().zip(by_place(batch.simd(), &sads)) {
            self.consider(offsets, sads);
        }
    }

    #[inline(always)]
    fn consider(&mut self, offsets: Xys, sads: Ints) {
        let vectors = self.batch.vectors_of(offsets);
        let totals = sads + self.batch.costs(vectors, self.predictors);
        self.best = self.best.replaced(totals.below(self.least), offsets);
        self.least = self.least.min(totals);
    }
}

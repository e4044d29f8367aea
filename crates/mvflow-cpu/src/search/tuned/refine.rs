//! Refinement for a batch of whole blocks.

use mvflow_core::search::Subpel;
use mvflow_core::search::pattern::RING;

use super::batch::{Batch, by_place, gather, lane_of, map_batches};
use super::ring;
use crate::motion::xy::Xy;
use crate::search::refine::Refined;
use crate::search::{Matches, Pair, Scene, add, for_side};
use crate::simd::{LANES, Simd};

pub(in crate::search) fn refine(
    simd: Simd,
    scene: &Scene,
    matches: &Matches,
    subpel: Subpel,
) -> Vec<Refined> {
    for_side!(refine_all, scene.blocks.layer.side)(simd, scene, matches, subpel)
}

fn refine_all<const N: usize>(
    simd: Simd,
    scene: &Scene,
    matches: &Matches,
    subpel: Subpel,
) -> Vec<Refined> {
    map_batches(
        simd,
        scene,
        #[inline(always)]
        |batch| refine_batch::<N>(batch, matches, subpel),
    )
}

#[inline(always)]
fn refine_batch<const N: usize>(
    batch: &Batch<N>,
    matches: &Matches,
    subpel: Subpel,
) -> [Refined; LANES] {
    let (simd, level) = (batch.simd(), batch.scene.blocks.layer.level);
    let indices = batch.blocks.index_in(matches.grid);
    let start = |lane: usize| &matches.cells[indices.indices()[lane] as usize];
    let mut best = gather(simd, |lane| start(lane).vector);
    let predictors = gather(simd, |lane| start(lane).predictor);
    let allowed = batch.as_vectors(batch.allowed());

    let (places, mut sads) = ((batch.origins << 2) + (best >> level), [0; LANES]);
    for (lane, sad) in sads.iter_mut().enumerate() {
        let (source, place) = (&batch.sources[lane], lane_of(&places, lane));
        *sad = simd.sad(source, &batch.scene.reference, place) as i32;
    }
    let mut distortions = simd.ints(sads);
    let mut least = distortions + batch.costs(best, predictors);
    for spacing in [2, 1] {
        if spacing < subpel.step() as i32 {
            break;
        }
        let (centres, mut sads) = (best, [[0; 8]; LANES]);
        let places = (batch.origins << 2) + (centres >> level);
        for (lane, sads) in sads.iter_mut().enumerate() {
            *sads = ring_sads(batch, lane, lane_of(&places, lane), spacing);
        }
        for ([x, y], sads) in RING.into_iter().zip(by_place(simd, &sads)) {
            let vectors = centres + Xy::new(x, y) * (spacing << level);
            let totals = sads + batch.costs(vectors, predictors);
            let wins = totals.below(least) & allowed.contain(vectors);
            best = best.replaced(wins, vectors);
            (distortions, least) = (wins.select(sads, distortions), wins.select(totals, least));
        }
    }

    let mut refined = [Refined::default(); LANES];
    for (lane, refined) in refined.iter_mut().enumerate() {
        *refined = Refined {
            vector: lane_of(&best, lane),
            distortion: distortions.indices()[lane],
            total: least.indices()[lane],
        };
    }
    refined
}

/// One lane's SADs on a ring `spacing` around `place`. Both are in quarter pixels of the level, and a
/// ring of half pixels is around a whole one.
#[inline(always)]
fn ring_sads<const N: usize>(batch: &Batch<N>, lane: usize, place: Pair, spacing: i32) -> [u32; 8] {
    let (simd, source, reference) = (batch.simd(), &batch.sources[lane], &batch.scene.reference);
    if ring::suits(N) && spacing == 2 {
        return ring::half_steps(batch, lane, [place[0] >> 2, place[1] >> 2]);
    }
    if let Ok(source) = bytemuck::try_cast_ref(source)
        && let Some(sads) = simd.ring_sads(source, reference, place, spacing)
    {
        return sads;
    }
    let mut sads = [0; 8];
    for (sad, [x, y]) in sads.iter_mut().zip(RING) {
        *sad = simd.sad(source, reference, add(place, [x * spacing, y * spacing]));
    }
    sads
}

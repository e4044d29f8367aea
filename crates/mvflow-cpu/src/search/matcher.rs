//! One block of the source, ready to be compared with many places in the reference.

use mvflow_core::search::Metric;

use super::lanes::{LANES, Lanes, lanes_of};
use super::metric::distortion;
use super::patch::{Padded, Patch};
use super::simd::STRIP;
use super::{Pair, Scene, add};
use crate::simd::Simd;

/// More than any distortion and cost together.
pub(super) const UNTRIED: u32 = 1 << 28;

pub(super) struct Matcher<'a, const W: usize, const H: usize> {
    source: &'a Patch<W, H>,
    reference: &'a Padded,
    origin: Pair,
    metric: Metric,
    /// Present if there is tuned code for the metric.
    simd: Option<Simd>,
}

impl<'a, const W: usize, const H: usize> Matcher<'a, W, H> {
    /// `source` holds the block's pixels.
    #[inline(always)]
    pub(super) fn new(scene: &'a Scene<'_>, source: &'a Patch<W, H>, origin: Pair) -> Self {
        Self {
            source,
            reference: &scene.reference,
            origin,
            metric: scene.blocks.layer.metric,
            simd: scene.simd(),
        }
    }

    /// The distortions at those of `vectors` that are in `mask`, and [`UNTRIED`] for the others. The
    /// vectors are in quarter pixels of the scene's level.
    #[inline(always)]
    pub(super) fn at(&self, vectors: Lanes, mask: u32) -> [u32; LANES] {
        let mut found = [UNTRIED; LANES];
        for lane in lanes_of(mask) {
            found[lane] = self.at_one(vectors.get(lane));
        }
        found
    }

    /// The distortion at one vector.
    #[inline(always)]
    pub(super) fn at_one(&self, vector: Pair) -> u32 {
        let place = add([4 * self.origin[0], 4 * self.origin[1]], vector);
        match self.simd {
            Some(simd) => simd.sad(self.source, self.reference, place),
            None => plain_distortion(self, vector),
        }
    }
}

/// The least sum of a distortion and its cost, and the first lane that has it.
#[inline(always)]
pub(super) fn cheapest(distortions: [u32; LANES], costs: [u32; LANES]) -> (u32, usize) {
    let mut least = u32::MAX;
    for lane in 0..LANES {
        least = least.min(distortions[lane].wrapping_add(costs[lane]) << 3 | lane as u32);
    }
    (least >> 3, least as usize % LANES)
}

impl<const N: usize> Matcher<'_, N, N> {
    /// The distortions at `offset` and the next ones across, where that is quicker than one by one.
    #[inline(always)]
    pub(super) fn across(&self, offset: Pair) -> Option<[u16; STRIP]> {
        let simd = self.simd.filter(|_| N <= 16)?;
        Some(simd.sads_across(self.source, self.reference, add(self.origin, offset)))
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn plain_distortion<const W: usize, const H: usize>(
    block: &Matcher<'_, W, H>,
    vector: Pair,
) -> u32 {
    let patch = block.reference.sample(block.origin, vector);
    distortion(block.metric, block.source, &patch)
}

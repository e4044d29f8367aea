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
        let metric = scene.blocks.layer.metric;
        Self {
            source,
            reference: &scene.reference,
            origin,
            metric,
            simd: Simd::detect().filter(|_| metric == Metric::Sad),
        }
    }

    /// The distortions at those of `vectors` that are in `mask`, and [`UNTRIED`] for the others. The
    /// vectors are in quarter pixels of the scene's level.
    #[inline(always)]
    pub(super) fn at(&self, vectors: Lanes, mask: u32) -> [u32; LANES] {
        let (mut found, asked) = ([UNTRIED; LANES], (vectors, mask));
        match self.simd {
            Some(simd) => simd.sads(self.source, self.reference, self.origin, asked, &mut found),
            None => lanes_of(mask)
                .for_each(|lane| found[lane] = plain_distortion(self, vectors.get(lane))),
        }
        found
    }

    /// The distortions at all of `offsets`, in whole pixels, where that is quicker than choosing some:
    /// for 8x8 blocks, by a fifth of a diamond pass.
    #[inline(always)]
    pub(super) fn at_all(&self, offsets: Lanes) -> Option<[u32; LANES]> {
        let simd = self.simd.filter(|_| W * H <= 64)?;
        Some(simd.all_sads(self.source, self.reference, self.origin, offsets))
    }

    /// The distortions on a ring `spacing` quarter pixels around `vector`, where that is quicker than one
    /// by one.
    #[inline(always)]
    pub(super) fn around(&self, vector: Pair, spacing: i32) -> Option<[u32; LANES]> {
        let source = bytemuck::try_cast_ref(self.source)
            .ok()
            .filter(|_| W == H)?;
        let centre = add([4 * self.origin[0], 4 * self.origin[1]], vector);
        self.simd?
            .ring_sads(source, self.reference, centre, spacing)
    }

    /// The distortion at one vector.
    #[inline(always)]
    pub(super) fn at_one(&self, vector: Pair) -> u32 {
        self.at(Lanes::new(&[vector; LANES]), 1)[0]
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

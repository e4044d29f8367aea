//! What a lookahead finds for one frame.

use super::IntraMode;
use crate::Size;
use crate::search::{BlockField, BlockSize};

/// How a block is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Prediction {
    /// From its own frame.
    Intra(IntraMode),
    /// From the reference at this distance.
    Inter(i32),
    /// From the mean of the references at these distances.
    Bi([i32; 2]),
}

/// The search for a frame's blocks in one reference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReferenceCosts {
    /// How many frames later the reference is: -1 for the frame before.
    pub distance: i32,
    /// Each block's vector in full-size quarter pixels, its SATD, its cost, and its predictor: the
    /// median of the vectors to its left, above it, and above and to the right.
    pub field: BlockField,
}

impl ReferenceCosts {
    /// Each block's SATD, plus lambda for each bit of its vector's difference from its predictor.
    pub fn costs(&self) -> &[u32] {
        self.field.costs().unwrap_or(self.field.distortions())
    }

    /// For back ends.
    #[doc(hidden)]
    pub fn new(distance: i32, field: BlockField) -> Self {
        Self { distance, field }
    }
}

/// The costs of predicting a frame's blocks from two references at once.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairCosts {
    /// The two references, in the order of the settings.
    pub distances: [i32; 2],
    /// Each block's SATD against the rounded mean of its two predictions, plus both vectors' costs.
    pub costs: Vec<u32>,
}

impl PairCosts {
    /// For back ends.
    #[doc(hidden)]
    pub fn new(distances: [i32; 2], costs: Vec<u32>) -> Self {
        Self { distances, costs }
    }
}

/// What each block of a frame would cost to code, in units of SATD on the scaled 8-bit frame.
///
/// Lists have one entry for each block of the [`grid`](Self::grid), row after row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameCosts {
    /// The frame's number, from 0.
    pub frame: u64,
    /// The size of a block in full-size pixels.
    pub block: BlockSize,
    /// Columns and rows of blocks, rounded up to cover the frame.
    pub grid: Size,
    /// Each block's cost in its best intra mode.
    pub intra: Vec<u32>,
    /// That mode.
    pub intra_modes: Vec<IntraMode>,
    /// The settings' references in their order, less those before the first frame or after the last.
    pub references: Vec<ReferenceCosts>,
    /// Every two of those references.
    pub pairs: Vec<PairCosts>,
    /// Each block's cheapest prediction. Ties go to intra, then to the first reference, then to the
    /// first pair.
    pub best: Vec<Prediction>,
    /// What that costs.
    pub best_costs: Vec<u32>,
}

impl FrameCosts {
    /// The reference at `distance`, if it was asked for and the video has that frame.
    pub fn reference(&self, distance: i32) -> Option<&ReferenceCosts> {
        (self.references.iter()).find(|reference| reference.distance == distance)
    }

    /// The bi-predicted costs from two references, in either order.
    pub fn pair(&self, first: i32, second: i32) -> Option<&PairCosts> {
        let orders = [[first, second], [second, first]];
        (self.pairs.iter()).find(|pair| orders.contains(&pair.distances))
    }

    /// The frame's cost as an I frame.
    pub fn intra_total(&self) -> u64 {
        sum(&self.intra)
    }

    /// The frame's cost with every block's [`best`](Self::best) prediction.
    pub fn best_total(&self) -> u64 {
        sum(&self.best_costs)
    }

    /// The frame's cost if each block takes the cheapest of intra, the references at `distances`,
    /// and their pairs: `[-1]` is a P frame, and `[-1, 1]` a B frame between its neighbours.
    ///
    /// It is `None` if one of them is not among the [`references`](Self::references).
    pub fn total(&self, distances: &[i32]) -> Option<u64> {
        let mut least = self.intra.clone();
        let mut allow = |costs: &[u32]| {
            for (least, &cost) in least.iter_mut().zip(costs) {
                *least = cost.min(*least);
            }
        };
        for &distance in distances {
            allow(self.reference(distance)?.costs());
        }
        for pair in &self.pairs {
            if pair.distances.iter().all(|one| distances.contains(one)) {
                allow(&pair.costs);
            }
        }
        Some(sum(&least))
    }

    /// For back ends: a frame without references, whose best predictions are yet to be filled in.
    #[doc(hidden)]
    pub fn new(
        frame: u64,
        size: Size,
        block: BlockSize,
        intra: Vec<u32>,
        intra_modes: Vec<IntraMode>,
    ) -> Self {
        Self {
            frame,
            block,
            grid: size.cells(block.side()),
            intra,
            intra_modes,
            references: Vec::new(),
            pairs: Vec::new(),
            best: Vec::new(),
            best_costs: Vec::new(),
        }
    }
}

fn sum(costs: &[u32]) -> u64 {
    costs.iter().copied().map(u64::from).sum()
}

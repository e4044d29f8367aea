//! The passes that a search is made of. The twins and the GPU follow the same list.

use super::{
    BlockSize, Metric, Partitions, SearchMethod, SearchSettings, SearchWindow, Subpel, VectorCost,
};
use crate::Size;
use crate::limits::MAX_SIDE;

/// The coarsest level is the first whose longer side is at most this. Raising it saves a pass on
/// some sizes, and shortens the reach.
const COARSEST_SIDE: u32 = 256;
/// What is tried in full on the coarsest level: 128 pixels each way at 1080p. Its time grows with
/// its area, and 32 by 30 offsets are what one workgroup takes at once.
const COARSEST_WINDOW: SearchWindow = SearchWindow::new(-16..=15, -15..=14);
/// Keeps flat and repeating areas coherent on the way down. Raising it loses small objects.
const COARSE_COST: VectorCost = VectorCost::Lambda(2);
/// A match is poor if its total is at least this much a pixel. Lowering it to 2 gains 0.01 dB, and
/// sends twice as many blocks through the wider rounds.
const POOR_MATCH: u32 = 3;

/// What partition search tries around the vector of each 8x8 quadrant, after a diamond search.
pub const QUADRANT_WINDOW: SearchWindow = SearchWindow::new(-3..=3, -3..=3);
/// The longest predictor in pixels, which leaves room in an `i16` for a window and refinement.
pub const MAX_PREDICTOR: i32 = 8000;

/// The blocks that one pass works on, and how it judges their vectors.
///
/// Vectors are in full-size quarter pixels on every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// The pyramid level.
    pub level: u32,
    /// The side of a block on that level: a power of two from 4 to 64.
    pub side: u32,
    /// How distortion is measured.
    pub metric: Metric,
    /// What a vector costs.
    pub cost: VectorCost,
    /// How many full-size pixels a block may leave the frame by, if that is limited.
    pub max_overhang: Option<u32>,
}

impl Layer {
    /// The layer of the result's cells.
    pub fn of_result(settings: &SearchSettings) -> Self {
        let level = u32::from(settings.half_size);
        Self {
            level,
            side: settings.cell().side() >> level,
            metric: settings.metric,
            cost: settings.cost,
            max_overhang: settings.max_overhang,
        }
    }

    /// The side of a block in full-size pixels.
    #[inline]
    pub fn span(&self) -> u32 {
        self.side << self.level
    }

    /// Columns and rows of blocks.
    pub fn grid(&self, frame: Size) -> Size {
        frame.cells(self.span())
    }

    /// How many pixels of this level a block may leave the frame by. Without a limit, it is more
    /// than any vector reaches.
    #[inline]
    pub fn overhang(&self) -> u32 {
        self.max_overhang.unwrap_or(u32::MAX).min(2 * MAX_SIDE) >> self.level
    }

    fn coarse(level: u32, side: u32) -> Self {
        Self {
            level,
            side,
            metric: Metric::Sad,
            cost: COARSE_COST,
            max_overhang: None,
        }
    }
}

/// The kernel of one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Tries a whole window around each block's predictor.
    Exhaustive(SearchWindow),
    /// Starts from the vectors of the pass before, and goes through the [rounds](super::pattern).
    Diamond {
        /// The total from which a match counts as poor.
        poor_total: u32,
    },
    /// Splits macroblocks. With no window it searches around the vectors of the pass before.
    Partition(Partitions, Option<SearchWindow>),
}

/// One whole-pixel search of every block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    /// What it does.
    pub kernel: Kernel,
    /// What it does it to.
    pub layer: Layer,
    /// Whether it sees the caller's predictors, or the vectors of the pair before.
    pub takes_predictors: bool,
}

/// The step after the passes, which refines their vectors and measures the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finish {
    /// The result's cells.
    pub layer: Layer,
    /// How finely it refines. At whole pixels it measures the vectors as they are.
    pub subpel: Subpel,
    /// Whether the result has total costs and predictors.
    pub report_costs: bool,
}

impl Finish {
    /// The end of a search with `settings`.
    pub fn of(settings: &SearchSettings) -> Self {
        Self {
            layer: Layer::of_result(settings),
            subpel: settings.subpel,
            report_costs: settings.report_costs,
        }
    }

    /// Finds the costs of vectors, and leaves them as they are.
    pub fn measuring(settings: &SearchSettings) -> Self {
        Self {
            subpel: Subpel::Integer,
            report_costs: true,
            ..Self::of(settings)
        }
    }
}

/// The whole-pixel passes of a search, in order. The motion method has its own, and none here.
pub fn passes(frame: Size, settings: &SearchSettings) -> Vec<Pass> {
    let result = Layer::of_result(settings);
    let with_block = |block: BlockSize| Layer {
        side: block.side(),
        ..result
    };
    let predicted = |kernel, layer| Pass {
        kernel,
        layer,
        takes_predictors: true,
    };
    let partition = |partitions, window| {
        predicted(
            Kernel::Partition(partitions, window),
            with_block(BlockSize::B16),
        )
    };
    match (settings.method, settings.partitions) {
        (SearchMethod::Motion, _) => Vec::new(),
        (SearchMethod::Exhaustive(window), None) => {
            vec![predicted(Kernel::Exhaustive(window), result)]
        }
        (SearchMethod::Exhaustive(window), Some(shapes)) => vec![partition(shapes, Some(window))],
        (SearchMethod::Diamond, None) => hierarchy(frame, result),
        (SearchMethod::Diamond, Some(shapes)) => {
            let mut passes = hierarchy(frame, with_block(BlockSize::B8));
            passes.push(Pass {
                takes_predictors: false,
                ..partition(shapes, None)
            });
            passes
        }
    }
}

/// The passes of a diamond search that ends on the layer `last`.
pub fn hierarchy(frame: Size, last: Layer) -> Vec<Pass> {
    let longer = frame.width.max(frame.height);
    let coarsest = longer.div_ceil(COARSEST_SIDE).next_power_of_two().ilog2();
    let coarsest = coarsest.max(last.level).max(1);
    // No block is smaller than those that start from its vector.
    let coarse = |level, least: u32| Layer::coarse(level, least.max(last.span() >> level));
    let pass = |kernel, layer| Pass {
        kernel,
        layer,
        takes_predictors: false,
    };
    let diamond = |layer: Layer| {
        let poor_total = POOR_MATCH * layer.side.pow(2);
        pass(Kernel::Diamond { poor_total }, layer)
    };

    // Small blocks can follow small objects, which 4x4 blocks on the coarsest level find: that is
    // worth 0.1 to 0.3 dB. For large blocks it gains nothing.
    let has_small_blocks = last.span() < 16;
    let first = coarse(coarsest, if has_small_blocks { 4 } else { 8 });
    let mut passes = vec![pass(Kernel::Exhaustive(COARSEST_WINDOW), first)];
    let between = (last.level + 1..coarsest).rev();
    passes.extend(between.map(|level| diamond(coarse(level, 8))));
    if has_small_blocks {
        // They are also noisy, so they start from their neighbours on their own level. That is worth
        // 0.3 dB, and one round of wider patterns on that level is enough.
        let poor_total = u32::MAX;
        passes.push(pass(Kernel::Diamond { poor_total }, coarse(last.level, 8)));
    }
    passes.push(Pass {
        takes_predictors: true,
        ..diamond(last)
    });
    passes
}

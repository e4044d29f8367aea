//! The passes that a search is made of. The twins and the GPU follow the same list.

use super::{
    BlockSize, Metric, Partitions, SearchMethod, SearchSettings, SearchWindow, VectorCost,
};
use crate::Size;

/// The coarsest level is the first whose longer side is at most this. Raising it saves a pass on
/// some sizes, and shortens the reach.
const COARSEST_SIDE: u32 = 256;
/// What is tried in full on the coarsest level: 128 pixels across at 1080p. Its time grows with
/// its area, and so does the chance of a false match.
const COARSEST_WINDOW: SearchWindow = SearchWindow::new(-16..=16, -12..=12);
/// Keeps flat and repeating areas coherent on the way down. Raising it loses small objects.
const COARSE_COST: VectorCost = VectorCost::Lambda(2);

/// The steps of a coarse diamond pass. Each adds a microsecond on a large GPU, and a fourth gains
/// 0.01 dB.
pub const MAX_STEPS: u32 = 3;
/// The steps on the last level, where each takes four times as long and a third gains 0.01 dB.
const LAST_STEPS: u32 = 2;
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
    /// The side of a block on that level: 4, 8 or 16.
    pub side: u32,
    /// How distortion is measured.
    pub metric: Metric,
    /// What a vector costs.
    pub cost: VectorCost,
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
        }
    }

    /// The side of a block in full-size pixels.
    pub fn span(&self) -> u32 {
        self.side << self.level
    }

    /// Columns and rows of blocks.
    pub fn grid(&self, frame: Size) -> Size {
        frame.cells(self.span())
    }

    fn coarse(level: u32) -> Self {
        Self {
            level,
            side: 8,
            metric: Metric::Sad,
            cost: COARSE_COST,
        }
    }
}

/// The kernel of one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Tries a whole window around each block's predictor.
    Exhaustive(SearchWindow),
    /// Starts from the vectors of the pass before, and walks downhill.
    Diamond {
        /// The most steps that it takes, up to [`MAX_STEPS`].
        steps: u32,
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
    pub guided: bool,
}

/// The whole-pixel passes of a search, in order. Refinement follows them, and measures distortion.
/// The motion method has passes of its own, and none here.
pub fn passes(frame: Size, settings: &SearchSettings) -> Vec<Pass> {
    let result = Layer::of_result(settings);
    let with_block = |block: BlockSize| Layer {
        side: block.side(),
        ..result
    };
    let guided = |kernel, layer| Pass {
        kernel,
        layer,
        guided: true,
    };
    let partition = |partitions, window| {
        guided(
            Kernel::Partition(partitions, window),
            with_block(BlockSize::B16),
        )
    };
    match (settings.method, settings.partitions) {
        (SearchMethod::Motion, _) => Vec::new(),
        (SearchMethod::Exhaustive(window), None) => {
            vec![guided(Kernel::Exhaustive(window), result)]
        }
        (SearchMethod::Exhaustive(window), Some(shapes)) => vec![partition(shapes, Some(window))],
        (SearchMethod::Diamond, None) => hierarchy(frame, result),
        (SearchMethod::Diamond, Some(shapes)) => {
            let mut passes = hierarchy(frame, with_block(BlockSize::B8));
            passes.push(Pass {
                guided: false,
                ..partition(shapes, None)
            });
            passes
        }
    }
}

fn hierarchy(frame: Size, last: Layer) -> Vec<Pass> {
    let longer = frame.width.max(frame.height);
    let coarsest = (longer.div_ceil(COARSEST_SIDE).next_power_of_two().ilog2()).max(1);
    // Small blocks are noisy, so they start from 8x8 blocks on their own level. With the default
    // settings that is worth 0.3 dB.
    let finest = if last.span() < 16 {
        last.level
    } else {
        last.level + 1
    };
    let pass = |kernel, layer, guided| Pass {
        kernel,
        layer,
        guided,
    };
    let mut passes = vec![pass(
        Kernel::Exhaustive(COARSEST_WINDOW),
        Layer::coarse(coarsest),
        false,
    )];
    let between = (finest..coarsest).rev().map(Layer::coarse);
    let diamond = |layer: Layer| Kernel::Diamond {
        steps: if layer.level == last.level {
            LAST_STEPS
        } else {
            MAX_STEPS
        },
    };
    passes.extend(between.map(|layer| pass(diamond(layer), layer, false)));
    passes.push(pass(diamond(last), last, true));
    passes
}

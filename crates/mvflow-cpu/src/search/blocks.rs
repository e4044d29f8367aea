//! Where the blocks of a pass lie, and how far their vectors may reach.
//!
//! A vector is in full-size quarter pixels, and an offset in whole pixels of the pass's level.

use mvflow_core::Size;
use mvflow_core::search::schedule::{Layer, MAX_PREDICTOR};

use super::Pair;

pub(super) struct Blocks {
    pub(super) layer: Layer,
    /// The size of the level.
    pub(super) size: Size,
}

impl Blocks {
    pub(super) fn new(frame: Size, layer: Layer) -> Self {
        let size = frame.at_level(layer.level);
        Self { layer, size }
    }

    pub(super) fn grid(&self) -> Size {
        self.size.cells(self.layer.side)
    }

    /// The top-left pixel of the block in a column and row.
    #[inline(always)]
    pub(super) fn origin(&self, [x, y]: Pair) -> Pair {
        let side = self.layer.side as i32;
        [x * side, y * side]
    }

    /// The nearest offset to a vector.
    #[inline(always)]
    pub(super) fn offset_of(&self, [x, y]: Pair) -> Pair {
        let (half, shift) = (2 << self.layer.level, 2 + self.layer.level);
        [(x + half) >> shift, (y + half) >> shift]
    }

    #[inline(always)]
    pub(super) fn vector_of(&self, [x, y]: Pair) -> Pair {
        let shift = 2 + self.layer.level;
        [x << shift, y << shift]
    }

    /// Shortens a vector until the block at `origin` at least touches the frame.
    #[inline(always)]
    pub(super) fn confine(&self, [x, y]: Pair, vector: Pair) -> Pair {
        let (side, most) = (self.layer.side as i32, MAX_PREDICTOR >> self.layer.level);
        let [width, height] = [self.size.width as i32, self.size.height as i32];
        let low = self.vector_of([-most.min(x + side), -most.min(y + side)]);
        let high = self.vector_of([most.min(width - x), most.min(height - y)]);
        [
            vector[0].max(low[0]).min(high[0]),
            vector[1].max(low[1]).min(high[1]),
        ]
    }
}

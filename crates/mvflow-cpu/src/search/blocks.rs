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
    /// The size of the level, less a last column or row that half lies beyond the frame.
    pub(super) inner_size: Pair,
}

/// The least and the greatest offsets or vectors allowed.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) low: Pair,
    pub(super) high: Pair,
}

impl Bounds {
    #[inline(always)]
    pub(super) fn clamp(&self, [x, y]: Pair) -> Pair {
        [
            x.max(self.low[0]).min(self.high[0]),
            y.max(self.low[1]).min(self.high[1]),
        ]
    }

    #[inline(always)]
    pub(super) fn contains(&self, [x, y]: Pair) -> bool {
        (x >= self.low[0]) & (x <= self.high[0]) & (y >= self.low[1]) & (y <= self.high[1])
    }

    /// These bounds with each corner moved into `others`.
    #[inline(always)]
    pub(super) fn moved_into(self, others: Self) -> Self {
        Self {
            low: others.clamp(self.low),
            high: others.clamp(self.high),
        }
    }
}

impl Blocks {
    pub(super) fn new(frame: Size, layer: Layer) -> Self {
        Self {
            layer,
            size: frame.at_level(layer.level),
            inner_size: [frame.width, frame.height].map(|side| (side >> layer.level) as i32),
        }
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

    #[inline(always)]
    pub(super) fn as_vectors(&self, offsets: Bounds) -> Bounds {
        Bounds {
            low: self.vector_of(offsets.low),
            high: self.vector_of(offsets.high),
        }
    }

    /// The offsets at which the block at `origin` at least touches the frame.
    #[inline(always)]
    pub(super) fn touching(&self, [x, y]: Pair) -> Bounds {
        let (side, most) = (self.layer.side as i32, MAX_PREDICTOR >> self.layer.level);
        let [width, height] = [self.size.width as i32, self.size.height as i32];
        Bounds {
            low: [-most.min(x + side), -most.min(y + side)],
            high: [most.min(width - x), most.min(height - y)],
        }
    }

    /// The offsets at which the square of `side` pixels at `origin` keeps to the overhang.
    #[inline(always)]
    pub(super) fn allowed(&self, origin: Pair, side: u32) -> Bounds {
        let overhang = self.layer.overhang() as i32;
        let gap = |axis: usize| (self.inner_size[axis] - origin[axis] - side as i32).max(0);
        Bounds {
            low: [-origin[0] - overhang, -origin[1] - overhang],
            high: [gap(0) + overhang, gap(1) + overhang],
        }
    }

    /// Shortens a vector until the block at `origin` at least touches the frame.
    #[inline(always)]
    pub(super) fn confine(&self, origin: Pair, vector: Pair) -> Pair {
        self.as_vectors(self.touching(origin)).clamp(vector)
    }
}

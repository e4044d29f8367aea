//! What one pass works on, and what it leaves for the next.

use mvflow_core::search::schedule::Layer;
use mvflow_core::search::{Metric, Shape};
use mvflow_core::{Plane, Size};

use super::blocks::Blocks;
use super::patch::Padded;
use super::{Pair, map_cells};
use crate::pyramid::Pyramid;
use crate::simd::Simd;

/// What a whole-pixel pass found for one cell, in full-size quarter pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Match {
    pub(super) vector: Pair,
    /// What the vector's cost was measured from.
    pub(super) predictor: Pair,
    /// The part that the cell lies in, after a partition pass.
    pub(super) shape: Option<Shape>,
}

/// What a whole-pixel pass found.
pub(super) struct Matches {
    pub(super) cells: Vec<Match>,
    pub(super) grid: Size,
    /// The side of a cell in full-size pixels.
    pub(super) span: u32,
}

impl Matches {
    /// The cell at a column and row, or the nearest one.
    #[inline(always)]
    pub(super) fn at(&self, [x, y]: Pair) -> &Match {
        let x = x.clamp(0, self.grid.width as i32 - 1);
        let y = y.clamp(0, self.grid.height as i32 - 1);
        &self.cells[(y * self.grid.width as i32 + x) as usize]
    }
}

/// One level of both frames, and the blocks on it.
pub(super) struct Scene<'a> {
    pub(super) source: Plane<'a>,
    pub(super) reference: Padded,
    pub(super) blocks: Blocks,
    simd: Option<Simd>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(source: &'a Pyramid, reference: &Pyramid, layer: Layer) -> Self {
        Self {
            source: source.level(layer.level),
            reference: Padded::new(reference.level(layer.level), layer.side),
            blocks: Blocks::new(source.size(), layer),
            simd: Simd::detect(),
        }
    }

    /// This scene with other blocks, which needs new pixels only on another level. No pass has
    /// larger blocks than one before it on its level, apart from macroblocks.
    pub(super) fn with_layer(self, source: &'a Pyramid, reference: &Pyramid, layer: Layer) -> Self {
        if layer.level != self.blocks.layer.level {
            // The next level takes over its memory.
            drop(self);
            return Self::new(source, reference, layer);
        }
        let blocks = Blocks::new(source.size(), layer);
        Self { blocks, ..self }
    }

    /// Present if there is tuned code for the metric.
    #[inline(always)]
    pub(super) fn simd(&self) -> Option<Simd> {
        self.simd
            .filter(|_| self.blocks.layer.metric == Metric::Sad)
    }

    /// Searches every block of the layer.
    pub(super) fn match_blocks(&self, search: impl Fn(Pair) -> Match + Sync) -> Matches {
        self.matches(map_cells(self.blocks.grid(), search))
    }

    /// `cells` has one for each block of the layer.
    pub(super) fn matches(&self, cells: Vec<Match>) -> Matches {
        Matches {
            cells,
            grid: self.blocks.grid(),
            span: self.blocks.layer.span(),
        }
    }
}

//! Vectors that a search is given to start from.

use mvflow_core::Size;
use mvflow_core::search::schedule::Layer;
use mvflow_core::search::{MotionVector, SearchSettings};

use super::{Pair, pair};

/// Vectors from outside a search, one for each square of `span` pixels.
#[derive(Clone, Copy, Debug)]
pub struct Predictors<'a> {
    pub(super) vectors: &'a [MotionVector],
    columns: u32,
    span: u32,
    /// Whether costs are measured from them. If not, they are only candidates.
    pub(super) set_costs: bool,
}

impl<'a> Predictors<'a> {
    /// The caller's predictors, one for each block of the predictor grid.
    pub fn given(vectors: &'a [MotionVector], frame: Size, settings: &SearchSettings) -> Self {
        Self {
            vectors,
            columns: settings.predictor_grid(frame).width,
            span: settings.predictor_block().side(),
            set_costs: true,
        }
    }

    /// The vectors that the same search found on the pair before.
    pub fn temporal(vectors: &'a [MotionVector], frame: Size, settings: &SearchSettings) -> Self {
        let span = settings.cell().side();
        Self {
            vectors,
            columns: frame.cells(span).width,
            span,
            set_costs: false,
        }
    }

    /// The vector at the top-left corner of `block`.
    pub(super) fn at(&self, layer: &Layer, block: Pair) -> Pair {
        let [x, y] = block.map(|index| index as u32 * layer.span() / self.span);
        pair(self.vectors[(y * self.columns + x) as usize])
    }
}

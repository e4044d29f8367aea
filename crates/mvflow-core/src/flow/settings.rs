//! What dense flow is asked for.

use std::ops::Range;

use crate::motion::schedule::Effort;
use crate::search::{BlockSize, Direction, SearchSettings};

/// How much work dense flow does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FlowPreset {
    /// Reaches 384 pixels at 1080p, and follows slanted, turning and zooming surfaces best.
    #[default]
    Accurate,
    /// Reaches 256 pixels at 1080p, in about half of the time.
    Fast,
}

/// Settings for dense optical flow.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FlowSettings {
    /// How much work to do.
    pub preset: FlowPreset,
}

impl FlowSettings {
    /// The settings of [`FlowPreset::Accurate`], which are the default.
    pub fn accurate() -> Self {
        Self::default()
    }

    /// The settings of [`FlowPreset::Fast`].
    pub fn fast() -> Self {
        Self {
            preset: FlowPreset::Fast,
        }
    }

    /// The true-motion search that fits the cells' models.
    #[doc(hidden)]
    pub fn search(&self) -> (SearchSettings, Effort) {
        let mut search = SearchSettings::motion();
        (search.block, search.half_size) = (BlockSize::B8, false);
        let effort = match self.preset {
            FlowPreset::Accurate => Effort::AccurateFlow,
            FlowPreset::Fast => Effort::FastFlow,
        };
        (search, effort)
    }
}

/// The frames that the flows of `direction` start from: 0 is the first of a pair, and 1 the second.
pub fn directions(direction: Direction) -> Range<usize> {
    match direction {
        Direction::Forward => 0..1,
        Direction::Backward => 1..2,
        Direction::Both => 0..2,
    }
}

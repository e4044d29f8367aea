//! Block search over the frames of a video.

use super::{BlockField, SearchMethod, SearchSettings};
use crate::{Error, Result};

/// Which of two consecutive frames is cut into blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// Finds each frame's blocks in the frame before, as an encoder does.
    #[default]
    Backward,
    /// Finds the blocks of the frame before in each frame.
    Forward,
    /// Both, from one pair of pyramids.
    Both,
}

/// Settings for block search over a video.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BlockStreamSettings {
    /// How each pair of frames is searched.
    pub search: SearchSettings,
    /// Which way.
    pub direction: Direction,
    /// Also try each block's vector from the pair before. Not for exhaustive search.
    pub temporal: bool,
}

impl BlockStreamSettings {
    /// Searches backward with `search`, each pair on its own.
    pub fn new(search: SearchSettings) -> Self {
        Self {
            search,
            ..Self::default()
        }
    }

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        if self.temporal && matches!(self.search.method, SearchMethod::Exhaustive(_)) {
            return Err(Error::invalid(
                "temporal",
                true,
                "false for exhaustive search",
            ));
        }
        self.search.validate()
    }
}

/// What a stream finds between one frame and the frame before. Frame 0 has neither field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameBlocks {
    /// The frame's number, from 0.
    pub frame: u64,
    /// This frame's blocks in the frame before, if that direction was asked for.
    pub backward: Option<BlockField>,
    /// The blocks of the frame before in this one, if that direction was asked for.
    pub forward: Option<BlockField>,
}

impl FrameBlocks {
    /// For back ends.
    #[doc(hidden)]
    pub fn new(frame: u64, backward: Option<BlockField>, forward: Option<BlockField>) -> Self {
        Self {
            frame,
            backward,
            forward,
        }
    }
}

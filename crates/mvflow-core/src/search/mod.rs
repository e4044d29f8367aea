//! Block search: settings, results, and the trait that every back end implements.

mod cost;
mod field;
mod partition;
#[doc(hidden)]
pub mod pattern;
#[doc(hidden)]
pub mod schedule;
mod settings;
mod stream;
mod window;

pub use cost::{CostPrecision, CostTable, VectorCost};
pub use field::{Block, BlockField, MotionVector};
pub use partition::{Partitions, Shape};
pub use settings::{BlockSize, Metric, SearchMethod, SearchSettings, Subpel};
pub use stream::{BlockStreamSettings, Direction, FrameBlocks};
pub use window::SearchWindow;

use crate::{DeviceInfo, Plane, Result};

/// What every back end can do: find one frame's blocks in another.
///
/// A back end refuses a setting that it lacks with [`Error::Unsupported`](crate::Error), and never
/// substitutes another. All of them accept [`SearchSettings::portable`].
pub trait BlockSearch: Send + Sync {
    /// The device that does the work.
    fn device(&self) -> &DeviceInfo;

    /// Runs the search and waits for its result.
    fn search(&self, request: &SearchRequest<'_>) -> Result<BlockField>;
}

/// The checked input of a [`BlockSearch`].
#[derive(Clone, Copy, Debug)]
pub struct SearchRequest<'a> {
    source: Plane<'a>,
    reference: Plane<'a>,
    settings: &'a SearchSettings,
    predictors: Option<&'a [MotionVector]>,
}

impl<'a> SearchRequest<'a> {
    /// Asks where the blocks of `source` are in `reference`.
    pub fn new(
        source: Plane<'a>,
        reference: Plane<'a>,
        settings: &'a SearchSettings,
    ) -> Result<Self> {
        reference
            .size()
            .check_equals("the second frame", source.size())?;
        settings.validate()?;
        Ok(Self {
            source,
            reference,
            settings,
            predictors: None,
        })
    }

    /// Adds a vector for each block of [`SearchSettings::predictor_grid`], row after row.
    pub fn with_predictors(self, predictors: &'a [MotionVector]) -> Result<Self> {
        self.settings
            .validate_predictors(self.source.size(), predictors)?;
        Ok(Self {
            predictors: Some(predictors),
            ..self
        })
    }

    /// The frame that is cut into blocks.
    pub fn source(&self) -> Plane<'a> {
        self.source
    }

    /// The frame that is searched. It has the size of the source.
    pub fn reference(&self) -> Plane<'a> {
        self.reference
    }

    /// The settings, known to be valid.
    pub fn settings(&self) -> &'a SearchSettings {
        self.settings
    }

    /// The caller's predictors, known to be one a block.
    pub fn predictors(&self) -> Option<&'a [MotionVector]> {
        self.predictors
    }
}

//! What a block search is asked to do.

use super::{MotionVector, Partitions, SearchWindow, VectorCost};
use crate::{Error, Result, Size, check_length};

/// The side of the square blocks that a frame is cut into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockSize {
    /// 4x4 pixels.
    B4,
    /// 8x8 pixels.
    #[default]
    B8,
    /// 16x16 pixels: a macroblock.
    B16,
    /// 32x32 pixels. Not for [`SearchMethod::Motion`].
    B32,
    /// 64x64 pixels. Not for [`SearchMethod::Motion`].
    B64,
}

impl BlockSize {
    /// Pixels along a side.
    pub const fn side(self) -> u32 {
        match self {
            Self::B4 => 4,
            Self::B8 => 8,
            Self::B16 => 16,
            Self::B32 => 32,
            Self::B64 => 64,
        }
    }

    /// The size with this many pixels along a side, if there is one.
    pub fn with_side(side: u32) -> Option<Self> {
        let sizes = [Self::B4, Self::B8, Self::B16, Self::B32, Self::B64];
        sizes.into_iter().find(|size| size.side() == side)
    }
}

/// How finely vectors are refined. They are given in quarter pixels in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subpel {
    /// Whole pixels.
    Integer,
    /// Half pixels.
    Half,
    /// Quarter pixels.
    #[default]
    Quarter,
}

impl Subpel {
    /// The finest step, in quarter pixels.
    #[doc(hidden)]
    pub const fn step(self) -> u32 {
        match self {
            Self::Integer => 4,
            Self::Half => 2,
            Self::Quarter => 1,
        }
    }
}

/// How the difference between two blocks is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// The sum of absolute differences.
    #[default]
    Sad,
    /// The summed magnitudes of the orthonormal two-level Haar transform of each 4x4 block of
    /// differences, which is nearer to what a residual costs to code.
    Haar,
    /// Half the summed magnitudes of the unscaled Hadamard transform of each 4x4 block of
    /// differences: the usual estimate of what a residual costs to code.
    Satd,
}

/// How a block's vector is looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SearchMethod {
    /// A coarse-to-fine diamond search for the vector that predicts the block best.
    #[default]
    Diamond,
    /// Every offset of a window around the block's predictor, which is zero unless given.
    /// Ties go to the vector nearest the predictor, so flat areas stay still.
    Exhaustive(SearchWindow),
    /// A search for how things really moved: tolerant of brightness change, coherent between
    /// neighbours, and with a confidence for each block.
    Motion,
}

/// Settings for block search. Start from a preset and change what you need.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SearchSettings {
    /// How vectors are looked for.
    pub method: SearchMethod,
    /// The size of the blocks. Ignored with [`partitions`](Self::partitions).
    pub block: BlockSize,
    /// How finely vectors are refined.
    pub subpel: Subpel,
    /// How distortion is measured.
    pub metric: Metric,
    /// What a vector costs, on top of its distortion. Never part of the distortion reported.
    pub cost: VectorCost,
    /// Search the half-size frames, as an encoder's lookahead does. Blocks and vectors keep their
    /// full-size units, steps are twice as coarse, and distortion is that of the half-size blocks.
    /// Needs blocks of 8 or more, and not the exhaustive method.
    pub half_size: bool,
    /// Choose a shape for each part of every 16x16 macroblock. Not for [`SearchMethod::Motion`].
    pub partitions: Option<Partitions>,
    /// How many pixels a block may lie beyond each edge of the reference, as an encoder with a
    /// padded reference needs. 0 keeps it inside. Only what is within the source frame counts, so
    /// the zero vector is always allowed. With partitions, every vector keeps the whole macroblock
    /// within the limit. An exhaustive window is cut off at the limit, or if it lies wholly beyond,
    /// moved onto it. Not for [`SearchMethod::Motion`].
    pub max_overhang: Option<u32>,
    /// Also give each block's [total cost](super::BlockField::costs), and the
    /// [predictor](super::BlockField::predictors) that its vector was costed against. It doubles
    /// what is read back. Not for [`SearchMethod::Motion`].
    pub report_costs: bool,
}

impl Default for SearchSettings {
    /// The [`prediction`](Self::prediction) preset.
    fn default() -> Self {
        Self::prediction()
    }
}

impl SearchSettings {
    /// For encoders: the vectors that predict each 8x8 block best, to a quarter pixel.
    pub fn prediction() -> Self {
        Self {
            method: SearchMethod::Diamond,
            block: BlockSize::default(),
            subpel: Subpel::default(),
            metric: Metric::default(),
            cost: VectorCost::Lambda(2),
            half_size: false,
            partitions: None,
            max_overhang: None,
            report_costs: false,
        }
    }

    /// For stabilisers and vision: the true motion of each 8x8 block, with a confidence.
    pub fn motion() -> Self {
        Self {
            method: SearchMethod::Motion,
            cost: VectorCost::NONE,
            ..Self::prediction()
        }
    }

    /// Tries all of `window` for each 8x8 block, without a vector cost, then refines.
    pub fn exhaustive(window: SearchWindow) -> Self {
        Self {
            method: SearchMethod::Exhaustive(window),
            cost: VectorCost::NONE,
            ..Self::prediction()
        }
    }

    /// What every back end accepts, VME included: [`exhaustive`](Self::exhaustive) search of
    /// [`SearchWindow::INTEL_16X12`]. That holds too with Intel's other windows, with blocks of up to
    /// 16, in any sub-pixel mode, and with the SAD or Haar metric.
    pub fn portable() -> Self {
        Self::exhaustive(SearchWindow::INTEL_16X12)
    }

    /// Columns and rows of the predictors for a frame: one a block, or with partitions one a
    /// macroblock.
    pub fn predictor_grid(&self, frame: Size) -> Size {
        frame.cells(self.predictor_block().side())
    }

    /// The blocks that have a predictor each.
    #[doc(hidden)]
    pub fn predictor_block(&self) -> BlockSize {
        if self.partitions.is_some() {
            BlockSize::B16
        } else {
            self.block
        }
    }

    /// The cells of the resulting field: its blocks, or 4x4 with partitions.
    #[doc(hidden)]
    pub fn cell(&self) -> BlockSize {
        if self.partitions.is_some() {
            BlockSize::B4
        } else {
            self.block
        }
    }

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        self.cost.validate()?;
        if let Some(partitions) = &self.partitions {
            partitions.validate()?;
        }
        if self.half_size && self.cell() == BlockSize::B4 {
            return Err(Error::invalid(
                "half_size",
                true,
                "false with 4x4 blocks or partitions",
            ));
        }
        match self.method {
            SearchMethod::Exhaustive(_) if self.half_size => Err(Error::invalid(
                "half_size",
                true,
                "false for exhaustive search",
            )),
            SearchMethod::Exhaustive(window) => window.validate(),
            SearchMethod::Motion => self.validate_motion(),
            SearchMethod::Diamond => Ok(()),
        }
    }

    fn validate_motion(&self) -> Result<()> {
        const OFF: &str = "off for the motion method";
        if self.partitions.is_some() {
            return Err(Error::invalid("partitions", "on", OFF));
        }
        if self.cost != VectorCost::NONE {
            let accepted = "none for the motion method, which has its own smoothness cost";
            return Err(Error::invalid("cost", format!("{:?}", self.cost), accepted));
        }
        if self.block.side() > 16 {
            let accepted = "4, 8 or 16 for the motion method";
            return Err(Error::invalid("block", self.block.side(), accepted));
        }
        if let Some(pixels) = self.max_overhang {
            return Err(Error::invalid("max_overhang", pixels, OFF));
        }
        if self.report_costs {
            return Err(Error::invalid("report_costs", "on", OFF));
        }
        Ok(())
    }

    /// Refuses settings with which the caller's vectors cannot be measured.
    #[doc(hidden)]
    pub fn validate_for_measuring(&self) -> Result<()> {
        if self.partitions.is_some() {
            let accepted = "off when vectors are measured; measure each block size in turn";
            return Err(Error::invalid("partitions", "on", accepted));
        }
        self.validate()
    }

    /// Refuses predictors that are not one for each block of the predictor grid.
    #[doc(hidden)]
    pub fn validate_predictors(&self, frame: Size, predictors: &[MotionVector]) -> Result<()> {
        check_length(
            "the list of predictors",
            predictors.len(),
            self.predictor_grid(frame).area(),
        )
    }
}

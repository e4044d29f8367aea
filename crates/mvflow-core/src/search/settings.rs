//! What a block search is asked to do.

use std::ops::RangeInclusive;

use super::{MotionVector, Partitions, VectorCost};
use crate::{Error, Result, Size, check_length, check_range};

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
}

impl BlockSize {
    /// Pixels along a side.
    pub const fn side(self) -> u32 {
        match self {
            Self::B4 => 4,
            Self::B8 => 8,
            Self::B16 => 16,
        }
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
}

/// The whole-pixel offsets from a block's predictor that an exhaustive search tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SearchWindow {
    x: [i32; 2],
    y: [i32; 2],
}

impl SearchWindow {
    /// The largest offset in any direction.
    pub const MAX_OFFSET: i32 = 128;
    /// Intel's radius 2: -2 to 1 on both axes.
    pub const INTEL_2: Self = Self::new(-2..=1, -2..=1);
    /// Intel's radius 4: -4 to 3 on both axes.
    pub const INTEL_4: Self = Self::new(-4..=3, -4..=3);
    /// Intel's radius 6: -6 to 5 on both axes.
    pub const INTEL_6: Self = Self::new(-6..=5, -6..=5);
    /// Intel's radius 16x12: -16 to 15 across, -12 to 11 down.
    pub const INTEL_16X12: Self = Self::new(-16..=15, -12..=11);

    /// The offsets `x` across and `y` down, both ends included.
    pub const fn new(x: RangeInclusive<i32>, y: RangeInclusive<i32>) -> Self {
        Self {
            x: [*x.start(), *x.end()],
            y: [*y.start(), *y.end()],
        }
    }

    /// The offsets across.
    pub const fn x(&self) -> RangeInclusive<i32> {
        self.x[0]..=self.x[1]
    }

    /// The offsets down.
    pub const fn y(&self) -> RangeInclusive<i32> {
        self.y[0]..=self.y[1]
    }

    fn validate(&self) -> Result<()> {
        let most = Self::MAX_OFFSET;
        check_range("the window's first x", self.x[0], -most..=most)?;
        check_range("the window's last x", self.x[1], self.x[0]..=most)?;
        check_range("the window's first y", self.y[0], -most..=most)?;
        check_range("the window's last y", self.y[1], self.y[0]..=most)
    }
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
    /// Needs blocks of 8 or 16, and not the exhaustive method.
    pub half_size: bool,
    /// Choose a shape for each part of every 16x16 macroblock. Not for [`SearchMethod::Motion`].
    pub partitions: Option<Partitions>,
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
    /// [`SearchWindow::INTEL_16X12`]. That holds too with Intel's other windows, and with any block
    /// size, sub-pixel mode and metric.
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
            SearchMethod::Motion if self.partitions.is_some() => Err(Error::invalid(
                "partitions",
                "on",
                "off for the motion method",
            )),
            SearchMethod::Motion if self.cost != VectorCost::NONE => {
                let accepted = "none for the motion method, which has its own smoothness cost";
                Err(Error::invalid("cost", format!("{:?}", self.cost), accepted))
            }
            SearchMethod::Diamond | SearchMethod::Motion => Ok(()),
        }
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

//! What a vector costs, on top of its distortion.

use super::MotionVector;
use crate::{Result, check_range};

/// A cost that steers the search towards vectors that are cheap to code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VectorCost {
    /// This many units of distortion, up to [`MAX_LAMBDA`](Self::MAX_LAMBDA), for each bit that
    /// signed Exp-Golomb codes spend on the difference from the predictor, in quarter pixels.
    Lambda(u32),
    /// A cost by distance from a fixed vector, as Intel's hardware has.
    Table(CostTable),
}

impl VectorCost {
    /// Distortion alone decides.
    pub const NONE: Self = Self::Lambda(0);
    /// The largest lambda. It keeps a vector's cost within 19 bits.
    pub const MAX_LAMBDA: u32 = 4095;

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Lambda(lambda) => check_range("lambda", *lambda, 0..=Self::MAX_LAMBDA),
            Self::Table(table) => (table.costs.iter())
                .try_for_each(|&cost| check_range("a table's cost", cost, 0..=CostTable::MAX_COST)),
        }
    }
}

/// The unit in which a [`CostTable`] measures distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CostPrecision {
    /// Quarter pixels.
    #[default]
    Quarter,
    /// Half pixels.
    Half,
    /// Whole pixels.
    Pixel,
    /// Pairs of pixels.
    TwoPixels,
}

impl CostPrecision {
    /// How far to shift a distance in quarter pixels to get this unit.
    #[doc(hidden)]
    pub const fn shift(self) -> u32 {
        self as u32
    }
}

/// Costs by distance from a centre. Each axis is looked up alone, and the two are added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CostTable {
    /// The costs at distances 0, 1, 2, 4, 8, 16, 32 and 64, up to [`MAX_COST`](Self::MAX_COST).
    /// Distances between them interpolate linearly, rounding down; greater ones cost the last.
    pub costs: [u16; 8],
    /// The vector that distances are measured from, for every block. Default zero.
    pub centre: MotionVector,
    /// The unit of distance.
    pub precision: CostPrecision,
}

impl CostTable {
    /// The largest entry.
    pub const MAX_COST: u16 = 4095;

    /// A table in quarter pixels around the zero vector.
    pub fn new(costs: [u16; 8]) -> Self {
        Self {
            costs,
            centre: MotionVector::ZERO,
            precision: CostPrecision::default(),
        }
    }
}

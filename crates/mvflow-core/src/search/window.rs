//! The offsets that an exhaustive search tries.

use std::ops::RangeInclusive;

use crate::{Result, check_range};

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

    pub(super) fn validate(&self) -> Result<()> {
        let most = Self::MAX_OFFSET;
        check_range("the window's first x", self.x[0], -most..=most)?;
        check_range("the window's last x", self.x[1], self.x[0]..=most)?;
        check_range("the window's first y", self.y[0], -most..=most)?;
        check_range("the window's last y", self.y[1], self.y[0]..=most)
    }
}

//! Pairs of integers.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use mvflow_core::Size;

/// A pixel, a cell or a vector. Components stay below 2^21, so the operators wrap only to spare
/// checked builds the checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Xy {
    pub x: i32,
    pub y: i32,
}

/// The eight neighbours, in the order that breaks ties.
pub(crate) const AROUND: [Xy; 8] = [
    Xy::new(1, 0),
    Xy::new(-1, 0),
    Xy::new(0, 1),
    Xy::new(0, -1),
    Xy::new(1, 1),
    Xy::new(-1, -1),
    Xy::new(1, -1),
    Xy::new(-1, 1),
];

impl Xy {
    #[inline(always)]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub fn map(self, each: impl Fn(i32) -> i32) -> Self {
        Self::new(each(self.x), each(self.y))
    }

    /// The city-block length.
    #[inline(always)]
    pub fn length(self) -> u32 {
        self.x.unsigned_abs().wrapping_add(self.y.unsigned_abs())
    }

    /// The larger of the components' sizes.
    #[inline(always)]
    pub fn reach(self) -> u32 {
        self.x.unsigned_abs().max(self.y.unsigned_abs())
    }

    /// Over 2^`bits`, rounded to the nearest, halves up.
    #[inline(always)]
    pub fn round_off(self, bits: u32) -> Self {
        self.map(|at| at.wrapping_add(1 << bits >> 1) >> bits)
    }

    /// With neither component's size over `most`.
    #[inline(always)]
    pub fn limited(self, most: i32) -> Self {
        self.map(|at| at.min(most).max(most.wrapping_neg()))
    }

    #[inline(always)]
    pub fn is_inside(self, size: Size) -> bool {
        (self.x as u32) < size.width && (self.y as u32) < size.height
    }

    /// The nearest position inside `size`.
    #[inline(always)]
    pub fn within(self, size: Size) -> Self {
        let nearest = |at: i32, side: u32| at.min(side.wrapping_sub(1) as i32).max(0);
        Self::new(nearest(self.x, size.width), nearest(self.y, size.height))
    }

    /// The row-major index of the nearest position inside `size`.
    #[inline(always)]
    pub fn index_in(self, size: Size) -> usize {
        let Self { x, y } = self.within(size);
        (y as u32).wrapping_mul(size.width).wrapping_add(x as u32) as usize
    }
}

impl Add for Xy {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x.wrapping_add(other.x), self.y.wrapping_add(other.y))
    }
}

impl Sub for Xy {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x.wrapping_sub(other.x), self.y.wrapping_sub(other.y))
    }
}

impl Mul<i32> for Xy {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: i32) -> Self {
        self.map(|at| at.wrapping_mul(factor))
    }
}

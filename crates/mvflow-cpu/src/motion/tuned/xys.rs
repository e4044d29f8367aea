//! An [`Xy`] in each lane. Its methods are those of that type.

use std::ops::{Add, Mul, Shl, Shr, Sub};

use mvflow_core::Size;

use crate::motion::xy::Xy;
use crate::simd::{Ints, LANES, Mask, Operand, ShortPairs, Simd};

#[derive(Clone, Copy)]
pub(crate) struct Xys {
    pub x: Ints,
    pub y: Ints,
}

impl Xys {
    #[inline(always)]
    pub fn new(x: Ints, y: Ints) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub fn splat(simd: Simd, pair: Xy) -> Self {
        Self::new(simd.splat(pair.x), simd.splat(pair.y))
    }

    /// `first`, and the seven positions to its right.
    #[inline(always)]
    pub fn row_from(simd: Simd, first: Xy) -> Self {
        Self::new(simd.lane_numbers() + first.x, simd.splat(first.y))
    }

    #[inline(always)]
    pub fn widen(pairs: ShortPairs) -> Self {
        let [x, y] = pairs.unzip();
        Self::new(x, y)
    }

    /// Each component must fit 16 bits.
    #[inline(always)]
    pub fn narrow(self) -> ShortPairs {
        ShortPairs::zip(self.x, self.y)
    }

    #[inline(always)]
    pub fn simd(self) -> Simd {
        self.x.simd()
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Xy {
        Xy::new(self.x.lane(lane), self.y.lane(lane))
    }

    #[inline(always)]
    pub fn to_array(self) -> [Xy; LANES] {
        let mut pairs = [Xy::default(); LANES];
        for (lane, pair) in pairs.iter_mut().enumerate() {
            *pair = self.lane(lane);
        }
        pairs
    }

    /// These, but `other` in the lanes of `mask`.
    #[inline(always)]
    pub fn replaced(self, mask: Mask, other: Self) -> Self {
        Self::new(mask.select(other.x, self.x), mask.select(other.y, self.y))
    }

    #[inline(always)]
    pub fn permuted(self, lanes: Ints) -> Self {
        Self::new(self.x.permuted(lanes), self.y.permuted(lanes))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs())
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    #[inline(always)]
    pub fn length(self) -> Ints {
        self.x.abs() + self.y.abs()
    }

    #[inline(always)]
    pub fn reach(self) -> Ints {
        self.x.abs().max(self.y.abs())
    }

    #[inline(always)]
    pub fn round_off(self, bits: u32) -> Self {
        let half = 1 << bits >> 1;
        (self + Xy::new(half, half)) >> bits
    }

    /// The nearest pair from `least` to `most`.
    #[inline(always)]
    pub fn clamp(self, least: Xy, most: Xy) -> Self {
        Self::new(
            self.x.min(most.x).max(least.x),
            self.y.min(most.y).max(least.y),
        )
    }

    #[inline(always)]
    pub fn limited(self, most: i32) -> Self {
        self.clamp(Xy::new(-most, -most), Xy::new(most, most))
    }

    #[inline(always)]
    pub fn is_inside(self, size: Size) -> Mask {
        (self.x | self.y).above(-1) & self.x.below(size.width) & self.y.below(size.height)
    }

    #[inline(always)]
    pub fn within(self, size: Size) -> Self {
        let last = Xy::new(size.width as i32 - 1, size.height as i32 - 1);
        self.clamp(Xy::default(), last)
    }

    #[inline(always)]
    pub fn index_in(self, size: Size) -> Ints {
        let Self { x, y } = self.within(size);
        y * size.width + x
    }
}

macro_rules! componentwise {
    ($($operator:ident::$method:ident($other:ty),)*) => {$(
        impl $operator<$other> for Xys {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: $other) -> Self {
                Self::new(self.x.$method(other.x), self.y.$method(other.y))
            }
        }
    )*};
}

componentwise! {
    Add::add(Xys),
    Add::add(Xy),
    Sub::sub(Xys),
    Sub::sub(Xy),
}

impl<T: Operand> Mul<T> for Xys {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Shl<u32> for Xys {
    type Output = Self;
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self::new(self.x << bits, self.y << bits)
    }
}

impl Shr<u32> for Xys {
    type Output = Self;
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self::new(self.x >> bits, self.y >> bits)
    }
}

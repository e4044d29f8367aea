//! Positions and displacements in fixed point, and their exact conversions from and to `f32`.

use std::ops::{Add, Neg, Shl, Shr, Sub};

use mvflow_core::track::fixed::{FRACTION_BITS, ONE, REACH};
use mvflow_core::{Point, Size};

/// A pair of integers: a position or a displacement in fixed point, a pixel, or two window sums.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pair {
    pub x: i32,
    pub y: i32,
}

impl Pair {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub fn map(self, change: impl Fn(i32) -> i32) -> Self {
        Self::new(change(self.x), change(self.y))
    }

    /// The nearest position to `point`, unless it is infinite or not a number.
    pub fn from_point(point: Point) -> Option<Self> {
        let most = (REACH / ONE) as f32;
        let fix = |pixels: f32| ((pixels.clamp(-most, most) * (2 * ONE) as f32) as i32 + 1) >> 1;
        (point.x.is_finite() && point.y.is_finite()).then(|| Self::new(fix(point.x), fix(point.y)))
    }

    /// The position of a point that is in a frame.
    pub fn from_live(point: Point) -> Self {
        Self::from_point(point).expect("a live point is finite")
    }

    /// Drops the bits that an `f32` cannot hold first, since GPUs round conversions differently.
    pub fn to_point(self) -> Point {
        let pixels = |value: i32| {
            let excess = bit_length(value.unsigned_abs() >> f32::MANTISSA_DIGITS);
            (value >> excess << excess) as f32 / ONE as f32
        };
        Point::new(pixels(self.x), pixels(self.y))
    }

    /// The pixel at or before this position.
    pub fn whole(self) -> Self {
        self >> FRACTION_BITS
    }

    /// How far this position is past [`whole`](Self::whole).
    pub fn fraction(self) -> Self {
        self.map(|value| value & (ONE - 1))
    }

    /// The fraction, rounded to `bits` bits: from 0 to 2^bits inclusive.
    pub fn rounded_fraction(self, bits: u32) -> Self {
        self.fraction()
            .map(|value| ((value >> (FRACTION_BITS - bits - 1)) + 1) >> 1)
    }

    /// The nearest position that has only `bits` fractional bits.
    pub fn rounded(self, bits: u32) -> Self {
        let unit = ONE >> bits;
        self.map(|value| (value + unit / 2) & -unit)
    }

    /// The pixel nearest to this position.
    pub fn nearest(self) -> Self {
        self.map(|value| value + ONE / 2).whole()
    }

    /// Whether this position lies on a pixel of a frame of `size`.
    pub fn is_inside(self, size: Size) -> bool {
        let pixel = self.nearest();
        (pixel.x as u32) < size.width && (pixel.y as u32) < size.height
    }

    pub fn clamp(self, most: i32) -> Self {
        self.map(|value| value.clamp(-most, most))
    }

    /// The larger magnitude of the two.
    pub fn magnitude(self) -> u32 {
        self.x.unsigned_abs().max(self.y.unsigned_abs())
    }

    /// Exact up to 11 pixels, which is past every threshold that it is compared with.
    pub fn length_squared(self) -> u32 {
        let near = self.clamp(11 * ONE);
        (near.x * near.x) as u32 + (near.y * near.y) as u32
    }
}

/// How many bits `value` takes.
pub(crate) fn bit_length(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

impl Add for Pair {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Pair {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Pair {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Shl<u32> for Pair {
    type Output = Self;
    fn shl(self, bits: u32) -> Self {
        self.map(|value| value << bits)
    }
}

impl Shr<u32> for Pair {
    type Output = Self;
    fn shr(self, bits: u32) -> Self {
        self.map(|value| value >> bits)
    }
}

//! Eight pairs of 16-bit integers.

use bytemuck::cast;

use super::arch::Register;
use super::{Ints, LANES, Mask, Simd};

/// Two `i16`s in each lane, which one instruction works on together. Arithmetic wraps.
#[derive(Clone, Copy)]
pub(crate) struct ShortPairs(Register);

impl Simd {
    /// Each number must fit 16 bits.
    #[inline(always)]
    pub fn short_pairs(self, pairs: [[i32; 2]; LANES]) -> ShortPairs {
        ShortPairs(proven!(narrow(cast(pairs))))
    }
}

impl ShortPairs {
    /// Each number must fit 16 bits.
    #[inline(always)]
    pub fn zip(first: Ints, second: Ints) -> Self {
        Self::from_bits(first & 0xffff | second << 16)
    }

    #[inline(always)]
    pub fn unzip(self) -> [Ints; 2] {
        [self.to_bits() << 16 >> 16, self.to_bits() >> 16]
    }

    #[inline(always)]
    pub fn from_bits(bits: Ints) -> Self {
        Self(bits.0)
    }

    #[inline(always)]
    pub fn to_bits(self) -> Ints {
        Ints(self.0)
    }

    /// The sum of each pair's sizes. No number may be `i16::MIN`.
    #[inline(always)]
    pub fn length(self) -> Ints {
        self.abs().dot(Self(cast([1i16; 2 * LANES])))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(proven!(abs_shorts(self.0)))
    }

    /// The sum of each lane's two products, which must each fit 16 bits.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Ints {
        Ints(proven!(dot_shorts(self.0, other.0)))
    }

    /// With no number, read as a `u16`, over `most`.
    #[inline(always)]
    pub fn capped(self, most: u16) -> Self {
        Self(proven!(min_unsigned_shorts(
            self.0,
            cast([most; 2 * LANES])
        )))
    }

    /// With no number's size over `most`.
    #[inline(always)]
    pub fn limited(self, most: i16) -> Self {
        let capped = proven!(min_shorts(self.0, cast([most; 2 * LANES])));
        Self(proven!(max_shorts(capped, cast([-most; 2 * LANES]))))
    }

    #[inline(always)]
    pub fn equals(self, other: Self) -> Mask {
        self.to_bits().equals(other.to_bits())
    }

    /// These, but `other` in the lanes of `mask`.
    #[inline(always)]
    pub fn replaced(self, mask: Mask, other: Self) -> Self {
        Self::from_bits(mask.select(other.to_bits(), self.to_bits()))
    }
}

operators!(ShortPairs: Add::add = add_shorts, Sub::sub = sub_shorts);

//! Thirty-two bytes, for counting the bits in which census codes differ.

use std::ops::Add;

use bytemuck::{Pod, cast};

use super::arch::Register;
use super::{Ints, LANES, Simd};

/// A `u8` in each of 32 lanes. Sums wrap.
#[derive(Clone, Copy)]
pub(crate) struct Bytes(Register);

impl Simd {
    /// The bytes of any 32-byte value.
    #[inline(always)]
    pub fn bytes(self, value: impl Pod) -> Bytes {
        Bytes(cast(value))
    }

    /// As many rows of `WIDTH` bytes as fill a register. They start at `first`, `stride` apart.
    ///
    /// # Panics
    /// If a row is out of bounds.
    #[inline(always)]
    pub fn rows<const WIDTH: usize>(self, bytes: &[u8], first: u32, stride: u32) -> Bytes {
        const { assert!(matches!(WIDTH, 8 | 16 | 32)) };
        let (first, stride) = (first as usize, stride as usize);
        let end = first as u64 + (32 / WIDTH - 1) as u64 * stride as u64 + WIDTH as u64;
        assert!(end <= bytes.len() as u64);
        // SAFETY: only rows up to the last are read, and that ends in bounds.
        Bytes(unsafe { super::arch::rows::<WIDTH>(bytes.as_ptr().add(first), stride) })
    }

    /// For each lane, the sum of one register's bytes.
    #[inline(always)]
    pub fn totals(self, registers: &[Bytes; LANES]) -> Ints {
        let [a, b, c, d, e, f, g, h] = registers;
        let low = proven!(four_totals([a.0, b.0, c.0, d.0]));
        let high = proven!(four_totals([e.0, f.0, g.0, h.0]));
        Ints(proven!(join(low, high)))
    }
}

impl Bytes {
    #[inline(always)]
    pub fn to_array(self) -> [u8; 32] {
        cast(self.0)
    }

    /// In how many bits each byte differs from the other's.
    #[inline(always)]
    pub fn differing_bits(self, other: Self) -> Self {
        let difference = proven!(xor(self.0, other.0));
        Self(proven!(count_ones(difference)))
    }

    /// The sum of all.
    #[inline(always)]
    pub fn total(self) -> i32 {
        proven!(total(self.0))
    }
}

impl Add for Bytes {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(proven!(add_bytes(self.0, other.0)))
    }
}

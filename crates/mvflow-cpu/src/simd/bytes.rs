//! Thirty-two bytes of pixels or of census codes.

use bytemuck::{Pod, cast};

use super::arch::Register;
use super::{Ints, LANES, Simd};

/// A `u8` in each of 32 lanes. Sums wrap.
#[derive(Clone, Copy)]
pub(crate) struct Bytes(pub(super) Register);

impl Simd {
    /// The bytes of any 32-byte value.
    #[inline(always)]
    pub fn bytes(self, value: impl Pod) -> Bytes {
        Bytes(cast(value))
    }

    /// The sum of each register's bytes.
    #[inline(always)]
    pub fn four_totals(self, [a, b, c, d]: [Bytes; 4]) -> [i32; 4] {
        proven!(four_totals([a.0, b.0, c.0, d.0]))
    }

    /// For each lane, the sum of one register's bytes.
    #[inline(always)]
    pub fn totals(self, registers: &[Bytes; LANES]) -> Ints {
        let [a, b, c, d, e, f, g, h] = *registers;
        let (low, high) = (
            self.four_totals([a, b, c, d]),
            self.four_totals([e, f, g, h]),
        );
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
        Self(proven!(count_ones((self ^ other).0)))
    }

    /// Rounds halves up.
    #[inline(always)]
    pub fn mean(self, other: Self) -> Self {
        Self(proven!(mean_bytes(self.0, other.0)))
    }

    #[inline(always)]
    pub fn lowest_bits(self) -> Self {
        self & Self(cast([1u8; 32]))
    }

    /// The sum of all.
    #[inline(always)]
    pub fn total(self) -> i32 {
        proven!(total(self.0))
    }
}

operators! {
    Bytes:
    Add::add = add_bytes,
    Sub::sub = sub_bytes,
    BitAnd::bitand = and,
    BitOr::bitor = or,
    BitXor::bitxor = xor,
}

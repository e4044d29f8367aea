//! The linear part of an affine warp.

use mvflow_core::anchor::{LEVER_BITS, MAX_STRETCH, MAX_WARP_ENTRY, RADIUS};
use mvflow_core::track::fixed::{FRACTION_BITS, ONE};

use crate::track::Pair;

/// A 2x2 matrix, row by row, with the fractional bits of a position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Warp(pub [i32; 4]);

impl Warp {
    pub const IDENTITY: Self = Self([ONE, 0, 0, ONE]);

    /// The image of an offset of whole pixels.
    pub fn at(self, x: i32, y: i32) -> Pair {
        let [a, b, c, d] = self.0;
        Pair::new(a * x + b * y, c * x + d * y)
    }

    /// The image of a displacement of a few pixels.
    pub fn apply(self, displacement: Pair) -> Pair {
        self.at(displacement.x, displacement.y).nearest()
    }

    /// This after the inverse of a small `deformation`, to first order, which needs no division.
    pub fn undoing(self, [a, b, c, d]: [i32; 4]) -> Self {
        let (bits, most) = (FRACTION_BITS + LEVER_BITS, MAX_WARP_ENTRY as i32);
        let (left, right) = (self.at(a, c), self.at(b, d));
        let change =
            [left.x, right.x, left.y, right.y].map(|sum| (sum + (1 << (bits - 1))) >> bits);
        Self(std::array::from_fn(|index| {
            (self.0[index] - change[index]).clamp(-most, most)
        }))
    }

    /// How far the warped patch reaches from its centre, on each axis.
    pub fn reach(self) -> Pair {
        Self(self.0.map(i32::abs)).at(RADIUS as i32, RADIUS as i32)
    }

    /// The largest difference between an entry and the identity's.
    pub fn change(self) -> u32 {
        let [a, b, c, d] = self.0;
        (Pair::new(a - ONE, b).magnitude()).max(Pair::new(c, d - ONE).magnitude())
    }

    /// The singular values are half the sum and half the difference of two lengths: those of the part
    /// that turns and scales, and of the part that shears.
    pub fn is_overstretched(self) -> bool {
        let [a, b, c, d] = self.0;
        let length = |x: i32, y: i32| ((x * x) as u32 + (y * y) as u32).isqrt() as i32;
        let (turn, shear) = (length(a + d, c - b), length(a - d, c + b));
        let most = MAX_STRETCH as i32;
        turn + shear > 2 * ONE * most || (turn - shear) * most < 2 * ONE
    }
}

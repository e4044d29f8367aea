//! Sums of absolute differences between bytes.

use super::arch::Register;
use super::{Bytes, Ints, LANES, Simd};

/// The differences of up to 256 pairs of bytes, partly added up in a way that suits the processor.
#[derive(Clone, Copy)]
pub(crate) struct Distances(Register);

impl Simd {
    #[inline(always)]
    pub fn no_distances(self) -> Distances {
        Distances(self.splat(0).0)
    }

    /// For each lane, the sum of one of `distances`.
    #[inline(always)]
    pub fn sums(self, distances: &[Distances; LANES]) -> Ints {
        let [a, b, c, d, e, f, g, h] = *distances;
        let low = proven!(four_sums([a.0, b.0, c.0, d.0]));
        let high = proven!(four_sums([e.0, f.0, g.0, h.0]));
        Ints(proven!(join(low, high)))
    }
}

impl Bytes {
    #[inline(always)]
    pub fn distances(self, other: Self) -> Distances {
        Distances(proven!(distances(self.0, other.0)))
    }
}

operators!(Distances: Add::add = add_shorts);

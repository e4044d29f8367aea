//! Reading census codes into registers.

use mvflow_core::motion::tuning::MARGIN;

use super::xys::Xys;
use crate::motion::census::Census;
use crate::motion::xy::Xy;
use crate::simd::{Area, Ints, Simd};

impl Census {
    /// The codes of a rectangle, whose top left one has the index `corner`.
    #[inline(always)]
    pub fn area(&self, simd: Simd, corner: u32, size: [u8; 2]) -> Area<'_> {
        simd.area(self.all(), corner, self.stride(), size)
    }

    /// The [`index_of`](Self::index_of) each pixel.
    #[inline(always)]
    pub fn indices_of(&self, pixels: Xys) -> Ints {
        pixels.y * self.stride() + pixels.x + self.index_of(Xy::default())
    }

    /// The index of the [`readable`](Self::readable) position nearest to each start.
    #[inline(always)]
    pub fn readable_indices(&self, starts: Xys) -> Ints {
        let (size, margin) = (self.size(), MARGIN as i32);
        let last = Xy::new(size.width as i32 - 1, size.height as i32 - 1 + margin);
        self.indices_of(starts.clamp(Xy::new(-margin, -margin), last))
    }
}

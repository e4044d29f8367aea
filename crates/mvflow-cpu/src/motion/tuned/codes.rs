//! Where the census codes of eight pixels lie.

use mvflow_core::motion::tuning::MARGIN;

use super::xys::Xys;
use crate::motion::census::Census;
use crate::motion::xy::Xy;
use crate::simd::Ints;

impl Census {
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

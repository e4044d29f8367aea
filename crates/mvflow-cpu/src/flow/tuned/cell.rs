//! The vectors that cells give eight pixels.

use mvflow_core::flow::tuning::CELL;
use mvflow_core::motion::tuning::{GRADIENT_BITS, VECTOR_BITS};

use crate::flow::cell::{Cells, SIDE};
use crate::motion::tuned::affines::Affines;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::Ints;

impl Cells {
    /// [`picked`](Self::picked) in each lane.
    #[inline(always)]
    pub(super) fn picked_by(&self, pickers: Xys, pixels: Xys) -> Xys {
        let places = cells_of(pickers);
        let indices = places.y * self.0.grid.width + places.x;
        let (rows, shifts) = (pickers.y & (CELL - 1), (pickers.x & (CELL - 1)) << 1);
        let models = Affines::gather(
            pixels.simd(),
            #[inline(always)]
            |lane| {
                let cell = &self.0.values[indices.indices()[lane] as usize];
                let picks = u32::from(cell.picks[rows.indices()[lane] as usize % SIDE]);
                &cell.models[picks.wrapping_shr(shifts.indices()[lane]) as usize & 3]
            },
        );
        vectors_at(&models, places, pixels)
    }

    /// [`round_trip`](Self::round_trip) in each lane.
    #[inline(always)]
    pub(super) fn round_trips(&self, pixels: Xys, vectors: Xys) -> Ints {
        let there = destinations(pixels, vectors).within(self.size());
        (vectors + self.picked_by(there, there)).length()
    }
}

#[inline(always)]
pub(super) fn cells_of(pixels: Xys) -> Xys {
    pixels >> CELL.ilog2()
}

/// [`vector_at`](crate::flow::cell::vector_at) in each lane.
#[inline(always)]
pub(super) fn vectors_at(models: &Affines, places: Xys, pixels: Xys) -> Xys {
    let offsets = (pixels - places * CELL) * 2 - Xy::new(1, 1) * (CELL as i32 - 1);
    models.vector + (models.gradient.over(offsets)).round_off(GRADIENT_BITS + 1 - VECTOR_BITS)
}

#[inline(always)]
pub(super) fn destinations(pixels: Xys, vectors: Xys) -> Xys {
    pixels + vectors.round_off(VECTOR_BITS)
}

//! A cell's candidate models, and which of them each of its pixels has picked.

use bytemuck::Zeroable;
use mvflow_core::Size;
use mvflow_core::flow::tuning::{CANDIDATES, CELL};
use mvflow_core::motion::tuning::{GRADIENT_BITS, VECTOR_BITS};

use crate::motion::affine::Affine;
use crate::motion::field::Field;
use crate::motion::xy::Xy;

/// A cell's side.
pub(super) const SIDE: usize = CELL as usize;

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Cell {
    /// Described around this cell's middle. The first is its own.
    pub models: [Affine; CANDIDATES as usize],
    /// What each costs a pixel for coming from elsewhere.
    pub penalties: [u8; CANDIDATES as usize],
    /// How many of them are in use.
    pub count: u8,
    /// The error to expect of any of its pixels, in 1/64 px.
    pub doubt: u16,
    /// For each row, two bits a pixel from the lowest up: the index of its model.
    pub picks: [u16; SIDE],
}

impl Cell {
    /// With no model but its own, and no doubt.
    #[inline(always)]
    pub fn alone(own: Affine) -> Self {
        Self {
            models: [own; CANDIDATES as usize],
            count: 1,
            ..Self::zeroed()
        }
    }

    /// Adds a model, for which there must be room.
    #[inline(always)]
    pub fn keep(&mut self, model: Affine, penalty: u32) {
        let slot = usize::from(self.count);
        (self.models[slot], self.penalties[slot]) = (model, penalty as u8);
        self.count += 1;
    }

    /// Whether its pixels have a choice.
    #[inline(always)]
    pub fn is_contested(&self) -> bool {
        self.count > 1
    }
}

/// One direction's cells.
pub(super) struct Cells(pub Field<Cell>);

impl Cells {
    #[inline(always)]
    pub fn size(&self) -> Size {
        self.0.stage.size
    }

    /// The nearest cell of the grid.
    #[inline(always)]
    pub fn at(&self, place: Xy) -> &Cell {
        &self.0.values[place.index_in(self.0.grid)]
    }

    /// The vector that `pixel` gets from the model that `picker` has picked. That is in a cell.
    #[inline(always)]
    pub fn picked(&self, picker: Xy, pixel: Xy) -> Xy {
        let (place, local) = (cell_of(picker), picker.map(|at| at & (CELL as i32 - 1)));
        let cell = &self.0.values[index_of(place, self.0.grid)];
        let pick = cell.picks[local.y as usize] >> (local.x << 1) & 3;
        vector_at(&cell.models[usize::from(pick)], place, pixel)
    }

    /// The round trip of a pixel of the other frame, which `vector` brings to this one.
    #[inline(always)]
    pub fn round_trip(&self, pixel: Xy, vector: Xy) -> u32 {
        let there = destination(pixel, vector).within(self.size());
        (vector + self.picked(there, there)).length()
    }
}

#[inline(always)]
pub(super) fn cell_of(pixel: Xy) -> Xy {
    pixel.map(|at| at >> CELL.ilog2())
}

/// The row-major index of a position that is inside `size`.
#[inline(always)]
pub(super) fn index_of(position: Xy, size: Size) -> usize {
    (position.y as u32)
        .wrapping_mul(size.width)
        .wrapping_add(position.x as u32) as usize
}

/// The vector, in 1/64 px, that a model of the cell at `place` gives any pixel.
#[inline(always)]
pub(super) fn vector_at(model: &Affine, place: Xy, pixel: Xy) -> Xy {
    // The cell's middle lies between pixels, so the offset is in halves and the change in 1/512 px.
    let offset = (pixel - place * CELL as i32) * 2 - Xy::new(1, 1) * (CELL as i32 - 1);
    model.vector
        + model
            .gradient
            .over(offset)
            .round_off(GRADIENT_BITS + 1 - VECTOR_BITS)
}

/// The whole pixel that `vector` takes `pixel` to.
#[inline(always)]
pub(super) fn destination(pixel: Xy, vector: Xy) -> Xy {
    pixel + vector.round_off(VECTOR_BITS)
}

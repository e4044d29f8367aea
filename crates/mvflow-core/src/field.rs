//! Smooth fields of vectors, which interpolation and denoising read between their cells.

use crate::search::{BlockSize, SearchSettings};

/// The side of a field's cells is two to this power.
pub const FIELD_CELL_BITS: u32 = 3;

/// Fraction bits of a field's vectors, which are `i16` pairs and so reach 2,047 pixels.
pub const FIELD_BITS: u32 = 4;

/// Fraction bits of a place between cells. They put every pixel of a cell of 8 at its exact place.
pub const BETWEEN_BITS: u32 = 4;

/// The true-motion search that fields are made from.
pub fn search_settings() -> SearchSettings {
    let mut settings = SearchSettings::motion();
    (settings.block, settings.half_size) = (BlockSize::B8, false);
    settings
}

//! The shaders that load and reduce frames, and how a pyramid lies in its buffer.

use crate::common::{PACKED_DOT, REALIGN};
use crate::shared::shared_struct;
use crate::{Binding, Shader, WgslType};

shared_struct! {
    /// Where one level lies in a pyramid's buffer of `u32` words.
    ///
    /// Pixel (x, y) is byte `x % 4`, counting from the lowest, of word
    /// `offset + y * stride + x / 4`. Offset and stride are multiples of four words. The bytes that
    /// pad a row are undefined, and at least four readable words follow the last level.
    Level {
        /// Words before the first row.
        offset: u32,
        /// Words from one row to the next.
        stride: u32,
        /// Pixels in a row.
        width: u32,
        /// Rows.
        height: u32,
    }
}

impl<const N: usize> WgslType for [Level; N] {
    fn wgsl() -> String {
        format!("array<Level, {N}>")
    }
}

/// Reductions in one dispatch of [`pyramid`]. A fourth would more than double the rims' work.
pub const STEPS_PER_DISPATCH: u32 = 3;

/// The width in words of a workgroup's tile on the last of those levels.
pub const TILE_WORDS: u32 = 4;

/// The height of that tile. A taller one wastes less on its rim, but leaves fewer workgroups.
pub const TILE_ROWS: u32 = 8;

/// Words across and rows down that a workgroup of the other shaders here writes.
pub const LOAD_SIDE: u32 = 16;

shared_struct! {
    /// The parameters of [`pyramid`].
    PyramidParams {
        /// The level to read, then the three after it.
        levels: [Level; 4],
        /// For each new level, the first four taps of its first column, last column, first row and
        /// last row, a byte each, with the border folded in.
        edge_taps: [[u32; 4]; 3],
        /// How many of the new levels to store.
        steps: u32,
    }
}

shared_struct! {
    /// The parameters of [`load_texture`].
    LoadTextureParams {
        /// Level 0.
        level: Level,
        /// Red's share of grey, in 256ths.
        red: u32,
        /// Green's share.
        green: u32,
        /// Blue's share.
        blue: u32,
        /// 1 if loading a texel decodes sRGB, else 0.
        srgb: u32,
    }
}

shared_struct! {
    /// The parameters of [`load_buffer`].
    LoadBufferParams {
        /// Level 0.
        level: Level,
        /// Bytes before the frame's first row.
        offset: u32,
        /// Bytes from one of its rows to the next.
        stride: u32,
    }
}

shared_struct! {
    /// The parameters of [`reduce`].
    ReduceParams {
        /// The source columns that stand at -2, -1, width and width + 1.
        columns_outside: [u32; 4],
        /// The same for rows.
        rows_outside: [u32; 4],
        /// The source's width and height in pixels.
        size: [u32; 2],
        /// Words from one source row to the next.
        source_stride: u32,
        /// Words from one reduced row to the next.
        reduced_stride: u32,
        /// Samples in a pixel.
        channels: u32,
    }
}

/// Up to three reductions of an 8-bit grey level, within one pyramid buffer.
pub fn pyramid() -> Shader {
    Shader {
        name: "pyramid",
        constants: vec![("TILE_WORDS", TILE_WORDS), ("TILE_ROWS", TILE_ROWS)],
        structs: vec![Level::LAYOUT, PyramidParams::LAYOUT],
        files: vec![PACKED_DOT, include_str!("../wgsl/pyramid/pyramid.wgsl")],
        bindings: vec![Binding::Write],
    }
}

/// From a texture to level 0.
pub fn load_texture() -> Shader {
    Shader {
        name: "load_texture",
        constants: vec![("LOAD_SIDE", LOAD_SIDE)],
        structs: vec![Level::LAYOUT, LoadTextureParams::LAYOUT],
        files: vec![include_str!("../wgsl/pyramid/load_texture.wgsl")],
        bindings: vec![Binding::Texture, Binding::Write],
    }
}

/// From a buffer of grey rows to level 0.
pub fn load_buffer() -> Shader {
    Shader {
        name: "load_buffer",
        constants: vec![("LOAD_SIDE", LOAD_SIDE)],
        structs: vec![Level::LAYOUT, LoadBufferParams::LAYOUT],
        files: vec![REALIGN, include_str!("../wgsl/pyramid/load_buffer.wgsl")],
        bindings: vec![Binding::Read, Binding::Write],
    }
}

/// One reduction of an image whose samples have 8, 16 or (as floats) 32 bits.
pub fn reduce(sample_bits: u32) -> Shader {
    Shader {
        name: "reduce",
        constants: vec![("LOAD_SIDE", LOAD_SIDE), ("SAMPLE_BITS", sample_bits)],
        structs: vec![ReduceParams::LAYOUT],
        files: vec![include_str!("../wgsl/pyramid/reduce.wgsl")],
        bindings: vec![Binding::Read, Binding::Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![
        pyramid(),
        load_texture(),
        load_buffer(),
        reduce(8),
        reduce(16),
        reduce(32),
    ]
}

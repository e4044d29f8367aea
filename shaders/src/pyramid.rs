//! The shaders that load and reduce frames, and how a pyramid lies in its buffer.

use mvflow_core::frame::GAIN_BITS;

use crate::common::{MIRROR, PACKED_DOT, REALIGN};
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

const GREY: &str = include_str!("../wgsl/pyramid/grey.wgsl");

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
        /// For each new level, the first four taps of its first column and of its last, a byte each,
        /// with the border folded in. Two unused words follow.
        edge_taps: [[u32; 4]; 3],
        /// How many of the new levels to store.
        steps: u32,
    }
}

shared_struct! {
    /// How stored samples become grey: the fields of [`mvflow_core::frame::GreyMap`].
    GreyMap {
        /// The shares of the first three samples, and a fourth that is unused.
        weights: [u32; 4],
        /// Samples in a pixel.
        channels: u32,
        /// Bytes in a sample.
        sample_bytes: u32,
        /// Unused low bits of a stored value.
        shift: u32,
        /// The sample that becomes 0.
        black: u32,
        /// How far above it lies the sample that becomes 255.
        span: u32,
        /// Levels for each step of the sample, with [`GAIN_BITS`] fraction bits.
        gain: u32,
        /// What is added before those bits are dropped.
        rounding: u32,
        /// 1 if the stored bytes are the grey already, else 0.
        is_identity: u32,
    }
}

shared_struct! {
    /// The parameters of [`load_texture`] and [`load_buffer`].
    LoadParams {
        /// Level 0, or the plane to fill.
        level: Level,
        /// What the frame's samples mean.
        grey: GreyMap,
        /// In a buffer, the bytes before the frame's first row.
        offset: u32,
        /// In a buffer, the bytes from one row to the next.
        stride: u32,
        /// In a texture, the stored value that loads as 1.0.
        largest_texel: u32,
        /// 1 if loading a texel decodes sRGB, else 0.
        srgb: u32,
        /// 0 to make grey. Else one channel is copied as it is, in samples of this many bytes.
        copied_bytes: u32,
        /// That channel's place in a pixel.
        channel: u32,
        /// Unused.
        pad: [u32; 2],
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
        files: vec![
            MIRROR,
            PACKED_DOT,
            include_str!("../wgsl/pyramid/pyramid.wgsl"),
        ],
        bindings: vec![Binding::Write],
    }
}

/// From a texture to level 0, or to one plane of a whole frame.
pub fn load_texture() -> Shader {
    let files = vec![GREY, include_str!("../wgsl/pyramid/load_texture.wgsl")];
    load("load_texture", files, Binding::Texture)
}

/// From a buffer of rows to the same.
pub fn load_buffer() -> Shader {
    let files = vec![
        REALIGN,
        GREY,
        include_str!("../wgsl/pyramid/load_buffer.wgsl"),
    ];
    load("load_buffer", files, Binding::Read)
}

fn load(name: &'static str, files: Vec<&'static str>, source: Binding) -> Shader {
    Shader {
        name,
        constants: vec![("LOAD_SIDE", LOAD_SIDE), ("GAIN_BITS", GAIN_BITS)],
        structs: vec![Level::LAYOUT, GreyMap::LAYOUT, LoadParams::LAYOUT],
        files,
        bindings: vec![source, Binding::Write],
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

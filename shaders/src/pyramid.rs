//! The shaders that load and reduce frames, and how a pyramid lies in its buffer.

use crate::shared::shared_struct;
use crate::{Shader, WgslType};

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

pub(crate) fn variants() -> Vec<Shader> {
    Vec::new()
}

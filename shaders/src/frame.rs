//! How the planes of a whole frame lie in their buffer.

use mvflow_core::frame::{self, FrameLayout, MAX_CHANNELS, PlaneLayout};

use crate::WgslType;
use crate::common::constants;
use crate::shared::shared_struct;

/// What `wgsl/common/sample.wgsl` needs, beside [`FramePlane`].
pub const SAMPLE_CONSTANTS: [(&str, u32); 2] = constants!(frame: POSITION_BITS, TAP_BITS);

shared_struct! {
    /// The fields of a [`PlaneLayout`].
    FramePlane {
        /// Samples across and down.
        size: [u32; 2],
        /// 1 for each axis along which it has half of the frame's pixels, else 0.
        subsampling: [u32; 2],
        /// Where its first sample lies in the frame, as a position.
        origin: [i32; 2],
        /// Words before the first row.
        offset: u32,
        /// Words from one row to the next.
        stride: u32,
        /// The largest sample of its depth.
        largest: u32,
        /// 1 if a sample has two bytes, else 0.
        is_deep: u32,
        /// Unused.
        pad: [u32; 2],
    }
}

impl<const N: usize> WgslType for [FramePlane; N] {
    fn wgsl() -> String {
        format!("array<FramePlane, {N}>")
    }
}

impl From<&PlaneLayout> for FramePlane {
    fn from(plane: &PlaneLayout) -> Self {
        Self {
            size: [plane.size.width, plane.size.height],
            subsampling: plane.subsampling,
            origin: plane.origin,
            offset: plane.offset,
            stride: plane.stride,
            largest: plane.largest,
            is_deep: plane.is_deep.into(),
            pad: [0; 2],
        }
    }
}

/// A frame's planes. Those that it lacks are empty.
pub fn planes(layout: &FrameLayout) -> [FramePlane; MAX_CHANNELS] {
    std::array::from_fn(|index| (layout.planes().get(index).map(Into::into)).unwrap_or_default())
}

//! How the planes of a whole frame lie in their buffer.

use mvflow_core::field::FIELD_CELL_BITS;
use mvflow_core::frame::{self, FrameLayout, PlaneLayout};

use crate::common::{Constant, PACKED_DOT, REALIGN, constants};
use crate::shared::shared_struct;
use crate::{Binding, Shader};

/// Threads across and down a workgroup of the kernels that give a thread to each word or cell.
pub const TILE: [u32; 2] = [16, 8];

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

shared_struct! {
    /// The parameters of every kernel that samples one plane of whole frames.
    PlaneParams {
        /// The plane, which lies alike in all the frames.
        plane: FramePlane,
        /// Columns and rows of the kernel's cells, if it has any.
        grid: [u32; 2],
        /// Columns and rows of a field's cells.
        field_grid: [u32; 2],
        /// Steps that each kernel explains.
        spacing: [u32; 2],
        /// The plane's place among the frame's.
        index: u32,
        /// The samples from black to white.
        span: u32,
    }
}

impl PlaneParams {
    /// For plane `index`, with no cells of the kernel's own.
    pub fn new(layout: &FrameLayout, index: usize) -> Self {
        let fields = layout.size().cells(1 << FIELD_CELL_BITS);
        Self {
            plane: (&layout.planes()[index]).into(),
            field_grid: [fields.width, fields.height],
            index: index as u32,
            ..Self::default()
        }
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

/// A shader with [`PlaneParams`] and the functions of `wgsl/common/sample.wgsl`.
pub(crate) fn sampling(
    name: &'static str,
    constants: &[Constant],
    files: &[&'static str],
    bindings: &[Binding],
) -> Shader {
    let tile = [("COLUMNS", TILE[0]), ("ROWS", TILE[1])];
    let common = [
        PACKED_DOT,
        REALIGN,
        include_str!("../wgsl/common/sample.wgsl"),
    ];
    Shader {
        name,
        constants: [
            &tile,
            &constants![frame: POSITION_BITS, TAP_BITS],
            constants,
        ]
        .concat(),
        structs: vec![FramePlane::LAYOUT, PlaneParams::LAYOUT],
        files: [&common, files].concat(),
        bindings: bindings.to_vec(),
    }
}

//! The shader that warps a frame by a flow.

use mvflow_core::warp as shared;

use crate::Binding::{Read, Write};
use crate::Shader;
use crate::common::{PACKED_DOT, REALIGN, SAMPLE, constants};
use crate::frame::{FramePlane, SAMPLE_CONSTANTS};
use crate::shared::shared_struct;

/// Words across a workgroup, and rows down it.
pub const TILE: [u32; 2] = [16, 8];

shared_struct! {
    /// The parameters of [`warp`].
    WarpParams {
        /// The plane, which lies alike in both frames.
        plane: FramePlane,
        /// Vectors from one row of the flow to the next.
        vector_stride: u32,
        /// Unused.
        pad0: u32,
        /// Unused.
        pad1: [u32; 2],
    }
}

/// One plane: from a frame and a flow's vectors, into another frame.
pub fn warp() -> Shader {
    let [columns, rows] = TILE;
    let tile = [("COLUMNS", columns), ("ROWS", rows)];
    Shader {
        name: "warp",
        constants: [
            &tile[..],
            &SAMPLE_CONSTANTS,
            &constants![shared: UNKNOWN_BITS],
        ]
        .concat(),
        structs: vec![FramePlane::LAYOUT, WarpParams::LAYOUT],
        files: vec![
            PACKED_DOT,
            REALIGN,
            SAMPLE,
            include_str!("../wgsl/warp/warp.wgsl"),
        ],
        bindings: vec![Read, Read, Write],
    }
}

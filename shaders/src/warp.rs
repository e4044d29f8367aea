//! The shaders that resample a frame: along a flow, or under an affine map.

use mvflow_core::warp as shared;

use crate::Binding::{Read, Write};
use crate::Shader;
use crate::common::{Constant, constants};
use crate::frame::sampling;

/// One plane: from a frame and a flow's vectors, into another frame. Its parameters' `spacing` has the
/// vectors from one row of the flow to the next.
pub fn warp() -> Shader {
    resampling(
        "warp",
        constants![shared: UNKNOWN_BITS],
        include_str!("../wgsl/warp/by_flow.wgsl"),
    )
}

/// The same with an affine map for each plane in the place of the vectors.
pub fn transform() -> Shader {
    resampling(
        "transform",
        constants![shared: MAP_BITS],
        include_str!("../wgsl/warp/by_map.wgsl"),
    )
}

fn resampling(name: &'static str, constants: [Constant; 1], positions: &'static str) -> Shader {
    let files = [positions, include_str!("../wgsl/warp/warp.wgsl")];
    sampling(name, &constants, &files, &[Read, Read, Write])
}

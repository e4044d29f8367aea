//! The shaders of frame interpolation. The CPU twins of the same names explain the method.
//!
//! Each binds one buffer of cells, whose layout `wgsl/interpolate/layout.wgsl` gives.

use mvflow_core::interpolate::{self as shared, CANDIDATES};

use crate::Binding::{self, Read, Write};
use crate::Shader;
use crate::common::{NO_FRAMES, TWO_FRAMES, constants};
use crate::field::reading_cells;

/// The words before the cells: the moment's phase and its two bends.
pub const HEADER_WORDS: u32 = 4;

/// The words of a cell: the four ends of its paths, and each candidate's error and weight.
pub const CELL_WORDS: u32 = 4 + 2 * CANDIDATES;

/// From the fields of the pair before, this pair and the pair after, into the cells.
pub fn paths() -> Shader {
    shader(
        "interpolate_paths",
        [NO_FRAMES, include_str!("../wgsl/interpolate/paths.wgsl")],
        &[Read, Read, Read, Write],
    )
}

/// From the two frames into the cells. Its dispatch has the grid's rows for each candidate.
pub fn errors() -> Shader {
    shader(
        "interpolate_errors",
        [TWO_FRAMES, include_str!("../wgsl/interpolate/errors.wgsl")],
        &[Read, Read, Write],
    )
}

/// From the cells' errors to their weights.
pub fn weigh() -> Shader {
    shader(
        "interpolate_weigh",
        [NO_FRAMES, include_str!("../wgsl/interpolate/weigh.wgsl")],
        &[Write],
    )
}

/// One plane: from the two frames and the cells, into the result.
pub fn blend() -> Shader {
    shader(
        "interpolate_blend",
        [TWO_FRAMES, include_str!("../wgsl/interpolate/blend.wgsl")],
        &[Read, Read, Read, Write],
    )
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![paths(), errors(), weigh(), blend()]
}

fn shader(name: &'static str, [frames, file]: [&'static str; 2], bindings: &[Binding]) -> Shader {
    let tuning = constants![shared:
        BEND_BITS, BEND_SPACING, CANDIDATE_REACH, CANDIDATES, CELL_BITS, ERROR_FLOOR, LEAVING_ERROR,
        LEAST_WEIGHT, PHASE_BITS, SAME_PATH
    ];
    let constants = [&tuning[..], &[("HEADER_WORDS", HEADER_WORDS)]].concat();
    reading_cells(
        name,
        &constants,
        &[
            frames,
            include_str!("../wgsl/interpolate/layout.wgsl"),
            file,
        ],
        bindings,
    )
}

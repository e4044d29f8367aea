//! The shaders of dense flow. The CPU twins of the same names explain the method.
//!
//! Each binds the cells' records first. All but [`candidates`] work on one direction, with a row of
//! workgroups for each row of cells.

use mvflow_core::flow::tuning;
use mvflow_core::motion::tuning as search;

use crate::Binding::{self, Read, Write};
use crate::Shader;
use crate::common::{Constant, REALIGN, constants};
use crate::motion::{AFFINE, CODES, CodePlane};
use crate::shared::shared_struct;

/// The words of one cell's record, which `cells.wgsl` lays out.
pub const RECORD_WORDS: u32 = 32;

/// Columns and rows of cells in a workgroup of [`candidates`].
pub const CANDIDATES_TILE: [u32; 2] = [16, 4];

/// Cells across a workgroup of each of the others.
pub const COLUMNS: u32 = 8;

shared_struct! {
    /// The parameters of all of them.
    FlowParams {
        /// The search's codes of the whole frames.
        codes: CodePlane,
        /// Columns and rows of cells.
        grid: [i32; 2],
        /// 0 from the first frame to the second, and 1 for the reverse.
        direction: u32,
        /// The first word of the search's models.
        models: u32,
        /// The first word of their confidences.
        confidences: u32,
        /// Words from one row of a pyramid's level 0 to the next.
        grey_stride: u32,
        /// Vectors from one row of the result to the next.
        vector_stride: u32,
        /// Words from one row of its masks to the next.
        mask_stride: u32,
    }
}

/// Each cell's candidates, from the search's fields. Rows of workgroups take the directions in turn.
pub fn candidates() -> Shader {
    let [columns, rows] = CANDIDATES_TILE;
    let constants = [
        &[("COLUMNS", columns), ("ROWS", rows)][..],
        &constants![tuning: CANDIDATES, DISTINCT, FAR_RING, MAX_DISSENT, NEIGHBOUR_COST],
    ];
    let files = [include_str!("../wgsl/flow/candidates.wgsl")];
    on_cells("flow_candidates", &constants, &files, &[Write, Read])
}

/// Each pixel's pick, from its own frame's codes, the other frame's, and its own frame's pyramid.
pub fn choose() -> Shader {
    let constants = [
        &[("COLUMNS", COLUMNS)][..],
        &constants![search: MARGIN, OUTSIDE_COST],
        &constants![tuning:
            ALIKE, BIT_COST, CANDIDATES, GREY_SHIFT, LEAVING_COST, MAX_ROUND_TRIP_COST, NO_GREY,
            ROUND_TRIP_STEP
        ],
    ];
    let files = [REALIGN, CODES, include_str!("../wgsl/flow/choose.wgsl")];
    on_cells(
        "flow_choose",
        &constants,
        &files,
        &[Write, Read, Read, Read],
    )
}

/// Which picks the opposite direction confirms.
pub fn confirm() -> Shader {
    let constants = [
        &[("COLUMNS", COLUMNS)][..],
        &constants![tuning: CONFIRMED_ROUND_TRIP],
    ];
    let files = [include_str!("../wgsl/flow/confirm.wgsl")];
    on_cells("flow_confirm", &constants, &files, &[Write])
}

/// The result: from the frame's pyramid, into the vectors and the masks.
pub fn render() -> Shader {
    let constants = [
        &[("COLUMNS", COLUMNS)][..],
        &constants![tuning:
            CONFIRMED_TAP_WEIGHT, HALF_CONFIDENCE, MAX_TAP_DISTANCE, MEDIAN_STEP,
            OCCLUDED_ROUND_TRIP, OCCLUDED_SHARE, SAME_SURFACE, TAP_GREY_STEP, TAP_WEIGHT
        ],
    ];
    let files = [
        include_str!("../wgsl/flow/median.wgsl"),
        include_str!("../wgsl/flow/render.wgsl"),
    ];
    on_cells(
        "flow_render",
        &constants,
        &files,
        &[Read, Read, Write, Write],
    )
}

/// A shader that works on the cells' records, with what it needs besides.
fn on_cells(
    name: &'static str,
    constants: &[&[Constant]],
    files: &[&'static str],
    bindings: &[Binding],
) -> Shader {
    let mut constants = constants.concat();
    constants.extend([("RECORD_WORDS", RECORD_WORDS), ("CELL", tuning::CELL)]);
    constants.extend(constants![search: GRADIENT_BITS, VECTOR_BITS]);
    Shader {
        name,
        constants,
        structs: vec![CodePlane::LAYOUT, FlowParams::LAYOUT],
        files: [&[AFFINE, include_str!("../wgsl/flow/cells.wgsl")], files].concat(),
        bindings: bindings.to_vec(),
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![candidates(), choose(), confirm(), render()]
}

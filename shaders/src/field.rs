//! Smooth fields of vectors, and reading cells between their centres.

use mvflow_core::field as shared;

use crate::Binding::{self, Read, Write};
use crate::Shader;
use crate::common::{Constant, VECTOR, constants};
use crate::frame::{TILE, sampling};
use crate::shared::shared_struct;

shared_struct! {
    /// The parameters of [`smooth_field`].
    SmoothParams {
        /// Columns and rows of cells.
        grid: [u32; 2],
        /// What a neighbour weighs, in sixteenths.
        smoothing: u32,
        /// Unused.
        padding: u32,
    }
}

/// From the true-motion search's buffer into one of packed vectors, the first direction's and then the
/// second's. Its dispatch has a thread for each cell of twice the rows.
pub fn smooth_field() -> Shader {
    Shader {
        name: "smooth_field",
        constants: vec![
            ("COLUMNS", TILE[0]),
            ("ROWS", TILE[1]),
            ("FIELD_BITS", shared::FIELD_BITS),
        ],
        structs: vec![SmoothParams::LAYOUT],
        files: vec![VECTOR, include_str!("../wgsl/field/smooth_field.wgsl")],
        bindings: vec![Read, Write],
    }
}

/// A [`sampling`] shader that also has the functions of `wgsl/common/cells.wgsl`.
pub(crate) fn reading_cells(
    name: &'static str,
    constants: &[Constant],
    files: &[&'static str],
    bindings: &[Binding],
) -> Shader {
    let own = constants![shared: BETWEEN_BITS, FIELD_BITS, FIELD_CELL_BITS];
    let common = [VECTOR, include_str!("../wgsl/common/cells.wgsl")];
    sampling(
        name,
        &[&own, constants].concat(),
        &[&common, files].concat(),
        bindings,
    )
}

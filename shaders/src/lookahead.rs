//! The lookahead's own shader. Its searches and predictions are [block search's](crate::search).

use mvflow_core::lookahead::{INTRA_BITS, IntraMode, LookaheadSettings, pairs};

use crate::common::{REALIGN, VECTOR};
use crate::pyramid::Level;
use crate::search::{BITS, HADAMARD, PIXELS, TILES};
use crate::shared::shared_struct;
use crate::{Binding, Shader};

/// Blocks in one workgroup, side by side. With eight, 32 threads work on the same intra mode.
pub const BLOCKS: u32 = 8;
/// The cost from a reference that the video does not have.
pub const MISSING: u32 = u32::MAX;

/// The result's list of each block's least cost.
pub const BEST_COSTS: u32 = 0;
/// The list of the references that give it, one bit for each.
pub const BEST_REFERENCES: u32 = 1;
/// The list of intra costs.
pub const INTRA_COSTS: u32 = 2;
/// The list of intra modes.
pub const INTRA_MODES: u32 = 3;
/// Where the references' lists start. One list for each pair follows them.
pub const FIRST_REFERENCE_LIST: u32 = 4;
/// How many lists each reference has.
pub const LISTS_PER_REFERENCE: u32 = 4;
/// Among a reference's lists, its vectors.
pub const VECTORS: u32 = 0;
/// Its distortions.
pub const DISTORTIONS: u32 = 1;
/// Its costs.
pub const COSTS: u32 = 2;
/// Its predictors.
pub const PREDICTORS: u32 = 3;

shared_struct! {
    /// The costs of one frame.
    LookaheadParams {
        /// The scaled frame.
        plane: Level,
        /// Each intra mode's edge and slope, packed as vectors are.
        directions: [[u32; 4]; 3],
        /// The indices of each pair's references, packed as vectors are.
        pairs: [[u32; 4]; 2],
        /// Columns and rows of blocks.
        grid: [u32; 2],
        /// The cost of a bit.
        lambda: u32,
        /// How many references the settings have.
        reference_count: u32,
        /// How many pairs those make.
        pair_count: u32,
        /// One bit for each reference that this frame has.
        present: u32,
    }
}

/// Its bindings are the references' predictions, the source, and the result.
pub fn costs() -> Shader {
    let max_pairs = pairs(LookaheadSettings::MAX_REFERENCES).count();
    Shader {
        name: "lookahead",
        constants: vec![
            ("BLOCKS", BLOCKS),
            ("MISSING", MISSING),
            ("INTRA_BITS", INTRA_BITS),
            ("MODES", IntraMode::ALL.len() as u32),
            ("MODE_DC", IntraMode::Dc as u32),
            ("MODE_PLANAR", IntraMode::Planar as u32),
            ("MAX_PAIRS", max_pairs as u32),
            ("BEST_COSTS", BEST_COSTS),
            ("BEST_REFERENCES", BEST_REFERENCES),
            ("INTRA_COSTS", INTRA_COSTS),
            ("INTRA_MODES", INTRA_MODES),
            ("FIRST_REFERENCE_LIST", FIRST_REFERENCE_LIST),
            ("LISTS_PER_REFERENCE", LISTS_PER_REFERENCE),
            ("VECTORS", VECTORS),
            ("DISTORTIONS", DISTORTIONS),
            ("COSTS", COSTS),
            ("PREDICTORS", PREDICTORS),
        ],
        structs: vec![Level::LAYOUT, LookaheadParams::LAYOUT],
        files: vec![
            REALIGN,
            VECTOR,
            PIXELS,
            TILES,
            BITS,
            HADAMARD,
            include_str!("../wgsl/lookahead/intra.wgsl"),
            include_str!("../wgsl/lookahead/costs.wgsl"),
        ],
        bindings: vec![Binding::Read, Binding::Read, Binding::Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![costs()]
}

//! The lookahead's own shaders. Its searches and predictions are [block search's](crate::search).

use mvflow_core::lookahead::{INTRA_BITS, IntraMode, LookaheadSettings, pairs};

use crate::common::{PACKED_DOT, REALIGN, VECTOR};
use crate::pyramid::Level;
use crate::search::{BITS, PIXELS, SATD, TILES};
use crate::shared::shared_struct;
use crate::{Binding, Shader};

/// Blocks in one workgroup of [`intra`], side by side. With eight, 32 threads work on the same mode.
pub const INTRA_BLOCKS: u32 = 8;
/// The same for [`costs`].
pub const COST_BLOCKS: u32 = 32;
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

/// Each block's intra cost and mode. It binds what [`costs`] does, but reads nothing of the searches.
pub fn intra() -> Shader {
    let constants = [
        ("BLOCKS", INTRA_BLOCKS),
        ("PREDICTIONS", IntraMode::ALL.len() as u32),
        ("MODE_DC", IntraMode::Dc as u32),
        ("MODE_PLANAR", IntraMode::Planar as u32),
        ("INTRA_BITS", INTRA_BITS),
        ("INTRA_MODES", INTRA_MODES),
    ];
    let file = include_str!("../wgsl/lookahead/intra.wgsl");
    kernel("lookahead_intra", &constants, file)
}

/// All other costs, and the best. Its bindings are what the searches found, the source, and the
/// result.
pub fn costs() -> Shader {
    let max_pairs = pairs(LookaheadSettings::MAX_REFERENCES).count();
    let constants = [
        ("BLOCKS", COST_BLOCKS),
        ("PREDICTIONS", max_pairs as u32),
        ("MISSING", MISSING),
        ("BEST_COSTS", BEST_COSTS),
        ("BEST_REFERENCES", BEST_REFERENCES),
        ("FIRST_REFERENCE_LIST", FIRST_REFERENCE_LIST),
        ("LISTS_PER_REFERENCE", LISTS_PER_REFERENCE),
        ("VECTORS", VECTORS),
        ("DISTORTIONS", DISTORTIONS),
        ("COSTS", COSTS),
        ("PREDICTORS", PREDICTORS),
    ];
    let file = include_str!("../wgsl/lookahead/costs.wgsl");
    kernel("lookahead", &constants, file)
}

fn kernel(name: &'static str, constants: &[(&'static str, u32)], file: &'static str) -> Shader {
    let lists = include_str!("../wgsl/lookahead/lists.wgsl");
    Shader {
        name,
        constants: [constants, &[("INTRA_COSTS", INTRA_COSTS)]].concat(),
        structs: vec![Level::LAYOUT, LookaheadParams::LAYOUT],
        files: [
            &[PACKED_DOT, REALIGN, VECTOR, PIXELS, TILES, BITS],
            SATD,
            &[lists, file],
        ]
        .concat(),
        bindings: vec![Binding::Read, Binding::Read, Binding::Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![intra(), costs()]
}

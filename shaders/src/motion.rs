//! The shaders of the true-motion search. The CPU twins of the same names explain the method.
//!
//! All but [`census`] bind the fields first, then, if they match pixels, both frames' codes. Their
//! dispatches have twice the rows of workgroups that cover the grid: one set for each direction.

use crate::Binding::{self, Read, Write};
use crate::Shader;
use crate::common::{REALIGN, VECTOR};
use crate::pyramid::Level;
use crate::shared::shared_struct;

/// The most levels that [`census`] encodes, which suits the largest frame.
pub const CENSUS_LEVELS: usize = 8;

/// Words across a workgroup of [`census`].
pub const CENSUS_WORDS: u32 = 32;

/// Strips down a workgroup of [`census`].
pub const CENSUS_STRIPS: u32 = 4;

/// Rows that one thread of [`census`] writes; a plane has room for a whole number of strips.
/// More share more loads, but take more registers.
pub const STRIP_ROWS: u32 = 8;

/// Columns and rows of cells in a workgroup of [`propagate`] or [`median`], at eight threads a cell.
pub const TILE: [u32; 2] = [4, 2];

/// Columns and rows of cells in a workgroup of [`subpel`].
pub const SUBPEL_TILE: [u32; 2] = [16, 4];

shared_struct! {
    /// The parameters of [`census`].
    CensusParams {
        /// The levels to encode.
        levels: [Level; CENSUS_LEVELS],
        /// For each, its plane of codes: the first word, the words in a row, the first row of
        /// workgroups, and the rows. Codes are packed like pixels.
        planes: [[u32; 4]; CENSUS_LEVELS],
        /// How many of those are in use.
        count: u32,
        /// Pixels that a plane extends past each edge of its level; a multiple of 4.
        margin: u32,
    }
}

shared_struct! {
    /// The parameters of every other pass. A pair of fields is direction 0's packed `i16` vectors,
    /// row after row, then direction 1's.
    MotionParams {
        /// The level's width and height in pixels.
        size: [i32; 2],
        /// Its columns and rows of cells.
        grid: [i32; 2],
        /// Those of the fields that are read.
        input_grid: [i32; 2],
        /// Those of the predictors.
        blocks: [i32; 2],
        /// How often the frame was halved.
        level: u32,
        /// The binary logarithm of a cell's side.
        cell_shift: u32,
        /// The byte at which the code of pixel (0, 0) lies.
        codes_origin: u32,
        /// Words from one row of codes to the next.
        codes_stride: u32,
        /// The first word of the pair of fields that is read.
        input: u32,
        /// The right shift from a cell to its cell there.
        input_shift: u32,
        /// 2 if those vectors are of the level above, else 1.
        input_scale: i32,
        /// The first word of the pair that is written.
        output: u32,
        /// The first word of the confidences, a `u32` for each cell of the output.
        confidences: u32,
        /// 1 if there are predictors, else 0.
        guided: u32,
        /// The left shift from a cell to its first predictor.
        block_shift: u32,
        /// The largest component of a vector.
        longest: i32,
        /// Over how many cells slopes are extrapolated.
        stride: i32,
        /// What a pixel of disagreement with an unconfirmed neighbour costs.
        smoothness: u32,
        /// The finest step, in quarter pixels of the level.
        subpel_step: u32,
        /// This and the rest are the constants of the same names in the twin's schedule.
        seed_radius: u32,
        /// What a pixel of length costs in the full search.
        seed_length_cost: u32,
        /// The cost of leaving the frame.
        outside_cost: u32,
        /// The disagreement beyond which a neighbour pulls no harder.
        max_disagreement: u32,
        /// The longest round trip that confirms a vector.
        max_round_trip: u32,
        /// The disagreement up to which a confirmed cell tries no slopes.
        settled_disagreement: u32,
        /// How many unconfirmed vectors a confirmed one counts for.
        confirmed_weight: u32,
        /// How many cells away the median looks.
        median_reach: u32,
        /// The weight there of a cell's own confirmed vector.
        median_weight: u32,
        /// The rise in cost that earns full confidence.
        sure_slope: u32,
    }
}

/// The census codes of several levels: from a pyramid into a buffer of planes.
pub fn census() -> Shader {
    Shader {
        name: "motion_census",
        constants: vec![
            ("CENSUS_WORDS", CENSUS_WORDS),
            ("CENSUS_STRIPS", CENSUS_STRIPS),
            ("STRIP_ROWS", STRIP_ROWS),
        ],
        structs: vec![Level::LAYOUT, CensusParams::LAYOUT],
        files: vec![include_str!("../wgsl/motion/census.wgsl")],
        bindings: vec![Read, Write],
    }
}

/// The full search, with a workgroup for each cell.
pub fn seed() -> Shader {
    let files = [CODES, include_str!("../wgsl/motion/seed.wgsl")];
    pass("motion_seed", &[("PATCH_ROWS", 8)], &files, &[Read, Read])
}

/// One pass over windows of 8 or 16 pixels a side. It binds the predictors last.
pub fn propagate(window: u32) -> Shader {
    let files = [CODES, include_str!("../wgsl/motion/propagate.wgsl")];
    pass(
        "motion_propagate",
        &[("PATCH_ROWS", 8), ("WINDOW", window)],
        &files,
        &[Read, Read, Read],
    )
}

/// The vector median.
pub fn median() -> Shader {
    pass(
        "motion_median",
        &[],
        &[include_str!("../wgsl/motion/median.wgsl")],
        &[],
    )
}

/// Full-size vectors in quarter pixels, and confidences.
pub fn subpel() -> Shader {
    let constants = [
        ("PATCH_ROWS", 9),
        ("SUBPEL_COLUMNS", SUBPEL_TILE[0]),
        ("SUBPEL_ROWS", SUBPEL_TILE[1]),
    ];
    let files = [CODES, include_str!("../wgsl/motion/subpel.wgsl")];
    pass("motion_subpel", &constants, &files, &[Read, Read])
}

const FIELD: &str = include_str!("../wgsl/motion/field.wgsl");
const CODES: &str = include_str!("../wgsl/motion/codes.wgsl");

/// A shader that works on the fields, with what it needs besides.
fn pass(
    name: &'static str,
    constants: &[(&'static str, u32)],
    files: &[&'static str],
    bindings: &[Binding],
) -> Shader {
    Shader {
        name,
        constants: [
            &[("TILE_COLUMNS", TILE[0]), ("TILE_ROWS", TILE[1])],
            constants,
        ]
        .concat(),
        structs: vec![MotionParams::LAYOUT],
        files: [&[REALIGN, VECTOR, FIELD], files].concat(),
        bindings: [&[Write], bindings].concat(),
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![
        census(),
        seed(),
        propagate(8),
        propagate(16),
        median(),
        subpel(),
    ]
}

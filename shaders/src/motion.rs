//! The shaders of the true-motion search. The CPU twins of the same names explain the method.
//!
//! All but [`census`] and [`patterns`] bind the fields first, then, if they match pixels, both frames'
//! codes. Those that work on cells have twice the rows of workgroups that cover the grid: a set for
//! each direction.

use mvflow_core::motion::schedule::REPEAT_LEVELS;
use mvflow_core::motion::tuning::{self, RINGS};

use crate::Binding::{self, Read, Write};
use crate::Shader;
use crate::common::{REALIGN, VECTOR, constants};
use crate::pyramid::Level;
use crate::shared::{WgslType, shared_struct};

/// The most levels that [`census`] encodes, which suits the largest frame.
pub const CENSUS_LEVELS: usize = 8;

/// Words across a workgroup of [`census`].
pub const CENSUS_WORDS: u32 = 32;

/// Strips down a workgroup of [`census`].
pub const CENSUS_STRIPS: u32 = 4;

/// Rows that one thread of [`census`] writes; a plane has room for a whole number of strips.
/// The sums of a strip's greys fill one word, so this is fixed.
pub const STRIP_ROWS: u32 = 8;

/// Columns and rows of cells in a workgroup of [`propagate`], at four threads a cell. The larger
/// windows take four times the workgroup memory, so fewer go together.
pub const fn propagate_tile(window: u32) -> [u32; 2] {
    if window == 8 { [8, 4] } else { [8, 2] }
}

/// The same for [`measure`], at four threads a cell.
pub const MEASURE_TILE: [u32; 2] = [16, 2];

/// The same for [`fit`], at eight threads a cell.
pub const FIT_TILE: [u32; 2] = [8, 2];

shared_struct! {
    /// The parameters of [`census`].
    CensusParams {
        /// The levels to encode.
        levels: [Level; CENSUS_LEVELS],
        /// For each, its plane of codes: the first word, the words in a row, the first row of
        /// workgroups, and the rows. Codes lie in squares of 4x4, a word for each row, and are
        /// followed by a word of grey sums for each strip.
        planes: [[u32; 4]; CENSUS_LEVELS],
        /// How many of those are in use.
        count: u32,
        /// Pixels that a plane extends past each edge of its level; a multiple of 4.
        margin: u32,
    }
}

shared_struct! {
    /// Where one level's codes lie in each frame's buffer.
    CodePlane {
        /// The level's width and height in pixels.
        size: [i32; 2],
        /// The square of 4x4 codes that starts at pixel (0, 0).
        origin: u32,
        /// Squares from one row of them to the next; a multiple of 4.
        stride: u32,
    }
}

shared_struct! {
    /// A pair of fields that an earlier pass wrote, perhaps on a coarser level: direction 0's cells,
    /// row after row, then direction 1's.
    StoredFields {
        /// Their columns and rows.
        grid: [i32; 2],
        /// Where they start.
        first_word: u32,
        /// The right shift from a cell of this level to its cell there.
        shift: u32,
        /// What turns their pixels into this level's.
        scale: i32,
        /// Unused.
        padding: u32,
        /// Unused.
        more_padding: [u32; 2],
    }
}

shared_struct! {
    /// One level's tiles of the search for repeats, a word each.
    RepeatTiles {
        /// That level.
        codes: CodePlane,
        /// Where the tiles start.
        first_word: u32,
        /// The binary logarithm of their side.
        side_shift: u32,
        /// The radius of their search.
        radius: u32,
        /// How much coarser that level is than the pass's own.
        levels_above: u32,
    }
}

impl WgslType for [RepeatTiles; REPEAT_LEVELS] {
    fn wgsl() -> String {
        format!("array<RepeatTiles, {REPEAT_LEVELS}>")
    }
}

shared_struct! {
    /// The parameters of the passes that match codes.
    MotionParams {
        /// This level.
        codes: CodePlane,
        /// The whole-pixel vectors that are read, each packed in a word.
        vectors: StoredFields,
        /// The latest models, each of three words.
        models: StoredFields,
        /// The tiles that are read, or that [`repeats`] writes.
        repeats: [RepeatTiles; REPEAT_LEVELS],
        /// This level's columns and rows of cells.
        grid: [i32; 2],
        /// Those of the predictors.
        blocks: [i32; 2],
        /// How many of `repeats` are in use.
        repeat_levels: u32,
        /// How often the frame was halved.
        level: u32,
        /// The binary logarithm of a cell's side.
        cell_shift: u32,
        /// The first word of this level's sums of greys.
        grey_sums: u32,
        /// The first word of the pair of fields that is written: vectors, or confidences.
        output: u32,
        /// 1 if there are predictors, else 0.
        has_predictors: u32,
        /// The left shift from a cell to its first predictor.
        block_shift: u32,
        /// The largest component of a vector.
        longest: i32,
        /// Over how many cells slopes are extrapolated.
        stride: i32,
        /// What a pixel of disagreement with an unconfirmed neighbour costs.
        smoothness: u32,
        /// The radius of the full search.
        seed_radius: u32,
        /// How many stages follow this one.
        height: u32,
    }
}

shared_struct! {
    /// The parameters of [`fit`].
    FitParams {
        /// Columns and rows of cells.
        grid: [i32; 2],
        /// A quarter of a cell's side.
        quarter_cell: i32,
        /// The largest component of a model's vector, in 1/64 px.
        longest: i32,
        /// 1 if the models are written, else 0.
        stores_models: u32,
        /// Their first word.
        models: u32,
        /// 1 if the blocks' results are written, else 0.
        is_last: u32,
        /// The first word of their vectors.
        vectors: u32,
        /// The first word of their confidences, which [`measure`] has left there.
        confidences: u32,
        /// The binary logarithm of their finest step, in quarter pixels of the level.
        subpel_shift: u32,
        /// How often the frame was halved.
        level: u32,
        /// 1 if the vectors are also written to quarter pixels, from word 0, else 0.
        keeps_quarters: u32,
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
    let files = [FIELD, include_str!("../wgsl/motion/seed.wgsl")];
    matching(
        "motion_seed",
        constants![tuning: SEED_LENGTH_COST].to_vec(),
        &files,
        None,
    )
}

/// One pass over windows of 8 or 16 pixels a side. It binds the predictors last.
pub fn propagate(window: u32) -> Shader {
    let mut constants = vec![
        ("WINDOW", window),
        ("PROPAGATE_COLUMNS", propagate_tile(window)[0]),
        ("PROPAGATE_ROWS", propagate_tile(window)[1]),
    ];
    constants.extend(constants![tuning:
        CONFIRMED_WEIGHT, MAX_DISAGREEMENT, MAX_ROUND_TRIP, REPEAT_PULL, SAME_MATCH,
        SETTLED_DISAGREEMENT
    ]);
    let files = [
        FIELD,
        include_str!("../wgsl/motion/sides.wgsl"),
        include_str!("../wgsl/motion/gather.wgsl"),
        include_str!("../wgsl/motion/window.wgsl"),
        include_str!("../wgsl/motion/propagate.wgsl"),
    ];
    matching("motion_propagate", constants, &files, Some(Read))
}

/// The half of the search for repeats that needs no vectors, with a workgroup for each tile. In place
/// of the fields it binds its result, two words a tile. Its twin is part of that of [`repeats`].
pub fn patterns() -> Shader {
    let constants = constants![tuning:
        EQUAL_SIXTEENTHS, MIN_CONTRAST, REPEAT_LENGTH_COST, RIDGE_SIXTEENTHS, SAME_MATCH,
        SELECTION_BIAS, TILE_SAMPLES
    ];
    let files = [SAMPLES, include_str!("../wgsl/motion/patterns.wgsl")];
    matching("motion_patterns", constants.to_vec(), &files, None)
}

/// The other half, which checks the patterns against the vectors. It binds the patterns last.
pub fn repeats() -> Shader {
    let constants = constants![tuning: SAME_MATCH, TILE_SAMPLES];
    let files = [FIELD, SAMPLES, include_str!("../wgsl/motion/repeats.wgsl")];
    matching("motion_repeats", constants.to_vec(), &files, Some(Read))
}

/// Matches to a fraction of a pixel, with their trust. It binds the matches last.
pub fn measure() -> Shader {
    let mut constants = vec![
        ("MEASURE_COLUMNS", MEASURE_TILE[0]),
        ("MEASURE_ROWS", MEASURE_TILE[1]),
    ];
    constants.extend(constants![tuning:
        CHANCE_COST, LOST_ROUND_TRIP, REPEAT_DOUBT, SURE_SLOPE, TRUSTED_COST, TRUSTED_SLOPE,
        UNTRUSTED_COST
    ]);
    let files = [FIELD, MATCHES, include_str!("../wgsl/motion/measure.wgsl")];
    matching("motion_measure", constants, &files, Some(Write))
}

/// The affine models, and at the end the blocks' results. It binds the fields and the matches.
pub fn fit() -> Shader {
    let mut constants = vec![("FIT_COLUMNS", FIT_TILE[0]), ("FIT_ROWS", FIT_TILE[1])];
    // As constants the rings save 3 µs of a 1080p search on an H100, against parameters.
    let names: [_; RINGS.len()] = [
        "RING_0", "RING_1", "RING_2", "RING_3", "RING_4", "RING_5", "RING_6", "RING_7",
    ];
    let packed =
        RINGS.map(|ring| ring.distance | ring.weight << 10 | ring.inverse_tolerance() << 20);
    constants.extend(names.into_iter().zip(packed));
    constants.extend(constants![tuning:
        FIRST_CANDIDATE_RING, GRADIENT_BITS, GREY_STEP, MAX_GRADIENT_CHANGE, SAME_MODEL,
        VARIANCE_FLOOR, VECTOR_BITS, WEIGHT_BITS
    ]);
    Shader {
        name: "motion_fit",
        constants,
        structs: vec![FitParams::LAYOUT],
        files: vec![
            VECTOR,
            AFFINE,
            MATCHES,
            include_str!("../wgsl/motion/least_squares.wgsl"),
            include_str!("../wgsl/motion/fit.wgsl"),
        ],
        bindings: vec![Write, Read],
    }
}

/// Needs `GRADIENT_BITS` and `VECTOR_BITS`.
pub(crate) const AFFINE: &str = include_str!("../wgsl/motion/affine.wgsl");
/// Needs [`REALIGN`], [`AFFINE`], [`CodePlane`], `MARGIN` and `OUTSIDE_COST`, and takes bindings 2 and 3.
pub(crate) const CODES: &str = include_str!("../wgsl/motion/codes.wgsl");
const FIELD: &str = include_str!("../wgsl/motion/field.wgsl");
const MATCHES: &str = include_str!("../wgsl/motion/matches.wgsl");
const SAMPLES: &str = include_str!("../wgsl/motion/samples.wgsl");

/// A shader that writes one buffer and reads both frames' codes, with what it needs besides.
fn matching(
    name: &'static str,
    mut constants: Vec<(&'static str, u32)>,
    files: &[&'static str],
    last_binding: Option<Binding>,
) -> Shader {
    constants.extend(constants![tuning: GRADIENT_BITS, MARGIN, OUTSIDE_COST, VECTOR_BITS]);
    Shader {
        name,
        constants,
        structs: vec![
            CodePlane::LAYOUT,
            StoredFields::LAYOUT,
            RepeatTiles::LAYOUT,
            MotionParams::LAYOUT,
        ],
        files: [&[REALIGN, VECTOR, AFFINE, CODES], files].concat(),
        bindings: [Write, Read, Read]
            .into_iter()
            .chain(last_binding)
            .collect(),
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![
        census(),
        seed(),
        propagate(8),
        propagate(16),
        patterns(),
        repeats(),
        measure(),
        fit(),
    ]
}

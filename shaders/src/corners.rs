//! The corner shaders, in the order they run: [`score`], in a video [`occupy`], then those that choose
//! the corners, and if asked for, [`subpixel`].
//!
//! In general, corners are chosen by [`gather`], [`SORT_ROUNDS`] of [`sort`], perhaps [`settle`], and
//! [`select`]. Where they are simply the best of each region, [`winners`] and [`rank`] do.
//!
//! They share a scratch buffer of words: a few counters, the length of each segment of the list, the
//! verdicts of [`settle`], the count of each region, and then the parts that [`CornerParams`] locates.

use mvflow_core::corners::CornerSettings;
use mvflow_core::subpixel::{SubpixelRules, SubpixelSettings};
use mvflow_core::track::fixed;

use crate::Binding::{Read, Write};
use crate::common::{MIRROR, PACKED_DOT, REALIGN, THREAD_SET, TRACKED, constants};
use crate::pyramid::Level;
use crate::shared::shared_struct;
use crate::track::{
    BILINEAR, PIXEL, POSITION, POSITION_CONSTANTS, SOLVER, SOLVER_CONSTANTS, SUM, USABLE,
};
use crate::{Binding, GROUPS_PER_ROW, Shader};

/// Threads in a workgroup, which is also the members of a thread set and the digits of the sort.
pub const THREADS: u32 = 256;
/// Pixels across one workgroup of [`score`]. With its rim, a tile is 32 threads of 2 pixels wide.
pub const TILE_WIDTH: u32 = 60;
/// Pixels down one workgroup of [`score`]. With its rim, a tile is 8 strips of 7 rows high.
pub const TALL_TILE: u32 = 54;
/// The same with strips of 3 rows, which repeat more work at their ends but finish sooner: by
/// 1.3 us at 631x355.
pub const SHORT_TILE: u32 = 22;
/// Squares that a thread of [`gather`] reads at once. More leave fewer workgroups to share the work.
pub const RUN: u32 = 16;
/// The most workgroups of [`gather`] and [`sort`]. Each reads the digit counts of all the others.
/// At most the square of [`TABLE_STEP`].
pub const MAX_SORT_GROUPS: u32 = 128;
/// Rows of digit counts that [`sort`] reads at once. Each table has a multiple of this many.
pub const TABLE_STEP: u32 = 16;
/// Bytes in a score.
pub const SORT_ROUNDS: u32 = 3;
/// Batches and corners that one dispatch of [`select`] gets through. Each costs up to five turns of
/// a loop, and lavapipe silently ends loops after 65,535.
pub const SELECT_STEPS: u32 = 10_000;
/// Workgroups of [`settle`]. With more, the rivals of the last might not fit workgroup memory.
pub const SETTLE_GROUPS: u32 = 240;
/// Regions of a row that one workgroup of [`winners`] searches. At 1080p, 2 and 8 take 0.5 us more.
pub const REGIONS_PER_GROUP: u32 = 4;
/// Winners that one workgroup of [`rank`] puts in their places.
pub const WINNERS_PER_GROUP: u32 = 4;
/// Winners that a workgroup of [`rank`] reads at once. Their buffer holds a multiple of this many.
pub const RANK_STEP: u32 = 2048;
/// Points that one workgroup of [`occupy`] takes at once.
pub const POINTS_PER_GROUP: u32 = THREADS / PATCH_ROWS;
/// The first scratch word of the regions' counts.
pub const REGION_COUNTS: u32 = VERDICTS + SETTLE_GROUPS;
/// The bits of the NaN that marks an empty slot.
pub const NAN_BITS: u32 = 0x7fc0_0000;

const MAX_GRID: u32 = CornerSettings::MAX_GRID;
/// Threads on one corner in [`subpixel`]. The default window is then sampled in three turns.
const SUBPIXEL_THREADS: u32 = 64;
/// Candidates for each workgroup of [`settle`]: their verdicts, of two bits, fill a word.
const SETTLE_RUN: u32 = 16;
/// How often a workgroup of [`settle`] looks at its rivals before it gives up. A photograph needs
/// about 16 turns. Raising this prolongs the wait on long chains of ties, by about 0.7 us a turn.
const SETTLE_TURNS: u32 = 32;
const SEGMENT_LENGTHS: u32 = 8;
const VERDICTS: u32 = SEGMENT_LENGTHS + MAX_SORT_GROUPS;
/// The most rows of patches that one live point covers.
const PATCH_ROWS: u32 = 17;
/// Bands along each axis. Fewer make more distant candidates wait for each other.
const BANDS: u32 = 128;

shared_struct! {
    /// The parameters of every corner shader. A reciprocal is `ceil(2^31 / side)`.
    CornerParams {
        /// The frame in its pyramid, and likewise the mask.
        frame: Level,
        /// Columns and rows of 2x2 squares.
        squares: [u32; 2],
        /// Columns and rows of tiles.
        tiles: [u32; 2],
        /// Columns and rows of regions.
        regions: [u32; 2],
        /// Their mean width and height, rounded down to 16 fractional bits.
        region_sides: [u32; 2],
        /// [`TALL_TILE`] or [`SHORT_TILE`].
        tile_height: u32,
        /// 1 if the mask counts.
        has_mask: u32,
        /// The share of the best score to exceed, with 24 fractional bits.
        quality: u32,
        /// The most corners and live points.
        max_corners: u32,
        /// The most corners and live points in one region.
        quota: u32,
        /// Slots in the results.
        capacity: u32,
        /// Corners are too near if their squared distance is less than this.
        spacing_squared: u32,
        /// The furthest along one axis that they can then be.
        reach: u32,
        /// Of a band's side: the reach, or 1.
        band_reciprocal: u32,
        /// The first scratch word of the cells, each holding a chosen corner's packed pixel or 0.
        cells: u32,
        /// Cells in a row.
        cell_columns: u32,
        /// Of a cell's side.
        cell_reciprocal: u32,
        /// The first scratch word of the bits that mark patches near live points.
        covered: u32,
        /// Words in a row of those bits.
        covered_stride: u32,
        /// A patch's side.
        patch_side: u32,
        /// Of a patch's side.
        patch_reciprocal: u32,
        /// How far from a live point patches are covered.
        clearance: u32,
        /// Pixels along each edge that hold no corner.
        margin: u32,
        /// The word of its third buffer that tells [`occupy`] the number of track records.
        count_word: u32,
        /// The first scratch word of the digit counts: a table a round, and a row a workgroup. Then
        /// come `TABLE_STEP` rows that each sum as many rows of the first table.
        digit_counts: u32,
        /// Rows in each table.
        table_rows: u32,
        /// Workgroups of [`gather`] and [`sort`].
        sort_groups: u32,
        /// Squares for each workgroup of [`gather`]: a multiple of `THREADS * RUN`.
        segment: u32,
        /// Which byte [`sort`] sorts by, from the lowest.
        round: u32,
        /// Words in the scratch buffer.
        scratch_words: u32,
    }
}

shared_struct! {
    /// The parameters of [`subpixel`].
    SubpixelParams {
        /// The frame in its pyramid, and likewise the mask.
        frame: Level,
        /// The weight at each distance along x, then along y.
        weights: [[u32; 4]; 6],
        /// Pixels to each side of the centre.
        radius: [u32; 2],
        /// A sample that is nearer to the centre than this on both axes has no weight.
        hole: [u32; 2],
        /// The most steps.
        iterations: u32,
        /// The squared length of a step that ends the search.
        settled_squared: u32,
        /// Slots in the results.
        capacity: u32,
        /// Pixels along each edge that hold no corner.
        margin: u32,
        /// 1 if the mask counts.
        has_mask: u32,
        /// The first row of workgroups in this slice of the dispatch.
        first_row: u32,
    }
}

const PREFIX_SUM: &str = include_str!("../wgsl/corners/prefix_sum.wgsl");
const ELIGIBLE: &str = include_str!("../wgsl/corners/eligible.wgsl");
const RESULTS: &str = include_str!("../wgsl/corners/results.wgsl");
const SPACING: &str = include_str!("../wgsl/corners/spacing.wgsl");
const SPACING_CONSTANTS: [(&str, u32); 4] = [
    ("BANDS", BANDS),
    ("VERDICTS", VERDICTS),
    ("SETTLE_GROUPS", SETTLE_GROUPS),
    ("SETTLE_RUN", SETTLE_RUN),
];

/// Scores the pixels and finds the local maxima. Binds the frame, mask, squares and scratch.
pub fn score() -> Shader {
    kernel(
        "corner_score",
        &[("TILE_WIDTH", TILE_WIDTH), ("TALL_TILE", TALL_TILE)],
        &[
            MIRROR,
            PACKED_DOT,
            REALIGN,
            include_str!("../wgsl/corners/score.wgsl"),
        ],
        &[Read, Read, Write, Write],
    )
}

/// Marks the ground that live points hold. Binds the track records, scratch, and a buffer with the
/// number of records.
pub fn occupy() -> Shader {
    kernel(
        "corner_occupy",
        &[
            ("PATCH_ROWS", PATCH_ROWS),
            ("POINTS_PER_GROUP", POINTS_PER_GROUP),
            ("GROUPS_PER_ROW", GROUPS_PER_ROW),
            TRACKED,
        ],
        &[include_str!("../wgsl/corners/occupy.wgsl")],
        &[Read, Write, Read],
    )
}

/// Lists the candidates. Binds the squares, a list, scratch and the results.
pub fn gather() -> Shader {
    kernel(
        "corner_gather",
        &[("RUN", RUN)],
        &[
            PREFIX_SUM,
            ELIGIBLE,
            RESULTS,
            include_str!("../wgsl/corners/gather.wgsl"),
        ],
        &[Read, Write, Write, Write],
    )
}

/// Sorts the candidates by one byte. Binds the list to read, the list to write, and scratch.
pub fn sort() -> Shader {
    kernel(
        "corner_sort",
        &[
            // One for each digit, and a spare that puts a set's words in different banks.
            ("SET_COUNT", THREADS + 1),
        ],
        &[
            THREAD_SET,
            PREFIX_SUM,
            include_str!("../wgsl/corners/sort.wgsl"),
        ],
        &[Read, Write, Write],
    )
}

/// Decides the strongest candidates, where there is no grid. For a thousand corners at 1080p it takes
/// 14 us, and spares [`select`] 45. Binds the sorted list and scratch.
pub fn settle() -> Shader {
    kernel(
        "corner_settle",
        &[&SPACING_CONSTANTS[..], &[("SETTLE_TURNS", SETTLE_TURNS)]].concat(),
        &[SPACING, include_str!("../wgsl/corners/settle.wgsl")],
        &[Read, Write],
    )
}

/// Chooses the corners. Binds the sorted list, scratch and the results.
pub fn select(has_grid: bool) -> Shader {
    let own = [
        ("SET_COUNT", 2 * BANDS + 2 * MAX_GRID + 2),
        ("HAS_GRID", has_grid.into()),
        ("MAX_GRID", MAX_GRID),
        ("SELECT_STEPS", SELECT_STEPS),
    ];
    kernel(
        "corner_select",
        &[own, SPACING_CONSTANTS].concat(),
        &[
            THREAD_SET,
            PREFIX_SUM,
            SPACING,
            RESULTS,
            include_str!("../wgsl/corners/select.wgsl"),
        ],
        &[Read, Write, Write],
    )
}

/// Finds each region's best candidate. Binds the squares, the winners, scratch and the results.
pub fn winners() -> Shader {
    kernel(
        "corner_winners",
        &[("REGIONS_PER_GROUP", REGIONS_PER_GROUP)],
        &[
            ELIGIBLE,
            RESULTS,
            include_str!("../wgsl/corners/winners.wgsl"),
        ],
        &[Read, Write, Read, Write],
    )
}

/// Puts the winners in order. Binds the winners, scratch and the results.
pub fn rank() -> Shader {
    kernel(
        "corner_rank",
        &[("RANK_STEP", RANK_STEP)],
        &[RESULTS, include_str!("../wgsl/corners/rank.wgsl")],
        &[Read, Write, Write],
    )
}

/// Moves the corners to their sub-pixel places, a workgroup each. Binds the frame, mask and results.
pub fn subpixel() -> Shader {
    let own = [
        ("THREADS", SUBPIXEL_THREADS),
        ("GROUPS_PER_ROW", GROUPS_PER_ROW),
        ("MAX_RADIUS", SubpixelSettings::MAX_RADIUS),
    ];
    let of_twin = constants!(SubpixelRules: WEIGHT_BITS, DROPPED_BITS);
    let of_tracker = constants!(fixed: SAMPLE_FRACTION_BITS, GREY_BITS);
    Shader {
        name: "corner_subpixel",
        constants: [
            &own[..],
            &of_twin,
            &of_tracker,
            &POSITION_CONSTANTS,
            &SOLVER_CONSTANTS,
        ]
        .concat(),
        structs: vec![Level::LAYOUT, SubpixelParams::LAYOUT],
        files: vec![
            POSITION,
            SUM,
            SOLVER,
            PIXEL,
            BILINEAR,
            USABLE,
            include_str!("../wgsl/corners/subpixel.wgsl"),
        ],
        bindings: vec![Read, Read, Write],
    }
}

fn kernel(
    name: &'static str,
    constants: &[(&'static str, u32)],
    files: &[&'static str],
    bindings: &[Binding],
) -> Shader {
    let shared_constants = [
        ("THREADS", THREADS),
        // `score` clears every word after this one, and `select` or `rank` clears this one.
        ("BEST_SCORE", 0),
        ("CANDIDATE_COUNT", 1),
        ("LIVE_POINTS", 2),
        ("NEXT_CANDIDATE", 3),
        ("CHOSEN", 4),
        ("SEGMENT_LENGTHS", SEGMENT_LENGTHS),
        ("REGION_COUNTS", REGION_COUNTS),
        ("NAN_BITS", NAN_BITS),
        ("TABLE_STEP", TABLE_STEP),
        ("SORT_ROUNDS", SORT_ROUNDS),
    ];
    Shader {
        name,
        constants: [&shared_constants, constants].concat(),
        structs: vec![Level::LAYOUT, CornerParams::LAYOUT],
        files: [&[include_str!("../wgsl/corners/common.wgsl")], files].concat(),
        bindings: bindings.to_vec(),
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![
        score(),
        occupy(),
        gather(),
        sort(),
        settle(),
        select(false),
        select(true),
        winners(),
        rank(),
        subpixel(),
    ]
}

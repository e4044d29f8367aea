//! The point tracker's shaders, and the layout of their results.

use std::collections::BTreeMap;

use mvflow_core::track::TrackSettings;
use mvflow_core::track::fixed::{self, SEED_BLOCK};

use crate::common::{
    Constant, INCONSISTENT, MIRROR, OUT_OF_FRAME, PACKED_DOT, REALIGN, TEXTURELESS, TRACKED,
    VECTOR, constants,
};
use crate::pyramid::Level;
use crate::shared::shared_struct;
use crate::{Binding, GROUPS_PER_ROW, Shader};

/// The most rows of the four-pixel-wide tile that one thread keeps in registers. More would leave
/// fewer workgroups running at once; fewer would spread the default window over two subgroups.
const MAX_TILE_ROWS: u32 = 5;

/// Up to this many points leave most of a GPU idle, and the slowest point sets the time. The classic
/// method then cuts shorter tiles, which saves 15 us of a stereo step with 200 points.
/// With 1,000 points it would cost 7.
pub const FEW_POINTS: usize = 256;
const SHORT_TILE_ROWS: u32 = 2;

/// The fewest threads on one point, and the most.
const MIN_THREADS: u32 = 32;
const MAX_THREADS: u32 = 256;

/// Sums of gradient products pass 32 bits, so they are added in two words: this many bits, and the rest.
pub const LOW_WORD_BITS: u32 = 8;

/// The points that one workgroup of [`gather_points`] copies.
pub const POINTS_PER_GATHER: u32 = 256;

shared_struct! {
    /// Where one point went.
    TrackRecord {
        /// Its place in the second frame, in pixels.
        position: [f32; 2],
        /// The mean absolute difference between its windows, in grey levels; 0 if it was lost.
        error: f32,
        /// The number of a [`TrackStatus`](mvflow_core::track::TrackStatus).
        status: u32,
    }
}

shared_struct! {
    /// The settings of the tracker. Lengths are in the twin's fixed point.
    TrackParams {
        /// The levels of both pyramids.
        levels: [Level; 15],
        /// Width and height in pixels.
        window: [u32; 2],
        /// The least eigenvalue of the gradient sums: all but its last [`LOW_WORD_BITS`], then those.
        min_eigenvalue: [i32; 2],
        /// Where the block vectors of each direction start, in words.
        fields: [u32; 2],
        /// The most points.
        capacity: u32,
        /// The coarsest level used.
        top_level: u32,
        /// The most steps on a level.
        iterations: u32,
        /// The squared length of a step that ends a level.
        epsilon_squared: u32,
        /// The squared distance by which a round trip may miss.
        round_trip_squared: u32,
        /// 1 if points are tracked back.
        has_round_trip: u32,
        /// 1 if a point with a guess is also looked for without it.
        both_starts: u32,
        /// The slot of the buffer of points where their guesses start, or 0 if there are none.
        guesses_at: u32,
        /// The first row of workgroups in this slice of the dispatch.
        first_row: u32,
    }
}

/// The threads on one point, and the rows of each one's tile: the fewest threads that cover
/// `window`, in a power of two so that there are few variants.
fn tiling([width, height]: [u32; 2], points: usize) -> (u32, u32) {
    let most_rows = if points <= FEW_POINTS {
        SHORT_TILE_ROWS
    } else {
        MAX_TILE_ROWS
    };
    let columns = width.div_ceil(4);
    let tiles = columns * height.div_ceil(most_rows);
    let threads = tiles.next_power_of_two().clamp(MIN_THREADS, MAX_THREADS);
    (threads, height.div_ceil(threads / columns))
}

/// The most threads on one of so many `points`.
pub fn threads(window: [u32; 2], points: usize) -> u32 {
    tiling(window, points).0
}

/// The classic method, one workgroup a point: both pyramids and the points in, tracks out.
///
/// Similar windows share a variant. Only one that `repeats` can make a round trip or try both starts.
/// It takes any number of points, and is fastest for about so many `points`.
pub fn lucas_kanade(window: [u32; 2], points: usize, repeats: bool) -> Shader {
    let mut shader = follow("lucas_kanade", tiling(window, points), repeats);
    shader
        .files
        .extend([POINTS, include_str!("../wgsl/track/lucas_kanade.wgsl")]);
    shader
}

/// The robust method, one workgroup a point: both pyramids and the blocks' vectors in, and tracks in
/// place of what [`gather_points`] left.
pub fn exposure(window: [u32; 2]) -> Shader {
    let mut shader = follow("exposure", tiling(window, usize::MAX), true);
    shader.constants.push(("BLOCK", SEED_BLOCK.side()));
    shader
        .constants
        .extend(constants!(fixed: GREY_BITS, GAIN_BITS, MAX_GAIN, MISMATCH_UNIT));
    shader
        .files
        .extend([VECTOR, include_str!("../wgsl/track/exposure.wgsl")]);
    shader
}

/// Copies points and guesses to the buffer of tracks.
pub fn gather_points() -> Shader {
    Shader {
        name: "gather_points",
        constants: vec![("THREADS", POINTS_PER_GATHER)],
        structs: vec![Level::LAYOUT, TrackParams::LAYOUT],
        files: vec![POINTS, include_str!("../wgsl/track/gather_points.wgsl")],
        bindings: vec![Binding::Read, Binding::Write],
    }
}

const POINTS: &str = include_str!("../wgsl/track/points.wgsl");

/// Positions in fixed point. It needs [`POSITION_CONSTANTS`] and the struct `Level`.
pub(crate) const POSITION: &str = include_str!("../wgsl/track/position.wgsl");
pub(crate) const POSITION_CONSTANTS: [Constant; 2] = [
    ("FRACTION_BITS", fixed::FRACTION_BITS),
    ("REACH_PIXELS", (fixed::REACH / fixed::ONE) as u32),
];

/// Sums over a workgroup. It needs the private variable `lane`.
pub(crate) const SUM: &str = include_str!("../wgsl/track/sum.wgsl");

/// The inverse of a 2x2 system. It needs [`SUM`] and [`SOLVER_CONSTANTS`].
pub(crate) const SOLVER: &str = include_str!("../wgsl/track/solver.wgsl");
pub(crate) const SOLVER_CONSTANTS: [Constant; 5] = [
    ("LOW_WORD_BITS", LOW_WORD_BITS),
    ("ENTRY_BITS", fixed::ENTRY_BITS),
    ("SHORTFALL_BITS", fixed::SHORTFALL_BITS),
    ("SUM_SCALE_BITS", fixed::SUM_SCALE_BITS),
    ("MAX_STEP_BITS", fixed::MAX_STEP_BITS),
];

/// Single pixels of a level. The two files after it need it.
pub(crate) const PIXEL: &str = include_str!("../wgsl/track/pixel.wgsl");
/// `grey_at`. It needs the constants `SAMPLE_FRACTION_BITS` and `GREY_BITS`.
pub(crate) const BILINEAR: &str = include_str!("../wgsl/track/bilinear.wgsl");
/// `is_usable`.
pub(crate) const USABLE: &str = include_str!("../wgsl/track/usable.wgsl");

/// All that both methods share.
fn follow(name: &'static str, (threads, rows): (u32, u32), repeats: bool) -> Shader {
    let own = [
        ("THREADS", threads),
        ("ROWS", rows),
        ("REPEATS", repeats.into()),
        ("GROUPS_PER_ROW", GROUPS_PER_ROW),
        TRACKED,
        OUT_OF_FRAME,
        TEXTURELESS,
        INCONSISTENT,
    ];
    let of_twin = constants!(fixed:
        SOURCE_FRACTION_BITS, SAMPLE_FRACTION_BITS, OSCILLATION, MAX_REFINEMENT, NO_MATCH, MAX_TOTAL_MISMATCH, OCCLUDING_STEP,
        MAX_OCCLUDING_MISMATCH, CLOSE_MISMATCH, UNEVEN_STEP, POLISH_PASSES, MAX_POLISH,
        SAME_PLACE, GUESS_ALLOWANCE_EIGHTHS,
    );
    Shader {
        name,
        constants: [&own[..], &POSITION_CONSTANTS, &SOLVER_CONSTANTS, &of_twin].concat(),
        structs: vec![Level::LAYOUT, TrackParams::LAYOUT],
        files: vec![
            MIRROR,
            PACKED_DOT,
            REALIGN,
            POSITION,
            SUM,
            SOLVER,
            include_str!("../wgsl/track/descent.wgsl"),
            include_str!("../wgsl/track/rows.wgsl"),
            include_str!("../wgsl/track/tile.wgsl"),
            include_str!("../wgsl/track/follow.wgsl"),
            include_str!("../wgsl/track/route.wgsl"),
        ],
        bindings: vec![Binding::Read, Binding::Read, Binding::Read, Binding::Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    let sides = || 3..=TrackSettings::MAX_WINDOW;
    let mut variants = BTreeMap::new();
    for window in sides().flat_map(|width| sides().map(move |height| [width, height])) {
        for points in [FEW_POINTS, usize::MAX] {
            for repeats in [false, true] {
                (variants.entry((tiling(window, points), Some(repeats))))
                    .or_insert_with(|| lucas_kanade(window, points, repeats));
            }
        }
        (variants.entry((tiling(window, usize::MAX), None))).or_insert_with(|| exposure(window));
    }
    variants.into_values().chain([gather_points()]).collect()
}

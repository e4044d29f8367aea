//! The point tracker's shaders, and the layout of their results.

use std::collections::BTreeMap;

use mvflow_core::track::TrackSettings;
use mvflow_core::track::fixed::SEED_BLOCK;

use crate::common::{
    INCONSISTENT, MIRROR, OUT_OF_FRAME, PACKED_DOT, REALIGN, TEXTURELESS, TRACKED, VECTOR,
};
use crate::pyramid::Level;
use crate::shared::shared_struct;
use crate::{Binding, GROUPS_PER_ROW, Shader};

/// The most rows of the four-pixel-wide tile that one thread keeps in registers. More would leave
/// fewer workgroups running at once; fewer would spread the default window over two subgroups.
const MAX_TILE_ROWS: u32 = 5;

/// The fewest threads on one point.
const MIN_THREADS: u32 = 32;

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
        /// The least eigenvalue of the gradient sums: all but its last 8 bits, then those.
        min_eigenvalue: [i32; 2],
        /// Where the block vectors of each direction start, in words.
        fields: [u32; 2],
        /// The most points, which is also where their guesses start.
        capacity: u32,
        /// The coarsest level used.
        top_level: u32,
        /// The most steps on a level.
        iterations: u32,
        /// The squared length of a step that ends a level.
        epsilon_squared: u32,
        /// The squared distance by which a round trip may miss.
        round_trip_squared: u32,
        /// The squared distance by which a point may end from where its block's vector put it.
        refinement_squared: u32,
        /// 1 if guesses follow the points.
        is_guided: u32,
    }
}

/// The threads on one point, and the rows of each one's tile: the fewest threads that cover
/// `window`, in a power of two so that there are few variants.
fn tiling([width, height]: [u32; 2]) -> (u32, u32) {
    let columns = width.div_ceil(4);
    let tiles = columns * height.div_ceil(MAX_TILE_ROWS);
    let threads = tiles.next_power_of_two().max(MIN_THREADS);
    (threads, height.div_ceil(threads / columns))
}

/// What tells the variants of a tracking kernel apart.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The window's width and height. Similar windows share a variant.
    pub window: [u32; 2],
    /// Whether points are also tracked back.
    pub round_trip: bool,
}

/// The classic method, one workgroup a point: both pyramids and the points in, tracks out.
pub fn lucas_kanade(variant: Variant) -> Shader {
    let mut shader = follow("lucas_kanade", variant);
    shader
        .files
        .extend([POINTS, include_str!("../wgsl/track/lucas_kanade.wgsl")]);
    shader
}

/// The robust method, one workgroup a point: both pyramids and the vectors of blocks of `block`
/// pixels in, and tracks in place of what [`gather_points`] left.
pub fn exposure(variant: Variant, block: u32) -> Shader {
    let mut shader = follow("exposure", variant);
    shader.constants.push(("BLOCK", block));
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

/// All that both methods share.
fn follow(name: &'static str, variant: Variant) -> Shader {
    let (threads, rows) = tiling(variant.window);
    Shader {
        name,
        constants: vec![
            ("THREADS", threads),
            ("ROWS", rows),
            ("WAYS", 1 + u32::from(variant.round_trip)),
            ("GROUPS_PER_ROW", GROUPS_PER_ROW),
            TRACKED,
            OUT_OF_FRAME,
            TEXTURELESS,
            INCONSISTENT,
        ],
        structs: vec![Level::LAYOUT, TrackParams::LAYOUT],
        files: vec![
            MIRROR,
            PACKED_DOT,
            REALIGN,
            include_str!("../wgsl/track/position.wgsl"),
            include_str!("../wgsl/track/sum.wgsl"),
            include_str!("../wgsl/track/solver.wgsl"),
            include_str!("../wgsl/track/tile.wgsl"),
            include_str!("../wgsl/track/follow.wgsl"),
        ],
        bindings: vec![Binding::Read, Binding::Read, Binding::Read, Binding::Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    let sides = || 3..=TrackSettings::MAX_WINDOW;
    let windows = sides().flat_map(|width| sides().map(move |height| [width, height]));
    let by_tiling: BTreeMap<_, _> = windows.map(|window| (tiling(window), window)).collect();
    let mut variants = vec![gather_points()];
    for window in by_tiling.into_values() {
        for round_trip in [false, true] {
            let variant = Variant { window, round_trip };
            variants.extend([lucas_kanade(variant), exposure(variant, SEED_BLOCK.side())]);
        }
    }
    variants
}

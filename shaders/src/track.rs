//! The point tracker's shaders, and the layout of their results.

use crate::pyramid::Level;
use crate::shared::shared_struct;
use crate::{Binding, GROUPS_PER_ROW, Shader};

/// The most rows of the four-pixel-wide tile that one thread keeps in registers. More would leave
/// fewer workgroups running at once; fewer would spread the default window over two subgroups.
const MAX_TILE_ROWS: u32 = 5;

/// The fewest threads on one point.
const MIN_THREADS: u32 = 32;

shared_struct! {
    /// Where one point went.
    TrackRecord {
        /// Its place in the second frame, in pixels.
        position: [f32; 2],
        /// The mean absolute difference between its windows, in grey levels; 0 if it was lost.
        error: f32,
        /// 0 tracked, 1 out of frame, 2 textureless, 3 inconsistent.
        status: u32,
    }
}

shared_struct! {
    /// The settings of one pass of the tracker. Lengths are in the twin's fixed point.
    TrackParams {
        /// The levels of both pyramids.
        levels: [Level; 15],
        /// Width and height in pixels.
        window: [u32; 2],
        /// The least eigenvalue of the gradient sums: all but its last 8 bits, then those.
        min_eigenvalue: [i32; 2],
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
        /// 1 if guesses follow the points.
        is_guided: u32,
        /// 1 on the way back of a round trip.
        is_return: u32,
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

/// Pyramidal Lucas-Kanade with [`TrackParams`], one workgroup a point.
pub fn lucas_kanade(window: [u32; 2], subgroups: bool) -> Shader {
    let (threads, rows) = tiling(window);
    let sum = if subgroups {
        include_str!("../wgsl/track/sum_subgroups.wgsl")
    } else {
        include_str!("../wgsl/track/sum_baseline.wgsl")
    };
    Shader {
        name: "lucas_kanade",
        constants: vec![
            ("THREADS", threads),
            ("ROWS", rows),
            ("GROUPS_PER_ROW", GROUPS_PER_ROW),
        ],
        structs: vec![Level::LAYOUT, TrackParams::LAYOUT],
        files: vec![
            include_str!("../wgsl/track/position.wgsl"),
            include_str!("../wgsl/track/sum.wgsl"),
            sum,
            include_str!("../wgsl/track/solver.wgsl"),
            include_str!("../wgsl/track/tile.wgsl"),
            include_str!("../wgsl/track/lucas_kanade.wgsl"),
        ],
        bindings: vec![Binding::Read, Binding::Read, Binding::Read, Binding::Write],
        subgroups,
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![
        lucas_kanade([3, 3], false),
        lucas_kanade([21, 21], false),
        lucas_kanade([21, 21], true),
        lucas_kanade([63, 63], false),
    ]
}

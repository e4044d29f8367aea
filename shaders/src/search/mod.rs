//! The shaders of block search and motion compensation, and which one each pass takes.

mod params;

use mvflow_core::Size;
use mvflow_core::search::schedule::{Finish, Kernel, Pass, QUADRANT_WINDOW};
use mvflow_core::search::{Metric, SearchWindow, Subpel, pattern};

pub use params::*;

use crate::common::{PACKED_DOT, REALIGN, VECTOR};
use crate::pyramid::Level;
use crate::{Binding, Shader};

/// The width in 4x4 tiles of a workgroup of refinement or compensation.
pub const GROUP_TILES: u32 = 16;
/// The most offsets along either side of a window that small workgroups suit.
const SMALL_WINDOW: u32 = 16;
/// The largest side that is taken whole. Larger blocks are cut into pieces of this side, and share
/// their shaders.
const PIECE: u32 = 16;
/// Up to this many workgroups of refinement leave a large GPU short of threads. Three on each tile
/// then save 2.4 us at 960x540; at 1080p they would cost 6.
const FEW_GROUPS: u32 = 600;

pub(crate) const PIXELS: &str = include_str!("../../wgsl/search/pixels.wgsl");
pub(crate) const TILES: &str = include_str!("../../wgsl/search/tiles.wgsl");
pub(crate) const BITS: &str = include_str!("../../wgsl/search/bits.wgsl");
const TRANSFORM: &str = include_str!("../../wgsl/search/transform.wgsl");
pub(crate) const SATD: &[&str] = &[TRANSFORM, include_str!("../../wgsl/search/satd.wgsl")];
const HAAR: &[&str] = &[TRANSFORM, include_str!("../../wgsl/search/haar.wgsl")];
const SAD: &[&str] = &[include_str!("../../wgsl/search/sad.wgsl")];
const INTERPOLATE: &str = include_str!("../../wgsl/search/interpolate.wgsl");
const PASS: &str = include_str!("../../wgsl/search/pass.wgsl");
const PANE: &str = include_str!("../../wgsl/search/pane.wgsl");
const WINDOW: &str = include_str!("../../wgsl/search/window.wgsl");

/// The shader of a whole-pixel pass, and the workgroups that cover a `frame`.
pub fn for_pass(pass: &Pass, frame: Size) -> (Shader, [u32; 2]) {
    let (metric, side) = (pass.layer.metric, pass.layer.side);
    let is_small =
        |window: SearchWindow| window.x().count().max(window.y().count()) <= SMALL_WINDOW as usize;
    let (shader, blocks_per_group) = match pass.kernel {
        Kernel::Diamond { .. } => {
            let pieces = side.div_ceil(PIECE).pow(2);
            (diamond(metric, side), diamond_slots(side) / pieces)
        }
        Kernel::Exhaustive(_) if side > PIECE => (exhaustive_large(metric), 1),
        Kernel::Exhaustive(window) => (exhaustive(metric, side, is_small(window)), 1),
        Kernel::Partition(_, window) => {
            let window = window.unwrap_or(QUADRANT_WINDOW);
            (partition(metric, is_small(window)), 1)
        }
    };
    let grid = pass.layer.grid(frame);
    (shader, [grid.width.div_ceil(blocks_per_group), grid.height])
}

/// The shader of a search's last step, and the workgroups that cover a `frame`.
pub fn for_finish(finish: &Finish, frame: Size) -> (Shader, [u32; 2]) {
    let (layer, grid) = (finish.layer, finish.layer.grid(frame));
    let rows = if layer.side > PIECE { 16 } else { 4 };
    let groups = [
        (grid.width * layer.side).div_ceil(4 * GROUP_TILES),
        (grid.height * layer.side).div_ceil(4 * rows),
    ];
    let fractions = finish.subpel != Subpel::Integer;
    let is_layered = fractions && rows == 4 && groups[0] * groups[1] <= FEW_GROUPS;
    let layers = if is_layered { 3 } else { 1 };
    (refine(layer.metric, fractions, [rows, layers]), groups)
}

/// Its bindings are the reference, the source, a field to read and a field to write.
fn search_shader(
    name: &'static str,
    metric: Metric,
    constants: &[(&'static str, u32)],
    files: &[&'static str],
) -> Shader {
    let (number, metric_files) = match metric {
        Metric::Haar => (1, HAAR),
        Metric::Satd => (2, SATD),
        _ => (0, SAD),
    };
    let blocks = include_str!("../../wgsl/search/blocks.wgsl");
    let common = [PACKED_DOT, REALIGN, VECTOR, PIXELS, TILES, BITS, blocks];
    Shader {
        name,
        // No file reads `METRIC`; it gives the variants different names.
        constants: [&[("METRIC", number)], constants].concat(),
        structs: vec![Level::LAYOUT, FieldLayout::LAYOUT, SearchParams::LAYOUT],
        files: [&common[..], metric_files, files].concat(),
        bindings: vec![Binding::Read, Binding::Read, Binding::Read, Binding::Write],
    }
}

/// Blocks or pieces in one workgroup of [`diamond`]. More would wait longer for the slowest, but
/// the largest block needs sixteen.
fn diamond_slots(side: u32) -> u32 {
    if side > PIECE { 16 } else { 8 }
}

/// One diamond pass over blocks of `side` pixels.
fn diamond(metric: Metric, side: u32) -> Shader {
    let constants = [
        ("SIDE", side.min(PIECE)),
        ("IN_PIECES", u32::from(side > PIECE)),
        ("SLOTS", diamond_slots(side)),
        ("ROUND_COUNT", pattern::ROUND_COUNT),
        ("FIRST_PIXEL_ROUND", pattern::FIRST_PIXEL_ROUND),
        ("FIRST_RING_ROUND", pattern::FIRST_RING_ROUND),
        ("CHEAPEST_SEED", pattern::CHEAPEST_SEED),
        ("STILL_SEED", pattern::STILL_SEED),
        ("GIVEN_SEED", pattern::GIVEN_SEED),
        ("PREDICTORS_NONE", PREDICTORS_NONE),
        ("PREDICTORS_SET_COSTS", PREDICTORS_SET_COSTS),
    ];
    let files = [PASS, include_str!("../../wgsl/search/diamond.wgsl")];
    search_shader("diamond", metric, &constants, &files)
}

/// How a workgroup shares out a window. A larger window is taken a pane at a time.
struct Sharing {
    threads: u32,
    /// Offsets that one thread takes together. Longer runs share more rows, and leave more threads
    /// without one.
    run: u32,
    /// The most offsets across and down. Up to 48 by 32 fit a key's rank and workgroup memory.
    pane: [u32; 2],
}

impl Sharing {
    fn constants(&self, side: u32) -> Vec<(&'static str, u32)> {
        vec![
            ("SIDE", side),
            ("THREADS", self.threads),
            ("RUN", self.run),
            ("PANE_WIDTH", self.pane[0]),
            ("PANE_HEIGHT", self.pane[1]),
            ("PREDICTORS_NONE", PREDICTORS_NONE),
        ]
    }
}

/// A whole window for each block of `side` pixels. A workgroup takes one block. Either variant takes
/// any window, but the `small` one is faster up to [`SMALL_WINDOW`].
fn exhaustive(metric: Metric, side: u32, small: bool) -> Shader {
    let sharing = if small {
        Sharing {
            threads: 32,
            run: 1,
            pane: [SMALL_WINDOW; 2],
        }
    } else {
        Sharing {
            threads: 192,
            run: 5,
            pane: [48, 30],
        }
    };
    let files = [
        PASS,
        PANE,
        WINDOW,
        include_str!("../../wgsl/search/exhaustive.wgsl"),
    ];
    search_shader("exhaustive", metric, &sharing.constants(side), &files)
}

/// The same for blocks larger than a [`PIECE`]. Each thread has exactly one run of a pane.
fn exhaustive_large(metric: Metric) -> Shader {
    let sharing = Sharing {
        threads: 256,
        run: 4,
        pane: [32, 32],
    };
    let kernel = include_str!("../../wgsl/search/exhaustive_large.wgsl");
    let constants = sharing.constants(PIECE);
    search_shader(
        "exhaustive_large",
        metric,
        &constants,
        &[PASS, PANE, kernel],
    )
}

/// The shapes and vectors of each macroblock's parts. A workgroup takes one macroblock, and `small`
/// is as for [`exhaustive`].
fn partition(metric: Metric, small: bool) -> Shader {
    let sharing = if small {
        Sharing {
            threads: 64,
            run: 1,
            pane: [SMALL_WINDOW; 2],
        }
    } else {
        Sharing {
            threads: 128,
            run: 1,
            pane: [48, 32],
        }
    };
    let mut constants = sharing.constants(16);
    constants.push(("FORBIDDEN", FORBIDDEN));
    let files = [
        PASS,
        PANE,
        WINDOW,
        include_str!("../../wgsl/search/partition.wgsl"),
    ];
    search_shader("partition", metric, &constants, &files)
}

/// The result's distortions, after refinement if there are to be `fractions`. A workgroup is `rows`
/// tiles high, and has `layers` threads on each tile.
fn refine(metric: Metric, fractions: bool, [rows, layers]: [u32; 2]) -> Shader {
    let constants = [
        ("FRACTIONS", u32::from(fractions)),
        ("GROUP_TILES", GROUP_TILES),
        ("GROUP_ROWS", rows),
        ("LAYERS", layers),
        ("EXTRA_NONE", EXTRA_NONE),
        ("EXTRA_SHAPES", EXTRA_SHAPES),
    ];
    let files = [INTERPOLATE, include_str!("../../wgsl/search/refine.wgsl")];
    search_shader("refine", metric, &constants, &files)
}

/// A frame from its reference and its vectors.
pub fn compensate() -> Shader {
    Shader {
        name: "compensate",
        constants: vec![("GROUP_TILES", GROUP_TILES)],
        structs: vec![Level::LAYOUT, CompensateParams::LAYOUT],
        files: vec![
            PACKED_DOT,
            REALIGN,
            VECTOR,
            PIXELS,
            INTERPOLATE,
            include_str!("../../wgsl/search/compensate.wgsl"),
        ],
        bindings: vec![Binding::Read, Binding::Read, Binding::Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    let mut variants = vec![compensate()];
    for metric in [Metric::Sad, Metric::Haar, Metric::Satd] {
        variants.extend([4, 8, 16, 32].map(|side| diamond(metric, side)));
        variants.extend([exhaustive_large(metric), refine(metric, true, [4, 3])]);
        for choice in [true, false] {
            variants.extend([4, 8, 16].map(|side| exhaustive(metric, side, choice)));
            variants.push(partition(metric, choice));
            variants.extend([4, 16].map(|rows| refine(metric, choice, [rows, 1])));
        }
    }
    variants
}

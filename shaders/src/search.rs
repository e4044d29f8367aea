//! The shaders of block search and motion compensation.

use crate::common::{PACKED_DOT, REALIGN, VECTOR};
use crate::pyramid::Level;
use crate::shared::shared_struct;
use crate::{Binding, Shader};

/// Blocks in one workgroup of [`diamond`], side by side. More would wait longer for the slowest.
pub const DIAMOND_BLOCKS: u32 = 8;
/// The width in 4x4 tiles of a workgroup of [`refine`] or [`compensate`], which is four tiles high.
pub const GROUP_TILES: u32 = 16;
/// The most offsets along either side of a window that small workgroups suit.
pub const SMALL_WINDOW: u32 = 16;
/// The penalty of a forbidden shape. It is above any real total, and four of it do not overflow.
pub const FORBIDDEN: u32 = 1 << 28;

/// [`SearchParams::guide_role`]: there is no guide.
pub const GUIDE_NONE: u32 = 0;
/// [`SearchParams::guide_role`]: its vectors are candidates.
pub const GUIDE_SUGGESTS: u32 = 1;
/// [`SearchParams::guide_role`]: they are also what costs are measured from.
pub const GUIDE_PREDICTS: u32 = 2;

/// [`SearchParams::extra`]: the field has no third list.
pub const EXTRA_NONE: u32 = 0;
/// [`SearchParams::extra`]: its third list is shape numbers.
pub const EXTRA_SHAPES: u32 = 1;
/// [`SearchParams::extra`]: its third list is confidences.
pub const EXTRA_CONFIDENCES: u32 = 2;

shared_struct! {
    /// Where a field lies in its buffer: up to three lists of one word a cell, row after row.
    FieldLayout {
        /// Columns and rows. Zero where there is no field.
        grid: [u32; 2],
        /// The base-two logarithm of a cell's side in full-size pixels.
        span_bits: u32,
        /// Words before the packed vectors.
        vectors: u32,
        /// Words before the packed predictors, or in a result the distortions.
        second: u32,
        /// Words before the shapes or confidences.
        third: u32,
        /// Structs in a uniform are multiples of 16 bytes.
        padding: [u32; 2],
    }
}

shared_struct! {
    /// One pass of a search.
    SearchParams {
        /// The level of both pyramids that is searched.
        plane: Level,
        /// The field of the pass before.
        input: FieldLayout,
        /// The field to write.
        output: FieldLayout,
        /// The caller's predictors, or the result for the pair before.
        guide: FieldLayout,
        /// Costs by distance.
        table: [[u32; 4]; 2],
        /// Penalties by shape number.
        penalties: [[u32; 4]; 2],
        /// The first x and y offset of the window, then the last.
        window: [i32; 4],
        /// The vector that the table's distances are measured from.
        table_centre: [i32; 2],
        /// 1 if costs come from the table, 0 if from lambda.
        has_table: u32,
        /// The shift from quarter pixels to the table's unit.
        table_shift: u32,
        /// The cost of a bit.
        lambda: u32,
        /// The number of `plane`.
        level: u32,
        /// The side of a block on that level.
        side: u32,
        /// The longest predictor on that level, in pixels.
        reach: u32,
        /// The most steps of a diamond pass.
        steps: u32,
        /// One of the `GUIDE_` constants.
        guide_role: u32,
        /// One of the `EXTRA_` constants.
        extra: u32,
    }
}

shared_struct! {
    /// Motion compensation of one frame.
    CompensateParams {
        /// Level 0 of the reference.
        plane: Level,
        /// Vectors in a row.
        columns: u32,
        /// The base-two logarithm of a cell's side.
        span_bits: u32,
        /// Words from one row of the prediction to the next.
        stride: u32,
    }
}

/// Which metric's file a shader includes.
#[derive(Clone, Copy, Debug)]
pub enum Metric {
    /// The sum of absolute differences.
    Sad,
    /// The summed magnitudes of the Haar transform.
    Haar,
}

const PIXELS: &str = include_str!("../wgsl/search/pixels.wgsl");
const INTERPOLATE: &str = include_str!("../wgsl/search/interpolate.wgsl");
const PASS: &str = include_str!("../wgsl/search/pass.wgsl");
const WINDOW: &str = include_str!("../wgsl/search/window.wgsl");

/// Its bindings are the reference, the source, a field to read and a field to write.
fn search_shader(
    name: &'static str,
    metric: Metric,
    constants: &[(&'static str, u32)],
    files: &[&'static str],
) -> Shader {
    let metric_file = match metric {
        Metric::Sad => include_str!("../wgsl/search/sad.wgsl"),
        Metric::Haar => include_str!("../wgsl/search/haar.wgsl"),
    };
    let common = [
        PACKED_DOT,
        REALIGN,
        VECTOR,
        PIXELS,
        include_str!("../wgsl/search/blocks.wgsl"),
        metric_file,
    ];
    Shader {
        name,
        // No file reads `METRIC`; it gives the variants different names.
        constants: [&[("METRIC", metric as u32)], constants].concat(),
        structs: vec![Level::LAYOUT, FieldLayout::LAYOUT, SearchParams::LAYOUT],
        files: [&common, files].concat(),
        bindings: vec![Binding::Read, Binding::Read, Binding::Read, Binding::Write],
    }
}

/// One diamond pass over blocks of `side` pixels.
pub fn diamond(metric: Metric, side: u32) -> Shader {
    let constants = [
        ("SIDE", side),
        ("DIAMOND_BLOCKS", DIAMOND_BLOCKS),
        ("GUIDE_NONE", GUIDE_NONE),
        ("GUIDE_PREDICTS", GUIDE_PREDICTS),
    ];
    let files = [PASS, include_str!("../wgsl/search/diamond.wgsl")];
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
            ("GUIDE_NONE", GUIDE_NONE),
        ]
    }
}

/// A whole window for each block of `side` pixels. A workgroup takes one block. Either variant takes
/// any window, but the `small` one is faster up to [`SMALL_WINDOW`].
pub fn exhaustive(metric: Metric, side: u32, small: bool) -> Shader {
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
    let files = [PASS, WINDOW, include_str!("../wgsl/search/exhaustive.wgsl")];
    search_shader("exhaustive", metric, &sharing.constants(side), &files)
}

/// The shapes and vectors of each macroblock's parts. A workgroup takes one macroblock, and `small`
/// is as for [`exhaustive`].
pub fn partition(metric: Metric, small: bool) -> Shader {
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
    let files = [PASS, WINDOW, include_str!("../wgsl/search/partition.wgsl")];
    search_shader("partition", metric, &constants, &files)
}

/// Refinement down to `finest_step` quarter pixels (4, 2 or 1), and the result's distortions.
pub fn refine(metric: Metric, finest_step: u32) -> Shader {
    let constants = [
        ("FINEST_STEP", finest_step),
        ("GROUP_TILES", GROUP_TILES),
        ("EXTRA_NONE", EXTRA_NONE),
        ("EXTRA_SHAPES", EXTRA_SHAPES),
    ];
    let files = [INTERPOLATE, include_str!("../wgsl/search/refine.wgsl")];
    search_shader("refine", metric, &constants, &files)
}

/// A frame from its reference and its vectors.
pub fn compensate() -> Shader {
    Shader {
        name: "compensate",
        constants: vec![("GROUP_TILES", GROUP_TILES)],
        structs: vec![Level::LAYOUT, CompensateParams::LAYOUT],
        files: vec![
            REALIGN,
            VECTOR,
            PIXELS,
            INTERPOLATE,
            include_str!("../wgsl/search/compensate.wgsl"),
        ],
        bindings: vec![Binding::Read, Binding::Read, Binding::Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    let mut variants = vec![compensate()];
    for metric in [Metric::Sad, Metric::Haar] {
        for side in [4, 8, 16] {
            variants.push(diamond(metric, side));
            variants.extend([true, false].map(|small| exhaustive(metric, side, small)));
        }
        variants.extend([true, false].map(|small| partition(metric, small)));
        variants.extend([4, 2, 1].map(|step| refine(metric, step)));
    }
    variants
}

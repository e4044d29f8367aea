//! Block search and motion compensation.
//!
//! A search is the whole-pixel passes of its [schedule], then
//! refinement. A pass reads only the pass before, so no result depends on the order of blocks.

mod blocks;
mod compensate;
pub(crate) mod cost;
mod diamond;
mod exhaustive;
mod lanes;
mod matcher;
pub(crate) mod metric;
mod partition;
mod pass;
pub(crate) mod patch;
mod predictors;
mod refine;
mod simd;
mod tuned;

use mvflow_core::Size;
use mvflow_core::search::schedule::{self, Finish, Kernel, Layer, Pass};
use mvflow_core::search::{BlockField, MotionVector, SearchMethod, SearchSettings, Shape, Subpel};
use rayon::prelude::*;

pub use compensate::compensate;
pub use predictors::Predictors;

use crate::motion::{self, MotionField};
use crate::pyramid::Pyramid;
use blocks::Blocks;
use pass::{Match, Matches, Scene};

/// Two whole numbers, x then y: a position, an offset or a vector.
pub(crate) type Pair = [i32; 2];

/// The instance of a function that is generic over a block's side, for a side known at run time.
macro_rules! for_side {
    ($function:ident, $side:expr) => {
        match $side {
            4 => $function::<4>,
            8 => $function::<8>,
            16 => $function::<16>,
            32 => $function::<32>,
            _ => $function::<64>,
        }
    };
}
use for_side;

pub(crate) fn pair(vector: MotionVector) -> Pair {
    [vector.x.into(), vector.y.into()]
}

pub(crate) fn motion_vector([x, y]: Pair) -> MotionVector {
    MotionVector::new(x as i16, y as i16)
}

/// The median on each axis.
#[inline(always)]
pub(crate) fn median([a, b, c]: [Pair; 3]) -> Pair {
    [0, 1].map(|axis| a[axis].min(b[axis]).max(a[axis].max(b[axis]).min(c[axis])))
}

#[inline(always)]
fn add(a: Pair, b: Pair) -> Pair {
    [a[0] + b[0], a[1] + b[1]]
}

/// Calls `each` in parallel with the column and row of every cell, and lists the results in rows.
pub(crate) fn map_cells<T: Send>(grid: Size, each: impl Fn(Pair) -> T + Sync) -> Vec<T> {
    let columns = grid.width as i32;
    (0..grid.area() as i32)
        .into_par_iter()
        .with_min_len(64)
        .map(|index| each([index % columns, index / columns]))
        .collect()
}

/// Finds the blocks of `source` in `reference`.
pub fn search(
    source: &Pyramid,
    reference: &Pyramid,
    settings: &SearchSettings,
    predictors: Option<Predictors>,
) -> BlockField {
    if settings.method == SearchMethod::Motion {
        let vectors = predictors.map(|given| given.vectors);
        let found = motion::estimate_forward(source, reference, settings, vectors);
        return measure_motion(source, reference, settings, found);
    }
    let passes = schedule::passes(source.size(), settings);
    let finish = Finish::of(settings);
    run_passes(source, reference, &passes, &finish, predictors)
}

/// Runs the whole-pixel `passes`, and refines what the last one finds.
pub(crate) fn run_passes(
    source: &Pyramid,
    reference: &Pyramid,
    passes: &[Pass],
    finish: &Finish,
    predictors: Option<Predictors>,
) -> BlockField {
    let mut scene = Scene::new(source, reference, passes[0].layer);
    let mut before = None;
    for pass in passes {
        scene = scene.with_layer(source, reference, pass.layer);
        let predictors = predictors.filter(|_| pass.takes_predictors);
        let parents = || before.as_ref().expect("the first pass has a window");
        before = Some(match pass.kernel {
            Kernel::Exhaustive(window) => exhaustive::search(&scene, window, predictors),
            Kernel::Diamond { poor_total } => match scene.simd() {
                Some(simd) => tuned::diamond(simd, &scene, parents(), poor_total, predictors),
                None => diamond::search(&scene, parents(), poor_total, predictors),
            },
            Kernel::Partition(shapes, Some(window)) => {
                partition::search_window(&scene, &shapes, window, predictors)
            }
            Kernel::Partition(shapes, None) => partition::search_around(&scene, &shapes, parents()),
        });
    }
    let scene = scene.with_layer(source, reference, finish.layer);
    let matches = before.expect("every search has a pass");
    refine::refine(&scene, &matches, finish, source.size())
}

/// Finds the blocks of `first` in `second`, and those of `second` in `first`.
pub fn search_both_ways(
    first: &Pyramid,
    second: &Pyramid,
    settings: &SearchSettings,
    [predictors, reverse_predictors]: [Option<Predictors>; 2],
) -> [BlockField; 2] {
    if settings.method != SearchMethod::Motion {
        return [
            search(first, second, settings, predictors),
            search(second, first, settings, reverse_predictors),
        ];
    }
    let [found, reverse] = motion::estimate(
        first,
        second,
        settings,
        predictors.map(|given| given.vectors),
    );
    [
        measure_motion(first, second, settings, found),
        measure_motion(second, first, settings, reverse),
    ]
}

fn measure_motion(
    source: &Pyramid,
    reference: &Pyramid,
    settings: &SearchSettings,
    found: MotionField,
) -> BlockField {
    measure(source, reference, settings, &found.vectors, None)
        .with_confidences(found.confidences)
        .expect("there is a confidence for each vector")
}

/// The field of `vectors` with their distortions. Like `shapes`, they are one a cell.
pub fn measure(
    source: &Pyramid,
    reference: &Pyramid,
    settings: &SearchSettings,
    vectors: &[MotionVector],
    shapes: Option<&[Shape]>,
) -> BlockField {
    let finish = Finish {
        subpel: Subpel::Integer,
        ..Finish::of(settings)
    };
    measure_cells(source, reference, &finish, |index| Match {
        vector: pair(vectors[index]),
        predictor: [0, 0],
        shape: shapes.map(|shapes| shapes[index]),
    })
}

/// The field of the caller's `vectors`, with their distortions and their costs from `predictors`.
pub fn measure_costs(
    source: &Pyramid,
    reference: &Pyramid,
    settings: &SearchSettings,
    [vectors, predictors]: [&[MotionVector]; 2],
) -> BlockField {
    measure_cells(source, reference, &Finish::measuring(settings), |index| {
        Match {
            vector: pair(vectors[index]),
            predictor: pair(predictors[index]),
            shape: None,
        }
    })
}

fn measure_cells(
    source: &Pyramid,
    reference: &Pyramid,
    finish: &Finish,
    cell: impl Fn(usize) -> Match + Sync,
) -> BlockField {
    let scene = Scene::new(source, reference, finish.layer);
    let columns = scene.blocks.grid().width as i32;
    let matches = scene.match_blocks(|[x, y]| cell((y * columns + x) as usize));
    refine::refine(&scene, &matches, finish, source.size())
}

/// The whole-pixel offset on which exhaustive search centres the window of the block in a column
/// and row of the predictor grid.
pub fn window_centre(
    frame: Size,
    settings: &SearchSettings,
    block: [u32; 2],
    predictor: MotionVector,
) -> [i32; 2] {
    let layer = Layer {
        side: settings.predictor_block().side(),
        ..Layer::of_result(settings)
    };
    let blocks = Blocks::new(frame, layer);
    let origin = blocks.origin(block.map(|index| index as i32));
    blocks.offset_of(blocks.confine(origin, pair(predictor)))
}

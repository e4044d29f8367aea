//! Block search and motion compensation.
//!
//! A search is the whole-pixel passes of its [schedule], then
//! refinement. A pass reads only the pass before, so no result depends on the order of blocks.

mod blocks;
mod compensate;
mod cost;
mod diamond;
mod exhaustive;
mod metric;
mod partition;
mod patch;
mod refine;

use mvflow_core::Size;
use mvflow_core::search::schedule::{self, Kernel, Layer};
use mvflow_core::search::{BlockField, MotionVector, SearchMethod, SearchSettings, Shape, Subpel};
use rayon::prelude::*;

pub use compensate::compensate;

use crate::motion::{self, MotionField};
use crate::pyramid::Pyramid;
use blocks::Blocks;
use patch::Padded;

/// Two whole numbers, x then y: a position, an offset or a vector.
type Pair = [i32; 2];

/// Vectors from outside a search, one for each square of `span` pixels.
#[derive(Clone, Copy, Debug)]
pub struct Guide<'a> {
    vectors: &'a [MotionVector],
    columns: u32,
    span: u32,
    /// Whether costs are measured from them. If not, they are only candidates.
    predicts: bool,
}

impl<'a> Guide<'a> {
    /// The caller's predictors, one for each block of the predictor grid.
    pub fn predictors(vectors: &'a [MotionVector], frame: Size, settings: &SearchSettings) -> Self {
        Self {
            vectors,
            columns: settings.predictor_grid(frame).width,
            span: settings.predictor_block().side(),
            predicts: true,
        }
    }

    /// The vectors that the same search found on the pair before.
    pub fn temporal(vectors: &'a [MotionVector], frame: Size, settings: &SearchSettings) -> Self {
        let span = settings.cell().side();
        Self {
            vectors,
            columns: frame.cells(span).width,
            span,
            predicts: false,
        }
    }

    /// The vector at the top-left corner of `block`.
    fn at(&self, layer: &Layer, block: Pair) -> Pair {
        let [x, y] = block.map(|index| index as u32 * layer.span() / self.span);
        pair(self.vectors[(y * self.columns + x) as usize])
    }
}

/// What a whole-pixel pass found for one cell, in full-size quarter pixels.
#[derive(Clone, Copy, Debug)]
struct Match {
    vector: Pair,
    /// What the vector's cost was measured from.
    predictor: Pair,
    /// The part that the cell lies in, after a partition pass.
    shape: Option<Shape>,
}

/// What a whole-pixel pass found.
struct Matches {
    cells: Vec<Match>,
    grid: Size,
    /// The side of a cell in full-size pixels.
    span: u32,
}

impl Matches {
    /// The cell at a column and row, or the nearest one.
    fn at(&self, [x, y]: Pair) -> &Match {
        let x = x.clamp(0, self.grid.width as i32 - 1);
        let y = y.clamp(0, self.grid.height as i32 - 1);
        &self.cells[(y * self.grid.width as i32 + x) as usize]
    }
}

/// One level of both frames, and the blocks on it.
struct Scene {
    source: Padded,
    reference: Padded,
    blocks: Blocks,
}

impl Scene {
    fn new(source: &Pyramid, reference: &Pyramid, layer: Layer) -> Self {
        let blocks = Blocks::new(source.size(), layer);
        let padded = |pyramid: &Pyramid| Padded::new(pyramid.level(layer.level));
        let (source, reference) = rayon::join(|| padded(source), || padded(reference));
        Self {
            source,
            reference,
            blocks,
        }
    }

    /// This scene with other blocks, which needs new pixels only on another level.
    fn with_layer(self, source: &Pyramid, reference: &Pyramid, layer: Layer) -> Self {
        if layer.level != self.blocks.layer.level {
            return Self::new(source, reference, layer);
        }
        let blocks = Blocks::new(source.size(), layer);
        Self { blocks, ..self }
    }

    /// Searches every block of the layer.
    fn match_blocks(&self, search: impl Fn(Pair) -> Match + Sync) -> Matches {
        Matches {
            cells: map_cells(self.blocks.grid(), search),
            grid: self.blocks.grid(),
            span: self.blocks.layer.span(),
        }
    }
}

fn pair(vector: MotionVector) -> Pair {
    [vector.x.into(), vector.y.into()]
}

#[inline(always)]
fn add(a: Pair, b: Pair) -> Pair {
    [a[0] + b[0], a[1] + b[1]]
}

/// Calls `each` in parallel with the column and row of every cell, and lists the results in rows.
fn map_cells<T: Send>(grid: Size, each: impl Fn(Pair) -> T + Sync) -> Vec<T> {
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
    guide: Option<Guide>,
) -> BlockField {
    if settings.method == SearchMethod::Motion {
        let vectors = guide.map(|guide| guide.vectors);
        let [found, _] = motion::estimate(source, reference, settings, vectors);
        return measure_motion(source, reference, settings, found);
    }
    let passes = schedule::passes(source.size(), settings);
    let mut scene = Scene::new(source, reference, passes[0].layer);
    let mut before = None;
    for pass in passes {
        scene = scene.with_layer(source, reference, pass.layer);
        let guide = guide.filter(|_| pass.guided);
        let parents = || before.as_ref().expect("the first pass has a window");
        before = Some(match pass.kernel {
            Kernel::Exhaustive(window) => exhaustive::search(&scene, window, guide),
            Kernel::Diamond { steps } => diamond::search(&scene, parents(), steps, guide),
            Kernel::Partition(shapes, Some(window)) => {
                partition::search_window(&scene, &shapes, window, guide)
            }
            Kernel::Partition(shapes, None) => partition::search_around(&scene, &shapes, parents()),
        });
    }
    let scene = scene.with_layer(source, reference, Layer::of_result(settings));
    let matches = before.expect("every search has a pass");
    refine::refine(
        &scene,
        &matches,
        settings.subpel,
        source.size(),
        settings.cell(),
    )
}

/// Finds the blocks of `first` in `second`, and those of `second` in `first`.
pub fn search_both_ways(
    first: &Pyramid,
    second: &Pyramid,
    settings: &SearchSettings,
    [guide, reverse_guide]: [Option<Guide>; 2],
) -> [BlockField; 2] {
    if settings.method != SearchMethod::Motion {
        return [
            search(first, second, settings, guide),
            search(second, first, settings, reverse_guide),
        ];
    }
    let [found, reverse] =
        motion::estimate(first, second, settings, guide.map(|guide| guide.vectors));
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
    let scene = Scene::new(source, reference, Layer::of_result(settings));
    let columns = scene.blocks.grid().width as i32;
    let matches = scene.match_blocks(|[x, y]| {
        let index = (y * columns + x) as usize;
        Match {
            vector: pair(vectors[index]),
            predictor: [0, 0],
            shape: shapes.map(|shapes| shapes[index]),
        }
    });
    refine::refine(
        &scene,
        &matches,
        Subpel::Integer,
        source.size(),
        settings.cell(),
    )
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

//! True motion: one vector and one confidence for each block, in both directions.
//!
//! Frames are matched on their `census` codes, which no gain or offset changes. `seed` searches a
//! small pyramid level in full. On each level from there down, `propagate` lets every cell adopt a
//! better vector from the cells around it, `measure` refines and rates those matches, and `fit`
//! gives each cell an affine model of the trusted ones. `repeats` sends repeating texture to its
//! shortest match. Every pass reads only earlier passes, so no result depends on the order of cells.
//!
//! Those modules define the results, a cell at a time. With AVX2 or NEON, `tuned` computes the same
//! for eight cells at a time.

pub(crate) mod affine;
pub(crate) mod census;
pub(crate) mod field;
mod fit;
mod least_squares;
mod measure;
mod propagate;
mod repeats;
mod seed;
pub(crate) mod tuned;
mod window;
pub(crate) mod xy;

use mvflow_core::Size;
use mvflow_core::motion::schedule::{self, Effort, Pass, Stage};
use mvflow_core::motion::tuning::VECTOR_BITS;
use mvflow_core::search::{MotionVector, SearchSettings, Subpel};

use self::affine::Affine;
use self::census::Census;
use self::field::{Field, View, map_cells};
use self::measure::Match;
use self::propagate::{Hints, Predictors};
use self::repeats::Repeats;
use self::xy::Xy;
use crate::pyramid::Pyramid;
use crate::simd::Simd;

/// The motion of one frame's blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MotionField {
    /// Columns and rows of blocks.
    pub grid: Size,
    /// Each block's vector at full size, row after row.
    pub vectors: Vec<MotionVector>,
    /// How far to trust each vector, from 0 to 255.
    pub confidences: Vec<u8>,
}

/// Finds the blocks of `a` in `b`, and those of `b` in `a`, and returns them in that order.
///
/// Of the settings, `block`, `subpel` and `half_size` count. The `predictors`, one for each block of
/// `a`, are further candidates; the opposite direction tries them negated.
pub fn estimate(
    a: &Pyramid,
    b: &Pyramid,
    settings: &SearchSettings,
    predictors: Option<&[MotionVector]>,
) -> [MotionField; 2] {
    search(Simd::detect(), [a, b], settings, Effort::Blocks, predictors).fields(settings.subpel)
}

/// The first of [`estimate`]'s two results, which spares the last fit of the other.
pub fn estimate_forward(
    a: &Pyramid,
    b: &Pyramid,
    settings: &SearchSettings,
    predictors: Option<&[MotionVector]>,
) -> MotionField {
    let search = Search::run(Simd::detect(), [a, b], settings, Effort::Blocks, predictors);
    let (models, confidences) = search.finish(0);
    MotionField::new(&models, confidences, settings.subpel)
}

impl MotionField {
    fn new(models: &Field<Affine>, confidences: Vec<u8>, subpel: Subpel) -> Self {
        Self {
            grid: models.grid,
            vectors: (models.values.iter())
                .map(|model| block_vector(model, models.stage.level, subpel))
                .collect(),
            confidences,
        }
    }
}

/// The search's result on the finest level. Each pair is of the first frame, then the second.
pub struct Fitted {
    pub(crate) codes: [Census; 2],
    pub(crate) models: [Field<Affine>; 2],
    /// From 0 to 255 for each model.
    pub(crate) confidences: [Vec<u8>; 2],
}

impl Fitted {
    /// The blocks' vectors, rounded to `subpel`.
    pub fn fields(&self, subpel: Subpel) -> [MotionField; 2] {
        [0, 1].map(|way| MotionField::new(&self.models[way], self.confidences[way].clone(), subpel))
    }
}

/// Without `simd`, the plain twins do the work.
pub(crate) fn search(
    simd: Option<Simd>,
    frames: [&Pyramid; 2],
    settings: &SearchSettings,
    effort: Effort,
    predictors: Option<&[MotionVector]>,
) -> Fitted {
    let mut search = Search::run(simd, frames, settings, effort, predictors);
    let [forward, backward] = both(|direction| search.finish(direction));
    Fitted {
        codes: search.codes.swap_remove(0),
        models: [forward.0, backward.0],
        confidences: [forward.1, backward.1],
    }
}

/// What the passes so far have left. Each pair is of the first frame, then the second.
struct Search {
    simd: Option<Simd>,
    /// By the stage's height, so the finest are first.
    codes: Vec<[Census; 2]>,
    /// Whole-pixel vectors.
    fields: [Field<Xy>; 2],
    /// The latest fit, which may be of a coarser stage.
    models: [Field<Affine>; 2],
    /// One for each level that was searched for them.
    repeats: Vec<Repeats>,
}

impl Search {
    /// Runs every pass of the schedule.
    fn run(
        simd: Option<Simd>,
        frames: [&Pyramid; 2],
        settings: &SearchSettings,
        effort: Effort,
        predictors: Option<&[MotionVector]>,
    ) -> Self {
        let stages = schedule::stages(frames[0].size(), settings, effort);
        let predictors = predictors.map(|vectors| Predictors {
            vectors,
            blocks: &stages[stages.len() - 1],
        });
        let mut search = Self::seeded(simd, frames, &stages, effort.seed_radius());
        let mut repeats_are_new = false;
        for stage in &stages {
            if *stage != stages[0] {
                search.fields = search.fields.map(|field| field.descend(stage));
            }
            for pass in stage.passes() {
                match pass {
                    Pass::FindRepeats => {
                        let codes = &search.codes[stage.height as usize];
                        search
                            .repeats
                            .push(Repeats::find(simd, codes, &search.fields[0]));
                        repeats_are_new = true;
                    }
                    Pass::Propagate { stride } => {
                        let hints = Hints {
                            stride: stride as i32,
                            predictors,
                            repeats: search.repeats.last().filter(|_| repeats_are_new),
                        };
                        search.fields = both(|direction| search.propagate(direction, hints));
                        repeats_are_new = false;
                    }
                    Pass::Fit => search.models = both(|direction| search.fit(direction)),
                }
            }
        }
        search
    }

    fn seeded(simd: Option<Simd>, frames: [&Pyramid; 2], stages: &[Stage], radius: u32) -> Self {
        let planes: Vec<_> = (stages.iter().rev())
            .flat_map(|stage| both(|frame| frames[frame].level(stage.level)))
            .collect();
        let mut each = Census::of_all(&planes).into_iter();
        let codes: Vec<_> = std::iter::from_fn(|| Some([each.next()?, each.next()?])).collect();
        let (stage, coarsest) = (&stages[0], &codes[stages.len() - 1]);
        let fields = both(|from| {
            let (source, target) = (&coarsest[from], &coarsest[1 - from]);
            match simd {
                Some(simd) => tuned::seed(simd, stage, radius, source, target),
                None => seed::seed(stage, radius, source, target),
            }
        });
        let models = (fields.each_ref())
            .map(|field| Field::from_fn(stage, |cell| Affine::shift(field.at(cell))));
        Self {
            simd,
            codes,
            fields,
            models,
            repeats: Vec::new(),
        }
    }

    fn propagate(&self, direction: usize, hints: Hints) -> Field<Xy> {
        let view = self.view(direction);
        match self.simd {
            Some(simd) => tuned::propagate(simd, &view, hints),
            None => propagate::propagate(&view, hints),
        }
    }

    fn fit(&self, direction: usize) -> Field<Affine> {
        let view = self.view(direction);
        match self.simd {
            Some(simd) => tuned::fit(simd, &tuned::measure(simd, &view, &[])),
            None => fit::fit(&measure::measure(&view, &[])),
        }
    }

    /// One direction's last fit, and its confidences.
    fn finish(&self, direction: usize) -> (Field<Affine>, Vec<u8>) {
        let view = self.view(direction);
        match self.simd {
            Some(simd) => {
                let matches = tuned::measure(simd, &view, &self.repeats);
                with_confidences(tuned::fit(simd, &matches), |cell| matches.at(cell))
            }
            None => {
                let matches = measure::measure(&view, &self.repeats);
                with_confidences(fit::fit(&matches), |cell| matches.at(cell))
            }
        }
    }

    fn view(&self, direction: usize) -> View<'_> {
        let fields = [&self.fields[direction], &self.fields[1 - direction]];
        View::new(&self.codes, fields, &self.models[direction], direction)
    }
}

/// `each` of both frames or directions, in parallel.
fn both<T: Send>(each: impl Fn(usize) -> T + Sync) -> [T; 2] {
    rayon::join(|| each(0), || each(1)).into()
}

/// A match's confidence passes to the model, halved for each pixel between the two.
fn with_confidences(
    models: Field<Affine>,
    match_of: impl Fn(Xy) -> Match + Sync,
) -> (Field<Affine>, Vec<u8>) {
    let confidences = map_cells(models.grid, |cell| {
        let found = match_of(cell);
        let pixels = (models.at(cell).vector - found.model.vector).length() >> VECTOR_BITS;
        found.confidence.checked_shr(pixels).unwrap_or(0)
    });
    (models, confidences)
}

/// Rounds to the finest step on the model's level, halves towards zero.
fn block_vector(model: &Affine, level: u32, subpel: Subpel) -> MotionVector {
    let step = (subpel.step() << (VECTOR_BITS - 2)) as i32;
    let quarters = |at: i32| {
        let steps = at.signum() * ((at.abs() + step / 2 - 1) / step);
        ((steps * subpel.step() as i32) << level) as i16
    };
    MotionVector::new(quarters(model.vector.x), quarters(model.vector.y))
}

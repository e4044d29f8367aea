//! Recording block search and motion compensation.

mod compensate;
mod finish;
mod measure;
mod params;
mod passes;

use mvflow_core::motion::schedule::Effort;
use mvflow_core::search::schedule::{self, Finish};
use mvflow_core::search::{BlockField, SearchMethod, SearchSettings, Subpel};
use mvflow_core::{Result, Size};
use mvflow_shaders::search::{EXTRA_CONFIDENCES, EXTRA_NONE, EXTRA_SHAPES, FieldLayout};

pub use compensate::CompensationPlan;
pub(crate) use finish::Refinement;
pub use measure::MeasurePlan;
pub(crate) use params::{PredictorSource, fill_table, packed};
pub(crate) use passes::Passes;

use crate::device::{Commands, Pyramid, Recorder};
use crate::engine::{Batch, Download};
use crate::motion::MotionPlan;
use finish::ResultFormat;

/// What finds the vectors, before they are refined or only measured.
#[derive(Debug)]
enum Method {
    Passes(Passes),
    /// It finds both directions at once, down to their fractions.
    Motion(MotionPlan),
}

/// Block search between frames of one size.
///
/// ```no_run
/// # use mvflow::{gpu::*, *};
/// # fn frame(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, [now, before]: [&wgpu::TextureView; 2]) -> Result<()> {
/// let size = Size::new(1920, 1080);
/// let plan = SearchPlan::new(recorder, size, &SearchSettings::default())?;
/// let source = gpu::Pyramid::new(recorder, size, plan.reductions())?;
/// let reference = gpu::Pyramid::new(recorder, size, plan.reductions())?;
/// source.record_texture(encoder, now)?;
/// reference.record_texture(encoder, before)?;
/// plan.record(encoder, &source, &reference)?;
/// // Bind `plan.results()` to a shader of your own.
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct SearchPlan {
    size: Size,
    predictor_source: PredictorSource,
    predictors: Option<wgpu::Buffer>,
    method: Method,
    format: ResultFormat,
    /// The last step and its results: for the source's blocks in the reference, then perhaps the reverse.
    directions: Vec<(Refinement, wgpu::Buffer)>,
}

impl SearchPlan {
    /// Compiles what `settings` need, and allocates for frames of `size`.
    pub fn new(recorder: &Recorder, size: Size, settings: &SearchSettings) -> Result<Self> {
        Self::create(recorder, size, settings, PredictorSource::None, 1)
    }

    /// The same, for a search that starts from the caller's [`predictors`](Self::predictors).
    pub fn guided(recorder: &Recorder, size: Size, settings: &SearchSettings) -> Result<Self> {
        Self::create(recorder, size, settings, PredictorSource::Caller, 1)
    }

    /// The same as [`new`](Self::new), for a search that also finds the reference's blocks in the
    /// source: see [`reverse_results`](Self::reverse_results).
    pub fn both_ways(recorder: &Recorder, size: Size, settings: &SearchSettings) -> Result<Self> {
        Self::create(recorder, size, settings, PredictorSource::None, 2)
    }

    /// With 2 `directions` it also finds the reference's blocks in the source.
    pub(crate) fn create(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
        predictor_source: PredictorSource,
        directions: usize,
    ) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let mut finish = Finish::of(settings);
        let (method, extra) = if settings.method == SearchMethod::Motion {
            finish.subpel = Subpel::Integer;
            let mut motion = MotionPlan::new(
                recorder,
                size,
                settings,
                predictor_source != PredictorSource::None,
                Effort::Blocks,
            )?;
            if directions == 1 {
                motion.drop_reverse();
            }
            (Method::Motion(motion), EXTRA_CONFIDENCES)
        } else {
            let passes = schedule::passes(size, settings);
            let passes = Passes::new(
                recorder,
                size,
                &passes,
                predictor_source.layout(size, settings),
            )?;
            let extra = settings.partitions.map_or(EXTRA_NONE, |_| EXTRA_SHAPES);
            (Method::Passes(passes), extra)
        };
        let format = ResultFormat::new(size, settings.cell(), extra, &finish);
        let directions = (0..directions as u32).map(|direction| {
            let layouts = [method.found(direction, format.layout()), format.layout()];
            let refinement = Refinement::new(recorder, size, &finish, layouts, extra, 0)?;
            Ok((refinement, recorder.buffer("blocks", format.bytes())?))
        });
        let predictors = (predictor_source == PredictorSource::Caller).then(|| {
            recorder.buffer(
                "predictors",
                4 * settings.predictor_grid(size).area() as u64,
            )
        });
        Ok(Self {
            size,
            predictor_source,
            predictors: predictors.transpose()?,
            directions: directions.collect::<Result<_>>()?,
            method,
            format,
        })
    }

    /// The reductions that its pyramids must have.
    pub fn reductions(&self) -> u32 {
        match &self.method {
            Method::Passes(passes) => passes.reductions,
            Method::Motion(motion) => motion.reductions(),
        }
    }

    /// Columns and rows of cells in the [`results`](Self::results), as in [`BlockField::grid`].
    pub fn grid(&self) -> Size {
        self.format.grid()
    }

    /// A [`guided`](Self::guided) plan's predictors: one packed vector for each block of
    /// [`SearchSettings::predictor_grid`], row after row. They start as zero; copy to the buffer,
    /// or write it from a shader.
    pub fn predictors(&self) -> Option<&wgpu::Buffer> {
        self.predictors.as_ref()
    }

    /// A storage buffer of `u32` words, which can also be copied from. With n cells in the
    /// [`grid`](Self::grid), each list going row after row:
    ///
    /// | Words | Hold |
    /// |---|---|
    /// | 0 to n | Vectors in quarter pixels: x as an `i16` in the low half, y in the high half |
    /// | n to 2n | Distortions |
    /// | 2n to 3n | With partitions, [`Shape`](crate::Shape) numbers; with the motion method, confidences from 0 to 255 |
    /// | The next n | With [`report_costs`](SearchSettings::report_costs), total costs |
    /// | The n after those | With it, the packed predictors that they were measured from |
    pub fn results(&self) -> &wgpu::Buffer {
        &self.directions[0].1
    }

    /// The same for the reference's blocks in the source, if the plan searches
    /// [`both_ways`](Self::both_ways).
    pub fn reverse_results(&self) -> Option<&wgpu::Buffer> {
        self.directions.get(1).map(|(_, results)| results)
    }

    /// Records the search for the blocks of `source` in `reference`.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        source: &Pyramid,
        reference: &Pyramid,
    ) -> Result<()> {
        source.check("the source", self.size, self.reductions())?;
        reference.check("the reference", self.size, self.reductions())?;
        self.encode(&mut Commands::new(encoder), source, reference)
    }

    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        source: &Pyramid,
        reference: &Pyramid,
    ) -> Result<()> {
        let pairs = [[source, reference], [reference, source]];
        for (direction, (refinement, results)) in self.directions.iter().enumerate() {
            let pair = pairs[direction];
            let temporal = (self.predictor_source == PredictorSource::Temporal).then_some(results);
            let predictors = temporal.or(self.predictors());
            let found = match &self.method {
                Method::Passes(passes) => {
                    passes.encode(commands, pair, predictors)?;
                    passes.last_field()
                }
                Method::Motion(motion) => {
                    if direction == 0 {
                        motion.encode(commands, pair, predictors)?;
                    }
                    motion.buffer()
                }
            };
            refinement.encode(commands, pair, [found, results])?;
        }
        Ok(())
    }

    /// Asks for the result of each direction.
    pub(crate) fn download(&self, batch: &mut Batch<'_>) -> Vec<Download<u32>> {
        (self.directions.iter())
            .map(|(_, results)| batch.download(results, 0..self.format.bytes()))
            .collect()
    }

    /// Reads the result of one direction.
    pub(crate) fn decode(&self, words: &[u32]) -> Result<BlockField> {
        self.format.decode(words)
    }
}

impl Method {
    /// Where the vectors of one direction are found, on the grid of `output`.
    fn found(&self, direction: u32, output: FieldLayout) -> FieldLayout {
        match self {
            Self::Passes(passes) => passes.last,
            Self::Motion(motion) => FieldLayout {
                vectors: motion.vectors_at(direction),
                // This method has no vector cost, so any list serves as its predictors.
                second: motion.vectors_at(direction),
                third: motion.confidences_at(direction),
                ..output
            },
        }
    }
}

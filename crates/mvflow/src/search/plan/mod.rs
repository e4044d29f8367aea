//! Recording block search and motion compensation.

mod compensate;
mod params;
mod passes;

use mvflow_core::search::schedule::Layer;
use mvflow_core::search::{BlockField, SearchMethod, SearchSettings, Shape, Subpel};
use mvflow_core::{Error, Result, Size};
use mvflow_shaders::search::{self as shaders, FieldLayout, GROUP_TILES, SearchParams};

pub use compensate::CompensationPlan;
pub(crate) use params::Guidance;

use crate::device::{Commands, Kernel, Pyramid, Recorder};
use crate::engine::{Batch, Download};
use crate::motion::MotionPlan;
use params::{Shelf, layer_params, metric_of};
use passes::Passes;

/// What finds the vectors, before they are refined or only measured.
#[derive(Debug)]
enum Finder {
    Passes(Passes),
    /// It finds both directions at once, down to their fractions.
    Motion(MotionPlan),
}

/// The end of the search in one direction.
#[derive(Debug)]
struct Outlet {
    refine: Kernel,
    results: wgpu::Buffer,
}

/// Block search between frames of one size.
///
/// For both directions, record two plans on the same two pyramids.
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
    settings: SearchSettings,
    guidance: Guidance,
    predictors: Option<wgpu::Buffer>,
    finder: Finder,
    /// For the source's blocks in the reference, then in some streams the reverse.
    outlets: Vec<Outlet>,
}

impl SearchPlan {
    /// Compiles what `settings` need, and allocates for frames of `size`.
    pub fn new(recorder: &Recorder, size: Size, settings: &SearchSettings) -> Result<Self> {
        Self::create(recorder, size, settings, Guidance::None, 1)
    }

    /// The same, for a search that starts from the caller's [`predictors`](Self::predictors).
    pub fn guided(recorder: &Recorder, size: Size, settings: &SearchSettings) -> Result<Self> {
        Self::create(recorder, size, settings, Guidance::Predictors, 1)
    }

    /// With 2 `directions` it also finds the reference's blocks in the source.
    pub(crate) fn create(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
        guidance: Guidance,
        directions: usize,
    ) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let finder = if settings.method == SearchMethod::Motion {
            Finder::Motion(MotionPlan::new(
                recorder,
                size,
                settings,
                guidance != Guidance::None,
            )?)
        } else {
            Finder::Passes(Passes::new(recorder, size, settings, guidance)?)
        };
        let outlets = (0..directions)
            .map(|direction| Outlet::new(recorder, size, settings, &finder, direction as u32));
        let predictors = (guidance == Guidance::Predictors).then(|| {
            recorder.buffer(
                "predictors",
                4 * settings.predictor_grid(size).area() as u64,
            )
        });
        Ok(Self {
            size,
            settings: settings.clone(),
            guidance,
            predictors: predictors.transpose()?,
            outlets: outlets.collect::<Result<_>>()?,
            finder,
        })
    }

    /// The reductions that its pyramids must have.
    pub fn reductions(&self) -> u32 {
        match &self.finder {
            Finder::Passes(passes) => passes.reductions,
            Finder::Motion(motion) => motion.reductions(),
        }
    }

    /// Columns and rows of cells in the [`results`](Self::results), as in [`BlockField::grid`].
    pub fn grid(&self) -> Size {
        self.size.cells(self.settings.cell().side())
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
    /// | 2n to 3n | With partitions, [`Shape`] numbers; with the motion method, confidences from 0 to 255 |
    pub fn results(&self) -> &wgpu::Buffer {
        &self.outlets[0].results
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
        let layer = Layer::of_result(&self.settings);
        let grid = self.grid();
        let groups = [
            (grid.width * layer.side).div_ceil(4 * GROUP_TILES),
            (grid.height * layer.side).div_ceil(16),
        ];
        let pairs = [[source, reference], [reference, source]];
        for (direction, (outlet, pair)) in self.outlets.iter().zip(pairs).enumerate() {
            let temporal = (self.guidance == Guidance::Temporal).then_some(&outlet.results);
            let guide = temporal.or(self.predictors());
            let found = match &self.finder {
                Finder::Passes(passes) => {
                    passes.encode(commands, pair, guide)?;
                    &passes.fields
                }
                Finder::Motion(motion) => {
                    if direction == 0 {
                        motion.encode(commands, pair, guide)?;
                    }
                    motion.buffer()
                }
            };
            let [source, reference] = pair.map(Pyramid::buffer);
            commands.dispatch(
                &outlet.refine,
                &[reference, source, found, &outlet.results],
                groups,
            )?;
        }
        Ok(())
    }

    /// Asks for the result of each direction.
    pub(crate) fn download(&self, batch: &mut Batch<'_>) -> Vec<Download<u32>> {
        let bytes = result_bytes(self.size, &self.settings);
        (self
            .outlets
            .iter()
            .map(|outlet| batch.download(&outlet.results, 0..bytes)))
        .collect()
    }

    /// Reads the result of one direction.
    pub(crate) fn decode(&self, words: &[u32]) -> Result<BlockField> {
        let cells = self.grid().area();
        let (vectors, rest) = words.split_at(cells);
        let (distortions, extras) = rest.split_at(cells);
        let vectors = bytemuck::cast_slice(vectors).to_vec();
        let field = BlockField::new(
            self.size,
            self.settings.cell(),
            vectors,
            distortions.to_vec(),
        )?;
        if self.settings.partitions.is_some() {
            let shapes = extras
                .iter()
                .map(|&number| Shape::ALL.get(number as usize).copied());
            let unknown = || Error::Device("the search wrote an unknown shape".to_owned());
            field.with_shapes(shapes.collect::<Option<_>>().ok_or_else(unknown)?)
        } else if self.settings.method == SearchMethod::Motion {
            field.with_confidences(extras.iter().map(|&confidence| confidence as u8).collect())
        } else {
            Ok(field)
        }
    }
}

impl Outlet {
    fn new(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
        finder: &Finder,
        direction: u32,
    ) -> Result<Self> {
        let layer = Layer::of_result(settings);
        let output = Shelf::default().place(layer.grid(size), layer.span(), lists(settings));
        let (input, extra, subpel) = match finder {
            Finder::Passes(passes) => {
                let extra = settings
                    .partitions
                    .map_or(shaders::EXTRA_NONE, |_| shaders::EXTRA_SHAPES);
                (passes.last, extra, settings.subpel)
            }
            Finder::Motion(motion) => {
                let (vectors, third) = (
                    motion.vectors_at(direction),
                    motion.confidences_at(direction),
                );
                // This method has no vector cost, so any list serves as its predictors.
                let input = FieldLayout {
                    vectors,
                    second: vectors,
                    third,
                    ..output
                };
                (input, shaders::EXTRA_CONFIDENCES, Subpel::Integer)
            }
        };
        let params = SearchParams {
            input,
            output,
            extra,
            ..layer_params(size, &layer)
        };
        Ok(Self {
            refine: recorder.kernel(shaders::refine(metric_of(&layer), subpel.step()), &params)?,
            results: recorder.buffer("blocks", result_bytes(size, settings))?,
        })
    }
}

/// How many lists a result has.
fn lists(settings: &SearchSettings) -> u32 {
    2 + u32::from(settings.partitions.is_some() || settings.method == SearchMethod::Motion)
}

fn result_bytes(size: Size, settings: &SearchSettings) -> u64 {
    4 * u64::from(lists(settings)) * size.cells(settings.cell().side()).area() as u64
}

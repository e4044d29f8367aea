//! Recording the costs of vectors that the caller supplies.

use mvflow_core::search::schedule::Finish;
use mvflow_core::search::{BlockField, SearchSettings};
use mvflow_core::{Result, Size};
use mvflow_shaders::search::EXTRA_NONE;

use super::finish::{Refinement, ResultFormat};
use crate::device::{Commands, Pyramid, Recorder};

/// Finds what the caller's vectors cost, as [`Context::measure_vectors`](crate::Context::measure_vectors)
/// does, between frames of one size.
#[derive(Debug)]
pub struct MeasurePlan {
    size: Size,
    reductions: u32,
    format: ResultFormat,
    refinement: Refinement,
    vectors: wgpu::Buffer,
    results: wgpu::Buffer,
}

impl MeasurePlan {
    /// Of `settings`, the block size, metric, cost and `half_size` count. Partitions must be off.
    pub fn new(recorder: &Recorder, size: Size, settings: &SearchSettings) -> Result<Self> {
        size.validate_frame()?;
        settings.validate_for_measuring()?;
        let finish = Finish::measuring(settings);
        let format = ResultFormat::new(size, settings.block, EXTRA_NONE, &finish);
        // The input's two lists lie where the result's first two do.
        let layouts = [format.layout(); 2];
        Ok(Self {
            size,
            reductions: finish.layer.level,
            format,
            refinement: Refinement::new(recorder, size, &finish, layouts, EXTRA_NONE, 0)?,
            vectors: recorder.buffer("vectors", 8 * format.grid().area() as u64)?,
            results: recorder.buffer("costs", format.bytes())?,
        })
    }

    /// The reductions that its pyramids must have.
    pub fn reductions(&self) -> u32 {
        self.reductions
    }

    /// Columns and rows of blocks.
    pub fn grid(&self) -> Size {
        self.format.grid()
    }

    /// The input: a packed vector for each block of the [`grid`](Self::grid), and then a packed
    /// predictor for each. They start as zero; copy to the buffer, or write it from a shader.
    pub fn vectors(&self) -> &wgpu::Buffer {
        &self.vectors
    }

    /// Vectors, distortions, total costs and predictors, as in
    /// [`SearchPlan::results`](super::SearchPlan::results).
    pub fn results(&self) -> &wgpu::Buffer {
        &self.results
    }

    /// Records the measuring of the blocks of `source` against `reference`.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        source: &Pyramid,
        reference: &Pyramid,
    ) -> Result<()> {
        source.check("the source", self.size, self.reductions)?;
        reference.check("the reference", self.size, self.reductions)?;
        self.encode(&mut Commands::new(encoder), [source, reference])
    }

    pub(crate) fn encode(&self, commands: &mut Commands<'_>, pair: [&Pyramid; 2]) -> Result<()> {
        (self.refinement).encode(commands, pair, [&self.vectors, &self.results])
    }

    pub(crate) fn result_bytes(&self) -> u64 {
        self.format.bytes()
    }

    pub(crate) fn decode(&self, words: &[u32]) -> Result<BlockField> {
        self.format.decode(words)
    }
}

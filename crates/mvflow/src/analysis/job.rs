//! The measurement of each frame against the one before, and the two stages that judge it.

use mvflow_core::analysis::{
    AnalysisSettings, FrameAnalysis, Measurements, SampleGrid, ShotDetector,
};
use mvflow_core::{Result, Size};
use mvflow_cpu::field;
use mvflow_cpu::motion::Fitted;

use super::AnalysisPlan;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Stage, Window};

pub(crate) struct AnalysisJob {
    settings: AnalysisSettings,
    grid: SampleGrid,
}

impl AnalysisJob {
    pub(crate) fn new(size: Size, settings: &AnalysisSettings) -> Result<Self> {
        Ok(Self {
            settings: *settings,
            grid: SampleGrid::new(size, settings)?,
        })
    }

    pub(crate) fn grid(&self) -> SampleGrid {
        self.grid.clone()
    }

    /// The twin, given the pair's [`field::search`]. But for its rounding that is the robust tracker's
    /// seed search, so a video filter needs only one of them.
    pub(crate) fn measure(&self, pair: [&CpuFrame<'_>; 2], motion: &Fitted) -> Measurements {
        let grid = &self.grid;
        let seeds = (grid.tracking.seed_search()).map(|search| motion.fields(search.subpel));
        Measurements::new(
            mvflow_cpu::track::track_seeded(pair, &grid.points, None, &grid.tracking, seeds),
            pair.map(|frame| frame.level(grid.thumbnail_level)),
        )
    }
}

impl Job for AnalysisJob {
    const NAME: &'static str = "analysis";
    type Input<'a> = ();
    /// Frame 0 has none.
    type Output = Option<Measurements>;
    type Plan = AnalysisPlan;
    type Key = (Size, AnalysisSettings);
    type Pending = Option<Download<u8>>;

    fn needs(&self) -> Needs {
        Needs::pair(self.grid.size)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<Self::Output> {
        Ok(frames
            .pair()
            .map(|pair| self.measure(pair, &field::search(pair))))
    }

    fn key(&self) -> Self::Key {
        (self.grid.size, self.settings)
    }

    fn plan(&self, recorder: &Recorder) -> Result<AnalysisPlan> {
        AnalysisPlan::new(recorder, self.grid.size, &self.settings)
    }

    fn reductions(&self, plan: &AnalysisPlan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        plan: &mut AnalysisPlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Self::Pending> {
        let Some([first, second]) = frames.pair() else {
            return Ok(None);
        };
        plan.encode(batch.commands()?, first, second)?;
        Ok(Some(
            batch.download(plan.results(), 0..plan.results().size()),
        ))
    }

    fn decode(
        &mut self,
        plan: &AnalysisPlan,
        results: Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<Self::Output> {
        results
            .map(|results| plan.measurements(readback.get(&results)))
            .transpose()
    }
}

/// Judges each pair of frames alone, at once.
pub(super) struct PairStage {
    grid: SampleGrid,
    frame: u64,
}

impl PairStage {
    pub(super) fn new(grid: SampleGrid) -> Self {
        Self { grid, frame: 0 }
    }
}

impl Stage<Option<Measurements>> for PairStage {
    type Output = FrameAnalysis;

    fn push(&mut self, measured: Option<Measurements>) -> Option<FrameAnalysis> {
        let analysis = measured.map(|measured| self.grid.analyze(&measured));
        let result = FrameAnalysis::new(self.frame, analysis.unwrap_or_default());
        self.frame += 1;
        Some(result)
    }

    fn finish(&mut self) -> Option<FrameAnalysis> {
        None
    }
}

impl Stage<Option<Measurements>> for ShotDetector {
    type Output = FrameAnalysis;

    fn push(&mut self, measured: Option<Measurements>) -> Option<FrameAnalysis> {
        ShotDetector::push(self, measured)
    }

    fn finish(&mut self) -> Option<FrameAnalysis> {
        self.flush()
    }
}

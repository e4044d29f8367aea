//! The analysis of each frame against the one before, as the engine runs it.

use mvflow_core::analysis::{AnalysisSettings, FrameAnalysis, Survey};
use mvflow_core::{Result, Size};

use super::AnalysisPlan;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

pub(super) struct AnalysisJob {
    settings: AnalysisSettings,
    survey: Survey,
}

impl AnalysisJob {
    pub(super) fn new(size: Size, settings: &AnalysisSettings) -> Result<Self> {
        Ok(Self {
            settings: *settings,
            survey: Survey::new(size, settings)?,
        })
    }
}

impl Job for AnalysisJob {
    const NAME: &'static str = "analysis";
    type Input<'a> = ();
    type Output = FrameAnalysis;
    type Plan = AnalysisPlan;
    type Key = (Size, AnalysisSettings);
    /// The frame's number, and its measurements unless it is the first.
    type Pending = (u64, Option<Download<u8>>);

    fn needs(&self) -> Needs {
        Needs::pair(self.survey.size)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<FrameAnalysis> {
        let survey = &self.survey;
        let analysis = frames.pair().map(|[first, second]| {
            let tracks =
                mvflow_cpu::track::track(first, second, &survey.points, None, &survey.tracking);
            survey.conclude(
                &tracks,
                [first, second].map(|frame| frame.level(survey.thumbnail_level)),
            )
        });
        Ok(FrameAnalysis::new(
            frames.number(),
            analysis.transpose()?.unwrap_or_default(),
        ))
    }

    fn key(&self) -> Self::Key {
        (self.survey.size, self.settings)
    }

    fn plan(&self, recorder: &Recorder) -> Result<AnalysisPlan> {
        AnalysisPlan::new(recorder, self.survey.size, &self.settings)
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
            return Ok((frames.number(), None));
        };
        plan.encode(batch.commands()?, first, second)?;
        Ok((
            frames.number(),
            Some(batch.download(plan.results(), 0..plan.results().size())),
        ))
    }

    fn decode(
        &mut self,
        plan: &AnalysisPlan,
        (frame, results): Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<FrameAnalysis> {
        let analysis = results.map(|results| plan.decode(readback.get(&results)));
        Ok(FrameAnalysis::new(
            frame,
            analysis.transpose()?.unwrap_or_default(),
        ))
    }
}

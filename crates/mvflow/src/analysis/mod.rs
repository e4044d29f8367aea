//! Scene cuts and camera motion, blocking and streaming.

mod plan;

pub use plan::AnalysisPlan;

use mvflow_core::analysis::Survey;
pub use mvflow_core::analysis::{Analysis, AnalysisSettings, CameraMotion, FrameAnalysis};
use mvflow_core::{Result, Size};
use mvflow_cpu::pyramid::Pyramid as CpuPyramid;

use crate::device as gpu;
use crate::engine::{Batch, Downloads, Engine, vme_lacks};
use crate::frame::frame_pair;
use crate::stream::{GpuJob, Step};
use crate::{Context, IntoFrame, Stream};

impl Context {
    /// Whether `second` starts a new shot, and if not, how the camera moved since `first`.
    ///
    /// ```
    /// # use mvflow::*;
    /// let tiles_from = |left: u32| PlaneBuf::from_fn(Size::new(160, 120), |x, y| {
    ///     (((x + left) / 7 + 3).pow(2) * (y / 7 + 5) % 251) as u8
    /// });
    /// let context = Context::new(Backend::Auto)?;
    /// let analysis = context.analyze(&tiles_from(4)?, &tiles_from(0)?, &Default::default())?;
    /// assert!(!analysis.cut && (analysis.camera.dx - 4.0).abs() < 0.1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn analyze<'a, 'b>(
        &self,
        first: impl IntoFrame<'a>,
        second: impl IntoFrame<'b>,
        settings: &AnalysisSettings,
    ) -> Result<Analysis> {
        let (first, second) = frame_pair(first, second)?;
        let size = first.size();
        match self.engine() {
            Engine::Cpu => {
                analyze_on_cpu(&Survey::new(size, settings)?, first.cpu()?, second.cpu()?)
            }
            Engine::Gpu(gpu) => gpu.call(
                |call| {
                    let plan = call.plan((size, *settings), |recorder| {
                        AnalysisPlan::new(recorder, size, settings)
                    })?;
                    let [first, second] = call.pyramids([&first, &second], plan.reductions())?;
                    measure(&plan, call.batch, &first, &second)?;
                    Ok(plan)
                },
                |plan, downloads| plan.decode(downloads.next()),
            ),
            Engine::Vme(_) => Err(vme_lacks("analysis")),
        }
    }

    /// A stream that [analyzes](Self::analyze) each frame of `size` against the one before.
    pub fn analysis_stream(
        &self,
        size: Size,
        settings: &AnalysisSettings,
    ) -> Result<Stream<FrameAnalysis>> {
        match self.engine() {
            Engine::Cpu => {
                let survey = Survey::new(size, settings)?;
                Stream::on_host(size, move |step| {
                    let analysis = step
                        .previous
                        .map(|previous| analyze_on_cpu(&survey, previous, step.current));
                    Ok(FrameAnalysis::new(
                        step.frame,
                        analysis.transpose()?.unwrap_or_default(),
                    ))
                })
            }
            Engine::Gpu(gpu) => {
                Stream::on_gpu(gpu, size, AnalysisPlan::new(&gpu.recorder, size, settings)?)
            }
            Engine::Vme(_) => Err(vme_lacks("analysis")),
        }
    }
}

fn analyze_on_cpu(
    survey: &Survey,
    first: &CpuPyramid<'_>,
    second: &CpuPyramid<'_>,
) -> Result<Analysis> {
    let tracks = mvflow_cpu::track::track(first, second, &survey.points, None, &survey.tracking);
    survey.conclude(
        &tracks,
        [
            first.level(survey.thumbnail_level),
            second.level(survey.thumbnail_level),
        ],
    )
}

fn measure(
    plan: &AnalysisPlan,
    batch: &mut Batch<'_>,
    first: &gpu::Pyramid,
    second: &gpu::Pyramid,
) -> Result<()> {
    plan.encode(&mut batch.commands, first, second)?;
    batch.download(plan.results(), 0..plan.results().size());
    Ok(())
}

impl GpuJob<FrameAnalysis> for AnalysisPlan {
    fn reductions(&self) -> u32 {
        AnalysisPlan::reductions(self)
    }

    fn record(&mut self, batch: &mut Batch<'_>, step: &Step<'_, gpu::Pyramid>) -> Result<()> {
        step.previous.map_or(Ok(()), |previous| {
            measure(self, batch, previous, step.current)
        })
    }

    fn decode(&mut self, frame: u64, downloads: &mut Downloads<'_>) -> Result<FrameAnalysis> {
        let analysis = (frame > 0).then(|| AnalysisPlan::decode(self, downloads.next()));
        Ok(FrameAnalysis::new(
            frame,
            analysis.transpose()?.unwrap_or_default(),
        ))
    }
}

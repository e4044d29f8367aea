//! Any filter, as the engine runs it.

use std::any::Any;
use std::sync::Arc;

use mvflow_core::Result;
use mvflow_core::analysis::{Analysis, AnalysisSettings, Measurements, SampleGrid};
use mvflow_core::frame::{FrameFormat, FrameLayout, PlanarFrame};

use super::{Filter, Reel, Shot};
use crate::analysis::{AnalysisJob, AnalysisPlan};
use crate::device::Recorder;
use crate::engine::{
    Batch, CpuFrame, Download, FrameDownload, GpuFrame, GpuPlanes, Job, Needs, Readback, Stage,
    Window,
};

pub(super) struct FilterJob<F> {
    layout: FrameLayout,
    filter: F,
    analysis: AnalysisJob,
    grid: SampleGrid,
    analyses: Reel<Analysis>,
    /// The frames, in whichever of these suits the back end.
    on_cpu: Reel<Arc<PlanarFrame>>,
    on_gpu: Reel<Arc<GpuPlanes>>,
}

/// What one step brings back from a GPU.
pub(super) struct Pending<F: Filter> {
    /// `None` after the video's end.
    arrived: Option<Arrived>,
    rendered: Option<(F::Decision, Vec<FrameDownload>)>,
}

struct Arrived {
    analysis: Option<Download<u8>>,
    measurements: Option<Download<[u32; 2]>>,
}

impl<F: Filter> FilterJob<F> {
    pub(super) fn new(layout: FrameLayout, settings: &AnalysisSettings, filter: F) -> Result<Self> {
        let (analysis, reach) = (AnalysisJob::new(layout.size(), settings)?, filter.reach());
        Ok(Self {
            layout,
            filter,
            grid: analysis.grid(),
            analysis,
            analyses: Reel::new(reach),
            on_cpu: Reel::new(reach),
            on_gpu: Reel::new(reach),
        })
    }

    fn take_measurements(&mut self, pair: Option<Measurements>, measurements: &[[u32; 2]]) {
        let analysis = pair.map(|pair| self.grid.analyze(&pair));
        self.analyses.push(analysis.unwrap_or_default());
        self.filter.measured(measurements);
    }

    /// The decision on the frame that is due at `step`, if one is.
    fn decide(&mut self, step: u64) -> Option<F::Decision> {
        let reach = self.filter.reach();
        let frame = step.checked_sub(reach.delay() as u64)?;
        Some(
            self.filter
                .decide(&Shot::around(frame, reach, &self.analyses)),
        )
    }
}

impl<F: Filter> Job for FilterJob<F> {
    const NAME: &'static str = F::NAME;
    type Input<'a> = Option<&'a dyn Any>;
    /// The first steps have no frame due.
    type Output = Option<F::Output>;
    type Plan = (AnalysisPlan, F::Plan);
    /// There is no blocking call.
    type Key = ();
    type Pending = Pending<F>;

    fn needs(&self) -> Needs {
        Needs {
            behind: self.filter.reach().searched.max(1),
            ..Needs::one(self.layout.size())
        }
    }

    fn format(&self) -> Option<FrameFormat> {
        Some(self.layout.format())
    }

    fn steps_after_end(&self) -> usize {
        self.filter.reach().delay()
    }

    fn twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        pushed: Self::Input<'_>,
    ) -> Result<Self::Output> {
        if let Some(planes) = frames.planes(0) {
            self.on_cpu.push(Arc::clone(planes));
            self.filter.expect(pushed.unwrap_or(&()));
            let motion = frames.pair().map(mvflow_cpu::field::search);
            let pair = (frames.pair().zip(motion.as_ref()))
                .map(|(pair, motion)| self.analysis.measure(pair, motion));
            let measurements = self.filter.arrive_twin(frames, motion.as_ref());
            self.take_measurements(pair, &measurements);
        }
        Ok(self.decide(frames.number()).map(|decision| {
            let pictures = self.filter.render_twin(&decision, &self.on_cpu);
            F::output(decision, pictures)
        }))
    }

    fn key(&self) {}

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan> {
        // The filter's buffers are the larger, so a frame that is too large is refused at once.
        let filter = self.filter.plan(recorder)?;
        Ok((self.analysis.plan(recorder)?, filter))
    }

    fn reductions(&self, (analysis, _): &Self::Plan) -> u32 {
        analysis.reductions()
    }

    fn encode(
        &mut self,
        (analysis, plan): &mut Self::Plan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        pushed: Self::Input<'_>,
    ) -> Result<Pending<F>> {
        let mut pending = Pending {
            arrived: None,
            rendered: None,
        };
        if let Some(planes) = frames.planes(0) {
            self.on_gpu.push(Arc::clone(planes));
            self.filter.expect(pushed.unwrap_or(&()));
        }
        if let Some(decision) = self.decide(frames.number()) {
            let pictures = self.filter.render(plan, batch, &decision, &self.on_gpu)?;
            pending.rendered = Some((decision, pictures));
        }
        if frames.get(0).is_some() {
            // The analysis goes first: the filter reads its search, and may then overwrite it.
            pending.arrived = Some(Arrived {
                analysis: self.analysis.encode(analysis, batch, frames, ())?,
                measurements: self.filter.arrive(plan, batch, frames, analysis.motion())?,
            });
        }
        Ok(pending)
    }

    fn decode(
        &mut self,
        (plan, _): &Self::Plan,
        pending: Pending<F>,
        readback: &Readback<'_>,
    ) -> Result<Self::Output> {
        if let Some(Arrived {
            analysis,
            measurements,
        }) = pending.arrived
        {
            let pair = self.analysis.decode(plan, analysis, readback)?;
            self.take_measurements(pair, measurements.map_or(&[], |sums| readback.get(&sums)));
        }
        let Some((decision, pictures)) = pending.rendered else {
            return Ok(None);
        };
        let pictures = pictures.into_iter().map(|picture| readback.frame(picture));
        Ok(Some(F::output(decision, pictures.collect::<Result<_>>()?)))
    }

    fn pushed_input(pushed: &dyn Any) -> Self::Input<'_> {
        Some(pushed)
    }
}

/// Leaves out the steps that had no frame due.
pub(super) struct Due;

impl<T> Stage<Option<T>> for Due {
    type Output = T;

    fn push(&mut self, value: Option<T>) -> Option<T> {
        value
    }

    fn finish(&mut self) -> Option<T> {
        None
    }
}

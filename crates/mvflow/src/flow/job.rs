//! Dense flow between each frame and the one before, as the engine runs it.

use mvflow_core::flow::{FlowSettings, FrameFlow};
use mvflow_core::search::Direction;
use mvflow_core::{Result, Size};

use super::FlowPlan;
use super::buffers::FlowDownload;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, GpuFrame, Job, Needs, Readback, Window};

#[derive(Clone, PartialEq)]
pub(super) struct FlowJob {
    size: Size,
    settings: FlowSettings,
    direction: Direction,
}

impl FlowJob {
    pub(super) fn new(size: Size, settings: &FlowSettings, direction: Direction) -> Self {
        Self {
            size,
            settings: settings.clone(),
            direction,
        }
    }
}

impl Job for FlowJob {
    const NAME: &'static str = "dense flow";
    type Input<'a> = ();
    type Output = FrameFlow;
    type Plan = FlowPlan;
    type Key = Self;
    /// The frame's number, and its forward and backward flow.
    type Pending = (u64, [Option<FlowDownload>; 2]);

    fn needs(&self) -> Needs {
        Needs::pair(self.size)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<FrameFlow> {
        let flows = match frames.pair() {
            Some(pair) => mvflow_cpu::flow::estimate(pair, &self.settings, self.direction)?,
            None => [None, None],
        };
        Ok(FrameFlow::new(frames.number(), flows))
    }

    fn key(&self) -> Self {
        self.clone()
    }

    fn plan(&self, recorder: &Recorder) -> Result<FlowPlan> {
        FlowPlan::new(recorder, self.size, &self.settings, self.direction)
    }

    fn reductions(&self, plan: &FlowPlan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        plan: &mut FlowPlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Self::Pending> {
        let Some(pair) = frames.pair() else {
            return Ok((frames.number(), [None, None]));
        };
        plan.encode(batch.commands()?, pair)?;
        let flows = [plan.forward(), plan.backward()];
        Ok((
            frames.number(),
            flows.map(|flow| Some(flow?.download(batch))),
        ))
    }

    fn decode(
        &mut self,
        _: &FlowPlan,
        (frame, downloads): Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<FrameFlow> {
        let [forward, backward] = downloads.map(|download| {
            download
                .map(|flow| flow.read(self.size, readback))
                .transpose()
        });
        Ok(FrameFlow::new(frame, [forward?, backward?]))
    }
}

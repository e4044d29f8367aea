//! What the jobs that turn video into video share.
//!
//! Each is a [`Filter`]. When a frame *arrives*, it is analysed for a cut and the filter measures what
//! it likes. Some steps later the frames ahead of it have arrived too, and their measurements are back
//! on the host: then the filter *decides* what to make of it, in the same way for every back end, and
//! *renders* that. The frame's planes stay where they were uploaded all that time.

mod fields;
mod job;
mod reel;

use std::any::Any;
use std::sync::Arc;

use mvflow_core::Result;
use mvflow_core::analysis::AnalysisSettings;
use mvflow_core::frame::{FrameBuf, FrameLayout, PlanarFrame};
use mvflow_cpu::motion::Fitted;

pub(crate) use fields::FieldPlan;
pub(crate) use reel::{Reel, Shot};

use crate::context::Context;
use crate::device::Recorder;
use crate::engine::{
    Batch, CpuFrame, Download, FrameDownload, GpuFrame, GpuPlanes, MAX_IN_FLIGHT, Stream, Window,
};
use crate::motion::MotionPlan;
use job::{Due, FilterJob};

/// The steps from a frame's arrival until its measurements are certain to be on the host.
const LAG: usize = MAX_IN_FLIGHT + 1;

/// The frames that a filter reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    /// Before one that arrives.
    pub(crate) searched: usize,
    /// Before one that is rendered.
    pub(crate) behind: usize,
    /// After it.
    pub(crate) ahead: usize,
}

impl Reach {
    /// The steps from a frame's arrival to its rendering.
    fn delay(self) -> usize {
        self.ahead + LAG
    }

    /// For how many frames something that is made on arrival must be kept.
    pub(crate) fn kept(self) -> usize {
        self.behind + self.delay() + 1
    }
}

/// One way to make new frames from a video's own.
pub(crate) trait Filter: Send + 'static {
    /// As a [`Job`](crate::engine::Job)'s.
    const NAME: &'static str;

    /// What to make of one frame.
    type Decision: Send;
    type Output: Send;
    /// Its kernels and buffers on a GPU.
    type Plan: Send + 'static;

    fn reach(&self) -> Reach;

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan>;

    /// Takes what came with the frame that is about to arrive.
    fn expect(&mut self, _pushed: &dyn Any) {}

    /// A frame arrives on the CPU, with the motion between the frame before and it. Gives any measurements.
    fn arrive_twin(
        &mut self,
        _frames: &Window<'_, CpuFrame<'_>>,
        _motion: Option<&Fitted>,
    ) -> Vec<[u32; 2]> {
        Vec::new()
    }

    /// The same on a GPU, where `motion` has just searched that pair, if there is one.
    fn arrive(
        &self,
        _plan: &Self::Plan,
        _batch: &mut Batch<'_>,
        _frames: &Window<'_, GpuFrame>,
        _motion: &MotionPlan,
    ) -> Result<Option<Download<[u32; 2]>>> {
        Ok(None)
    }

    /// Takes each frame's measurements, in order.
    fn measured(&mut self, _measurements: &[[u32; 2]]) {}

    fn decide(&mut self, shot: &Shot<'_>) -> Self::Decision;

    /// Renders on the CPU. This defines the right answer.
    fn render_twin(
        &self,
        decision: &Self::Decision,
        frames: &Reel<Arc<PlanarFrame>>,
    ) -> Vec<FrameBuf>;

    fn render(
        &self,
        plan: &Self::Plan,
        batch: &mut Batch<'_>,
        decision: &Self::Decision,
        frames: &Reel<Arc<GpuPlanes>>,
    ) -> Result<Vec<FrameDownload>>;

    fn output(decision: Self::Decision, pictures: Vec<FrameBuf>) -> Self::Output;
}

impl Context {
    pub(crate) fn filter_stream<F: Filter>(
        &self,
        layout: FrameLayout,
        analysis: &AnalysisSettings,
        filter: F,
    ) -> Result<Stream<F::Output>> {
        let job = FilterJob::new(layout, analysis, filter)?;
        Ok(self.engine().stream(job)?.then(Due))
    }
}

//! A warp, as the engine runs it.

use mvflow_core::frame::{ChromaSiting, FrameBuf, FrameFormat, FrameLayout};
use mvflow_core::{Result, Size};

use super::plan::Warp;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, FrameDownload, GpuFrame, Job, Needs, Readback, Window};

const HAS_PLANES: &str = "a job with a format is given planes";

pub(super) struct WarpJob(FrameLayout);

impl WarpJob {
    pub(super) fn new(size: Size, format: FrameFormat) -> Self {
        Self(FrameLayout::new(size, format, ChromaSiting::default()))
    }
}

impl Job for WarpJob {
    const NAME: &'static str = "warping";
    type Input<'a> = &'a [[f32; 2]];
    type Output = FrameBuf;
    /// With the buffer that the vectors are uploaded to.
    type Plan = (Warp, wgpu::Buffer);
    type Key = FrameLayout;
    type Pending = FrameDownload;

    fn needs(&self) -> Needs {
        Needs::one(self.0.size())
    }

    fn format(&self) -> Option<FrameFormat> {
        Some(self.0.format())
    }

    fn twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        vectors: &[[f32; 2]],
    ) -> Result<FrameBuf> {
        Ok(mvflow_cpu::warp::warp(frames.planes(0).expect(HAS_PLANES), vectors).into())
    }

    fn key(&self) -> FrameLayout {
        self.0
    }

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan> {
        let Size { width, .. } = self.0.size();
        let vectors = recorder.buffer(
            "flow",
            (size_of::<[f32; 2]>() * self.0.size().area()) as u64,
        )?;
        Ok((Warp::by_flow(recorder, self.0, width)?, vectors))
    }

    fn reductions(&self, _: &Self::Plan) -> u32 {
        0
    }

    fn encode(
        &mut self,
        (warp, buffer): &mut Self::Plan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        vectors: &[[f32; 2]],
    ) -> Result<FrameDownload> {
        batch.upload(buffer, 0, vectors)?;
        warp.encode(
            batch.commands()?,
            frames.planes(0).expect(HAS_PLANES),
            buffer,
        )?;
        batch.download_frame(&warp.result)
    }

    fn decode(
        &mut self,
        _: &Self::Plan,
        frame: FrameDownload,
        readback: &Readback<'_>,
    ) -> Result<FrameBuf> {
        readback.frame(frame)
    }
}

//! Motion compensation, as the engine runs it.

use mvflow_core::search::{BlockField, BlockSize};
use mvflow_core::{PlaneBuf, Result, Size};

use super::CompensationPlan;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

/// Predicts the source of a field from the current frame.
pub(super) struct CompensationJob<'a>(pub(super) &'a BlockField);

impl Job for CompensationJob<'_> {
    const NAME: &'static str = "motion compensation";
    type Input<'a> = ();
    type Output = PlaneBuf;
    /// With the buffer of vectors.
    type Plan = (CompensationPlan, wgpu::Buffer);
    type Key = (Size, BlockSize);
    type Pending = Download<u8>;

    fn needs(&self) -> Needs {
        Needs::one(self.0.frame_size())
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<PlaneBuf> {
        Ok(mvflow_cpu::search::compensate(
            frames.current().level(0),
            self.0,
        ))
    }

    fn key(&self) -> Self::Key {
        (self.0.frame_size(), self.0.cell())
    }

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan> {
        let plan = CompensationPlan::new(recorder, self.0.frame_size(), self.0.cell())?;
        Ok((
            plan,
            recorder.buffer("vectors", size_of_val(self.0.vectors()) as u64)?,
        ))
    }

    fn reductions(&self, (plan, _): &Self::Plan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        (plan, vectors): &mut Self::Plan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Download<u8>> {
        batch.upload(vectors, 0, self.0.vectors())?;
        plan.encode(batch.commands()?, frames.current(), vectors)?;
        Ok(batch.download(plan.results(), 0..plan.results().size()))
    }

    fn decode(
        &mut self,
        _: &Self::Plan,
        rows: Download<u8>,
        readback: &Readback<'_>,
    ) -> Result<PlaneBuf> {
        let size = self.0.frame_size();
        PlaneBuf::new(readback.images(&[(rows, size)]).remove(0), size)
    }
}

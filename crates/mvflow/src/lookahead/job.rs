//! The lookahead, as the engine runs it.

use mvflow_core::lookahead::{FrameCosts, LookaheadSettings};
use mvflow_core::{Result, Size};

use super::LookaheadPlan;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

pub(super) struct LookaheadJob {
    size: Size,
    settings: LookaheadSettings,
    /// Where each reference is in the window, counting from the current frame.
    offsets: Vec<isize>,
}

impl LookaheadJob {
    /// Finds each reference at its distance.
    pub(super) fn for_stream(size: Size, settings: &LookaheadSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            size,
            settings: settings.clone(),
            offsets: settings
                .references
                .iter()
                .map(|&one| one as isize)
                .collect(),
        })
    }

    /// Finds the references in their order, after the current frame.
    pub(super) fn for_call(size: Size, settings: &LookaheadSettings) -> Result<Self> {
        Ok(Self {
            offsets: (1..).take(settings.references.len()).collect(),
            ..Self::for_stream(size, settings)?
        })
    }

    fn references<'a, F>(&self, frames: &Window<'a, F>) -> Vec<Option<&'a F>> {
        self.offsets
            .iter()
            .map(|&offset| frames.get(offset))
            .collect()
    }
}

impl Job for LookaheadJob {
    const NAME: &'static str = "the lookahead";
    type Input<'a> = ();
    type Output = FrameCosts;
    type Plan = LookaheadPlan;
    type Key = (Size, LookaheadSettings);
    /// The frame's number, and its lists.
    type Pending = (u64, Download<u32>);

    fn needs(&self) -> Needs {
        let offsets = || self.offsets.iter().copied();
        Needs {
            size: self.size,
            behind: offsets().fold(0, isize::min).unsigned_abs(),
            ahead: offsets().fold(0, isize::max).unsigned_abs(),
        }
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<FrameCosts> {
        Ok(mvflow_cpu::lookahead::estimate(
            frames.number(),
            frames.current(),
            &self.references(frames),
            &self.settings,
        ))
    }

    fn key(&self) -> Self::Key {
        (self.size, self.settings.clone())
    }

    fn plan(&self, recorder: &Recorder) -> Result<LookaheadPlan> {
        LookaheadPlan::new(recorder, self.size, &self.settings)
    }

    fn reductions(&self, plan: &LookaheadPlan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        plan: &mut LookaheadPlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Self::Pending> {
        plan.encode(
            batch.commands()?,
            frames.current(),
            &self.references(frames),
        )?;
        let lists = batch.download(plan.results(), 0..plan.result_bytes());
        Ok((frames.number(), lists))
    }

    fn decode(
        &mut self,
        plan: &LookaheadPlan,
        (frame, lists): Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<FrameCosts> {
        plan.decode(frame, readback.get(&lists))
    }
}

//! Corner detection, as the engine runs it.

use mvflow_core::corners::{Corner, CornerRules, CornerSettings};
use mvflow_core::{Point, Result, Size};

use super::CornerPlan;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

/// The companion that is the mask.
const MASK: usize = 0;

pub(super) struct CornerJob {
    settings: CornerSettings,
    rules: CornerRules,
}

impl CornerJob {
    pub(super) fn new(size: Size, settings: &CornerSettings) -> Result<Self> {
        Ok(Self {
            settings: *settings,
            rules: CornerRules::new(size, settings)?,
        })
    }
}

impl Job for CornerJob {
    const NAME: &'static str = "corner detection";
    type Input<'a> = ();
    type Output = Vec<Corner>;
    type Plan = CornerPlan;
    type Key = (Size, CornerSettings);
    type Pending = Download<u32>;

    fn needs(&self) -> Needs {
        Needs::one(self.rules.frame)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<Vec<Corner>> {
        let mask = frames.companion(MASK).map(|mask| mask.level(0));
        Ok(mvflow_cpu::corners::detect(
            frames.current().level(0),
            mask,
            &self.rules,
        ))
    }

    fn key(&self) -> Self::Key {
        (self.rules.frame, self.settings)
    }

    fn plan(&self, recorder: &Recorder) -> Result<CornerPlan> {
        CornerPlan::new(recorder, self.rules.frame, &self.settings)
    }

    fn reductions(&self, _: &CornerPlan) -> u32 {
        0
    }

    fn encode(
        &mut self,
        plan: &mut CornerPlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Download<u32>> {
        plan.encode(batch.commands()?, frames.current(), frames.companion(MASK))?;
        Ok(batch.download(plan.results(), 0..plan.result_bytes()))
    }

    fn decode(
        &mut self,
        plan: &CornerPlan,
        words: Download<u32>,
        readback: &Readback<'_>,
    ) -> Result<Vec<Corner>> {
        let (positions, scores) = readback.get(&words).split_at(2 * plan.capacity());
        let corners = bytemuck::cast_slice::<_, Point>(positions)
            .iter()
            .zip(scores);
        let found = corners.take(scores[plan.capacity()] as usize);
        Ok(found
            .map(|(&position, &score)| Corner::from_integer_score(position, score))
            .collect())
    }
}

//! The costs of the caller's vectors, as the engine finds them.

use mvflow_core::search::{BlockField, MotionVector, SearchSettings};
use mvflow_core::{Result, Size, check_length};

use super::MeasurePlan;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

/// Measures the blocks of the first of two frames against the second.
pub(super) struct MeasureJob<'a> {
    size: Size,
    settings: &'a SearchSettings,
    vectors: &'a [MotionVector],
    predictors: Vec<MotionVector>,
}

impl<'a> MeasureJob<'a> {
    pub(super) fn new(
        size: Size,
        settings: &'a SearchSettings,
        vectors: &'a [MotionVector],
        predictors: Option<&[MotionVector]>,
    ) -> Result<Self> {
        settings.validate_for_measuring()?;
        let blocks = settings.predictor_grid(size).area();
        check_length("the list of vectors", vectors.len(), blocks)?;
        let predictors = predictors.map_or_else(|| vec![MotionVector::ZERO; blocks], <[_]>::to_vec);
        settings.validate_predictors(size, &predictors)?;
        Ok(Self {
            size,
            settings,
            vectors,
            predictors,
        })
    }
}

fn pair<'a, F>(frames: &Window<'a, F>) -> [&'a F; 2] {
    frames.pair().expect("a call fills its window")
}

impl Job for MeasureJob<'_> {
    const NAME: &'static str = "measuring the caller's vectors";
    type Input<'a> = ();
    type Output = BlockField;
    type Plan = MeasurePlan;
    type Key = (Size, SearchSettings);
    type Pending = Download<u32>;

    fn needs(&self) -> Needs {
        Needs::pair(self.size)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<BlockField> {
        let [source, reference] = pair(frames);
        let lists = [self.vectors, &self.predictors];
        Ok(mvflow_cpu::search::measure_costs(
            source,
            reference,
            self.settings,
            lists,
        ))
    }

    fn key(&self) -> Self::Key {
        (self.size, self.settings.clone())
    }

    fn plan(&self, recorder: &Recorder) -> Result<MeasurePlan> {
        MeasurePlan::new(recorder, self.size, self.settings)
    }

    fn reductions(&self, plan: &MeasurePlan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        plan: &mut MeasurePlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Download<u32>> {
        batch.upload(plan.vectors(), 0, self.vectors)?;
        batch.upload(
            plan.vectors(),
            size_of_val(self.vectors) as u64,
            &self.predictors,
        )?;
        plan.encode(batch.commands()?, pair(frames))?;
        Ok(batch.download(plan.results(), 0..plan.result_bytes()))
    }

    fn decode(
        &mut self,
        plan: &MeasurePlan,
        words: Download<u32>,
        readback: &Readback<'_>,
    ) -> Result<BlockField> {
        plan.decode(readback.get(&words))
    }
}

//! Block search and motion compensation as blocking calls.

mod plan;
mod stream;

pub use plan::{CompensationPlan, SearchPlan};

use mvflow_core::{DeviceInfo, Plane, PlaneBuf, Result};
use mvflow_cpu::search::{self as twin, Guide};

pub use mvflow_core::search::{
    Block, BlockField, BlockSearch, BlockSize, BlockStreamSettings, CostPrecision, CostTable,
    Direction, FrameBlocks, Metric, MotionVector, Partitions, SearchMethod, SearchRequest,
    SearchSettings, SearchWindow, Shape, Subpel, VectorCost,
};

use crate::engine::{Engine, vme_lacks};
use crate::frame::frame_pair;
use crate::{Context, IntoFrame};
use plan::Guidance;

impl Context {
    /// Cuts `source` into blocks, and finds where each one is in `reference`.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// # let size = Size::new(64, 64);
    /// # let spot = |left: u32| PlaneBuf::from_fn(size, |x, y| 255 - (8 * x.abs_diff(left) + 6 * y.abs_diff(28)).min(255) as u8);
    /// let (before, after) = (spot(28)?, spot(31)?);
    /// let field = context.search_blocks(&before, &after, &SearchSettings::default())?;
    /// assert_eq!(field.vector_at(28, 28).unwrap().to_pixels(), [3.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn search_blocks<'a, 'b>(
        &self,
        source: impl IntoFrame<'a>,
        reference: impl IntoFrame<'b>,
        settings: &SearchSettings,
    ) -> Result<BlockField> {
        self.search_frames(source, reference, None, settings)
    }

    /// The same, from one predictor for each block of [`SearchSettings::predictor_grid`], row after
    /// row.
    ///
    /// An exhaustive search centres its window on the predictor, and the other methods add it to
    /// their candidates. A [lambda](VectorCost::Lambda) cost is measured from it. A predictor that
    /// points far outside the frame is shortened until its block touches the frame.
    pub fn search_blocks_guided<'a, 'b>(
        &self,
        source: impl IntoFrame<'a>,
        reference: impl IntoFrame<'b>,
        predictors: &[MotionVector],
        settings: &SearchSettings,
    ) -> Result<BlockField> {
        self.search_frames(source, reference, Some(predictors), settings)
    }

    fn search_frames<'a, 'b>(
        &self,
        source: impl IntoFrame<'a>,
        reference: impl IntoFrame<'b>,
        predictors: Option<&[MotionVector]>,
        settings: &SearchSettings,
    ) -> Result<BlockField> {
        let (source, reference) = frame_pair(source, reference)?;
        let size = source.size();
        settings.validate()?;
        if let Some(predictors) = predictors {
            settings.validate_predictors(size, predictors)?;
        }
        match self.engine() {
            Engine::Cpu => {
                let guide = predictors.map(|vectors| Guide::predictors(vectors, size, settings));
                Ok(twin::search(
                    source.cpu()?,
                    reference.cpu()?,
                    settings,
                    guide,
                ))
            }
            Engine::Gpu(gpu) => gpu.call(
                |call| {
                    let guidance = predictors.map_or(Guidance::None, |_| Guidance::Predictors);
                    let plan = call.plan((size, settings.clone(), guidance), |recorder| {
                        SearchPlan::create(recorder, size, settings, guidance, 1)
                    })?;
                    if let Some((buffer, predictors)) = plan.predictors().zip(predictors) {
                        call.batch.upload(buffer, 0, predictors)?;
                    }
                    let [source, reference] =
                        call.pyramids([&source, &reference], plan.reductions())?;
                    plan.encode(&mut call.batch.commands, &source, &reference)?;
                    plan.download(call.batch);
                    Ok(plan)
                },
                |plan, downloads| plan.decode(downloads),
            ),
            Engine::Vme(vme) => {
                let request = SearchRequest::new(source.plane()?, reference.plane()?, settings)?;
                vme.search(&predictors.map_or(Ok(request), |all| request.with_predictors(all))?)
            }
        }
    }

    /// Predicts the source frame of `field`: each cell is copied from where its vector points in
    /// `reference`, with the search's own interpolation.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// let reference = Plane::new(&[0, 40, 80, 120], Size::new(4, 1))?;
    /// let half_a_pixel = vec![MotionVector::from_pixels(0.5, 0.0)];
    /// let field = BlockField::new(reference.size(), BlockSize::B4, half_a_pixel, vec![0])?;
    /// assert_eq!(context.compensate(reference, &field)?.pixels(), [20, 60, 100, 120]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn compensate<'a>(
        &self,
        reference: impl IntoFrame<'a>,
        field: &BlockField,
    ) -> Result<PlaneBuf> {
        let reference = reference.into_frame()?;
        let (size, cell) = (field.frame_size(), field.cell());
        reference.size().check_equals("the reference", size)?;
        match self.engine() {
            Engine::Cpu => Ok(twin::compensate(reference.plane()?, field)),
            Engine::Gpu(gpu) => {
                gpu.call(
                    |call| {
                        let kept = call.plan((size, cell), |recorder| {
                            let vectors =
                                recorder.buffer("vectors", size_of_val(field.vectors()) as u64)?;
                            Ok((CompensationPlan::new(recorder, size, cell)?, vectors))
                        })?;
                        let (plan, vectors) = &*kept;
                        call.batch.upload(vectors, 0, field.vectors())?;
                        let [reference] = call.pyramids([&reference], plan.reductions())?;
                        plan.encode(&mut call.batch.commands, &reference, vectors)?;
                        call.batch
                            .download(plan.results(), 0..plan.results().size());
                        Ok(plan.stride() as usize)
                    },
                    |stride, downloads| {
                        Ok(Plane::with_stride(downloads.next(), size, stride)?.to_buf())
                    },
                )
            }
            Engine::Vme(_) => Err(vme_lacks("motion compensation")),
        }
    }
}

impl BlockSearch for Context {
    fn device(&self) -> &DeviceInfo {
        self.device()
    }

    fn search(&self, request: &SearchRequest<'_>) -> Result<BlockField> {
        self.search_frames(
            request.source(),
            request.reference(),
            request.predictors(),
            request.settings(),
        )
    }
}

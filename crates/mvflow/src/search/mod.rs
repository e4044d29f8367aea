//! Block search and motion compensation, blocking and streaming.

mod compensate;
mod job;
mod measure;
mod plan;

use mvflow_core::{DeviceInfo, PlaneBuf, Result, Size};

pub use mvflow_core::search::{
    Block, BlockField, BlockSearch, BlockSize, BlockStreamSettings, CostPrecision, CostTable,
    Direction, FrameBlocks, Metric, MotionVector, Partitions, SearchMethod, SearchRequest,
    SearchSettings, SearchWindow, Shape, Subpel, VectorCost,
};
pub use plan::{CompensationPlan, MeasurePlan, SearchPlan};
pub(crate) use plan::{Passes, Refinement, fill_table, packed};

use crate::context::Context;
use crate::engine::{IntoFrame, Source, Stream};
use compensate::CompensationJob;
use job::SearchJob;
use measure::MeasureJob;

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

    /// Finds the blocks of `first` in `second`, and those of `second` in `first`, in that order.
    ///
    /// The fields are those of two [`search_blocks`](Self::search_blocks) calls, but each frame is
    /// uploaded and reduced once, and a GPU gets one submission.
    pub fn search_blocks_both_ways<'a, 'b>(
        &self,
        first: impl IntoFrame<'a>,
        second: impl IntoFrame<'b>,
        settings: &SearchSettings,
    ) -> Result<[BlockField; 2]> {
        let frames = Source::pair(first, second)?;
        let job = SearchJob::both_ways(frames[0].size(), settings)?;
        let found = self.engine().call(job, frames, None)?;
        Ok(
            [found.forward, found.backward]
                .map(|field| field.expect("two frames give both fields")),
        )
    }

    /// Finds what your own `vectors` cost, without searching: skip or merge candidates, say.
    ///
    /// There is one vector, and if any one predictor, for each block of
    /// [`SearchSettings::predictor_grid`], row after row. Predictors default to zero, and neither is
    /// shortened. Of `settings`, the block size, metric, cost and `half_size` count, and partitions
    /// must be off. The field has [`costs`](BlockField::costs).
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// let [dark, light] = [10, 13].map(|grey| PlaneBuf::from_fn(Size::new(8, 8), |_, _| grey));
    /// let settings = SearchSettings::default();
    /// let field = context.measure_vectors(&dark?, &light?, &[MotionVector::ZERO], None, &settings)?;
    /// // A SAD of 3 for each pixel, and two bits at a lambda of 2.
    /// assert_eq!(field.costs(), Some(&[3 * 64 + 2 * 2][..]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn measure_vectors<'a, 'b>(
        &self,
        source: impl IntoFrame<'a>,
        reference: impl IntoFrame<'b>,
        vectors: &[MotionVector],
        predictors: Option<&[MotionVector]>,
        settings: &SearchSettings,
    ) -> Result<BlockField> {
        let frames = Source::pair(source, reference)?;
        let job = MeasureJob::new(frames[0].size(), settings, vectors, predictors)?;
        self.engine().call(job, frames, ())
    }

    fn search_frames<'a, 'b>(
        &self,
        source: impl IntoFrame<'a>,
        reference: impl IntoFrame<'b>,
        predictors: Option<&[MotionVector]>,
        settings: &SearchSettings,
    ) -> Result<BlockField> {
        let frames = Source::pair(source, reference)?;
        let job = SearchJob::for_pair(frames[0].size(), settings, predictors)?;
        let found = self.engine().call(job, frames, predictors)?;
        Ok(found
            .forward
            .expect("a forward search of two frames gives a field"))
    }

    /// A stream that searches each frame of `size` against the one before.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// # let size = Size::new(64, 48);
    /// # let video = vec![PlaneBuf::from_fn(size, |x, y| (x * y) as u8)?; 5];
    /// let mut stream = context.block_stream(size, &BlockStreamSettings::default())?;
    /// let mut results = Vec::new();
    /// for frame in &video {
    ///     results.extend(stream.push(frame)?);
    /// }
    /// results.extend(stream.finish()?);
    /// assert_eq!(results.len(), video.len());
    /// assert!(results[0].backward.is_none() && results[1].backward.is_some());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn block_stream(
        &self,
        size: Size,
        settings: &BlockStreamSettings,
    ) -> Result<Stream<FrameBlocks>> {
        self.engine().stream(SearchJob::for_stream(size, settings)?)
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
        reference
            .size()
            .check_equals("the reference", field.frame_size())?;
        self.engine().call(CompensationJob(field), [reference], ())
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

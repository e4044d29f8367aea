//! Corner detection, blocking and streaming.

mod plan;

pub use plan::CornerPlan;
pub(crate) use plan::Occupants;

use mvflow_core::corners::CornerRules;
pub use mvflow_core::corners::{Corner, CornerSettings};
use mvflow_core::{Point, Result, Size};
use mvflow_cpu::corners::detect;

use crate::device as gpu;
use crate::engine::{Batch, Downloads, Engine, vme_lacks};
use crate::frame::Frame;
use crate::stream::{GpuJob, Step};
use crate::{Context, IntoFrame, Stream};

impl Context {
    /// Finds the Shi-Tomasi corners of a frame, strongest first, as OpenCV's `goodFeaturesToTrack` does.
    ///
    /// ```
    /// use mvflow::{Backend, Context, CornerSettings, PlaneBuf, Point, Size};
    ///
    /// let is_white = |at| (16..48).contains(&at);
    /// let square = PlaneBuf::from_fn(Size::new(64, 64), |x, y| 255 * u8::from(is_white(x) && is_white(y)))?;
    /// let corners = Context::new(Backend::Auto)?.detect_corners(&square, &CornerSettings::default())?;
    /// assert_eq!(corners.len(), 4);
    /// assert_eq!(corners[0].position, Point::new(47.0, 47.0));
    /// # Ok::<(), mvflow::Error>(())
    /// ```
    pub fn detect_corners<'a>(
        &self,
        frame: impl IntoFrame<'a>,
        settings: &CornerSettings,
    ) -> Result<Vec<Corner>> {
        self.detect(&frame.into_frame()?, None, settings)
    }

    /// Finds corners only where `mask`, which has the frame's size, is not 0. Quality is then relative
    /// to the best score there. A mask that many calls use is best loaded once, as a
    /// [`Pyramid`](crate::Pyramid).
    pub fn detect_corners_masked<'a, 'b>(
        &self,
        frame: impl IntoFrame<'a>,
        mask: impl IntoFrame<'b>,
        settings: &CornerSettings,
    ) -> Result<Vec<Corner>> {
        let (frame, mask) = (frame.into_frame()?, mask.into_frame()?);
        mask.size().check_equals("the mask", frame.size())?;
        self.detect(&frame, Some(&mask), settings)
    }

    /// A stream that finds the corners of each frame by itself. To follow corners from frame to
    /// frame, use [`track_stream`](Self::track_stream).
    pub fn corner_stream(
        &self,
        size: Size,
        settings: &CornerSettings,
    ) -> Result<Stream<Vec<Corner>>> {
        let rules = CornerRules::new(size, settings)?;
        match self.engine() {
            Engine::Cpu => Stream::on_host(size, move |step| {
                Ok(detect(step.current.level(0), None, &rules))
            }),
            Engine::Gpu(gpu) => {
                Stream::on_gpu(gpu, size, CornerPlan::new(&gpu.recorder, size, settings)?)
            }
            Engine::Vme(_) => Err(vme_lacks("corner detection")),
        }
    }

    fn detect(
        &self,
        frame: &Frame<'_>,
        mask: Option<&Frame<'_>>,
        settings: &CornerSettings,
    ) -> Result<Vec<Corner>> {
        let size = frame.size();
        let rules = CornerRules::new(size, settings)?;
        match self.engine() {
            Engine::Cpu => Ok(detect(
                frame.plane()?,
                mask.map(Frame::plane).transpose()?,
                &rules,
            )),
            Engine::Gpu(gpu) => gpu.call(
                |call| {
                    let plan = call.plan((size, *settings), |recorder| {
                        CornerPlan::new(recorder, size, settings)
                    })?;
                    let [frame] = call.pyramids([frame], 0)?;
                    let mask = mask.map(|mask| call.pyramids([mask], 0)).transpose()?;
                    submit(
                        &plan,
                        call.batch,
                        &frame,
                        mask.as_ref().map(|[mask]| &***mask),
                    )
                },
                |(), downloads| Ok(decode(downloads)),
            ),
            Engine::Vme(_) => Err(vme_lacks("corner detection")),
        }
    }
}

impl GpuJob<Vec<Corner>> for CornerPlan {
    fn reductions(&self) -> u32 {
        0
    }

    fn record(&mut self, batch: &mut Batch<'_>, step: &Step<'_, gpu::Pyramid>) -> Result<()> {
        submit(self, batch, step.current, None)
    }

    fn decode(&mut self, _frame: u64, downloads: &mut Downloads<'_>) -> Result<Vec<Corner>> {
        Ok(decode(downloads))
    }
}

fn submit(
    plan: &CornerPlan,
    batch: &mut Batch<'_>,
    frame: &gpu::Pyramid,
    mask: Option<&gpu::Pyramid>,
) -> Result<()> {
    plan.encode(&mut batch.commands, frame, mask)?;
    batch.download(plan.results(), 0..plan.result_bytes());
    Ok(())
}

fn decode(downloads: &mut Downloads<'_>) -> Vec<Corner> {
    let words: &[u32] = downloads.next();
    let capacity = words.len() / 3;
    let (positions, scores) = words.split_at(2 * capacity);
    let corners = bytemuck::cast_slice::<_, Point>(positions)
        .iter()
        .zip(scores);
    corners
        .take(scores[capacity] as usize)
        .map(|(&position, &score)| Corner::from_integer_score(position, score))
        .collect()
}

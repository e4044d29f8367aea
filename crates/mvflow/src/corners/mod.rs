//! Corner detection, blocking and streaming.

mod job;
mod plan;

use mvflow_core::{Result, Size};

pub use mvflow_core::corners::{Corner, CornerSettings};
pub use plan::CornerPlan;

pub(crate) use plan::Occupants;

use crate::context::Context;
use crate::engine::{Frames, IntoFrame, Source, Stream};
use job::CornerJob;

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
        let frame = frame.into_frame()?;
        self.engine()
            .call(CornerJob::new(frame.size(), settings)?, [frame], ())
    }

    /// Finds corners only where `mask`, which has the frame's size, is not 0. Quality is then relative
    /// to the best score there. A mask that many calls use is best loaded once, as a
    /// [`Pyramid`](crate::Pyramid); give a deep or coloured one [`GreyRange::MASK`](crate::GreyRange::MASK) first.
    pub fn detect_corners_masked<'a, 'b>(
        &self,
        frame: impl IntoFrame<'a>,
        mask: impl IntoFrame<'b>,
        settings: &CornerSettings,
    ) -> Result<Vec<Corner>> {
        let frame = frame.into_frame()?;
        let mask = Source::mask(mask, frame.size())?;
        let job = CornerJob::new(frame.size(), settings)?;
        self.engine()
            .call(job, Frames::from([frame]).with(Some(mask)), ())
    }

    /// A stream that finds the corners of each frame by itself. To follow corners from frame to
    /// frame, use [`track_stream`](Self::track_stream).
    pub fn corner_stream(
        &self,
        size: Size,
        settings: &CornerSettings,
    ) -> Result<Stream<Vec<Corner>>> {
        self.engine().stream(CornerJob::new(size, settings)?)
    }
}

//! Corner detection, blocking and streaming.

mod greedy;
mod job;
mod plan;
mod subpixel;
mod winners;

use mvflow_core::{Point, Result, Size};

pub use mvflow_core::corners::{Corner, CornerSettings};
pub use mvflow_core::subpixel::SubpixelSettings;
pub use plan::CornerPlan;
pub use subpixel::SubpixelPlan;

pub(crate) use greedy::Demand;
pub(crate) use plan::Occupants;

use crate::context::Context;
use crate::engine::{Frames, IntoFrame, Source, Stream};
use job::CornerJob;
use subpixel::SubpixelJob;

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

    /// Moves each of `points` to the sub-pixel place of the corner near it, as OpenCV's `cornerSubPix`
    /// does. [`CornerSettings::subpixel`] does the same for the corners that are found.
    ///
    /// A point stays as it is if it is outside the frame or not a number, if its window is flat, or if
    /// it would leave that window or the frame.
    ///
    /// ```
    /// use mvflow::{Backend, Context, PlaneBuf, Point, Size, SubpixelSettings};
    ///
    /// let board = PlaneBuf::from_fn(Size::new(64, 64), |x, y| 255 * u8::from((x < 30) == (y < 20)))?;
    /// let near = [Point::new(31.0, 18.0)];
    /// let places = Context::new(Backend::Auto)?.refine_corners(&board, &near, &SubpixelSettings::default())?;
    /// assert!((places[0].x - 29.5).hypot(places[0].y - 19.5) < 0.02);
    /// # Ok::<(), mvflow::Error>(())
    /// ```
    pub fn refine_corners<'a>(
        &self,
        frame: impl IntoFrame<'a>,
        points: &[Point],
        settings: &SubpixelSettings,
    ) -> Result<Vec<Point>> {
        let frame = frame.into_frame()?;
        let job = SubpixelJob::new(frame.size(), points.len(), settings)?;
        self.engine().call(job, [frame], points)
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

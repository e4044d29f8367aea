//! Following points through a video.

mod changes;
mod decode;
mod input;
mod job;
mod kernels;
mod layout;
mod plan;

use mvflow_core::{Point, Result, Size};

pub use input::TrackInput;
pub use mvflow_core::anchor::AnchorMatch;
pub use mvflow_core::video_track::{
    FrameTracks, PointChanges, Predictions, TrackStreamSettings, VideoTrack,
};
pub use plan::{VideoTrackInput, VideoTrackPlan};

use crate::context::Context;
use crate::engine::Stream;
use job::VideoTrackJob;

impl Context {
    /// A stream that finds corners, follows them from frame to frame, and replaces those it loses.
    ///
    /// [`push_input`](Stream::push_input) steers it: with a mask, points to remove or add, predictions,
    /// or a second camera's frame.
    ///
    /// ```
    /// use mvflow::{Backend, Context, PlaneBuf, Size, TrackStreamSettings};
    ///
    /// let size = Size::new(96, 64);
    /// let mut stream = Context::new(Backend::Auto)?.track_stream(size, &TrackStreamSettings::default())?;
    /// let mut results = Vec::new();
    /// for left in [20, 22, 24] {
    ///     let is_white = |x, y| (left..left + 32).contains(&x) && (16..48).contains(&y);
    ///     let frame = PlaneBuf::from_fn(size, |x, y| 255 * u8::from(is_white(x, y)))?;
    ///     results.extend(stream.push(&frame)?);
    /// }
    /// while let Some(result) = stream.receive()? {
    ///     results.push(result);
    /// }
    ///
    /// let (first, last) = (results[0].tracks[0], results[2].tracks[0]);
    /// assert_eq!((last.id, last.age), (first.id, 2));
    /// assert!((last.position.x - first.position.x - 4.0).abs() < 0.1);
    /// # Ok::<(), mvflow::Error>(())
    /// ```
    pub fn track_stream(
        &self,
        size: Size,
        settings: &TrackStreamSettings,
    ) -> Result<Stream<FrameTracks>> {
        self.open_track_stream(VideoTrackJob::new(size, None, settings)?)
    }

    /// The same, starting from `points` in the first frame, which get the ids from 0 in their order.
    /// Unless [`top_up`](TrackStreamSettings::top_up) is off, corners join them.
    pub fn track_stream_from(
        &self,
        size: Size,
        points: &[Point],
        settings: &TrackStreamSettings,
    ) -> Result<Stream<FrameTracks>> {
        self.open_track_stream(VideoTrackJob::new(size, Some(points), settings)?)
    }

    fn open_track_stream(&self, job: VideoTrackJob) -> Result<Stream<FrameTracks>> {
        let next_id = job.next_id.clone();
        Ok(self.engine().stream(job)?.then(next_id))
    }
}

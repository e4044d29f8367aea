//! Following points through a video.

mod job;
mod plan;

use std::collections::HashSet;

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::track::check_points;
use mvflow_core::{Error, Point, Result, Size, check_range};

pub use mvflow_core::video_track::{FrameTracks, TrackStreamSettings, VideoTrack};
pub use plan::VideoTrackPlan;

use crate::context::Context;
use crate::engine::{IntoFrame, Stream};
use job::VideoTrackJob;

impl Context {
    /// A stream that finds corners, follows them from frame to frame, and replaces those it loses.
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
        self.engine()
            .stream(VideoTrackJob::new(size, None, settings)?)
    }

    /// The same, starting from `points` in the first frame, which get the ids from 0 in their order.
    /// Unless [`top_up`](TrackStreamSettings::top_up) is off, corners join them.
    pub fn track_stream_from(
        &self,
        size: Size,
        points: &[Point],
        settings: &TrackStreamSettings,
    ) -> Result<Stream<FrameTracks>> {
        check_points(points, None)?;
        self.engine()
            .stream(VideoTrackJob::new(size, Some(points), settings)?)
    }
}

impl Stream<FrameTracks> {
    /// [`push`](Self::push), with where some points are expected to be in this frame, by id. The
    /// search for each starts there, and not at its place in the frame before.
    ///
    /// An id may be given once. One that is not alive is ignored, since with frames in flight the
    /// caller cannot know; so is a position that is not finite.
    pub fn push_guided<'a>(
        &mut self,
        frame: impl IntoFrame<'a>,
        guesses: &[(u64, Point)],
    ) -> Result<Option<FrameTracks>> {
        check_range("the number of guesses", guesses.len(), 0..=MAX_POINTS)?;
        check_distinct(guesses)?;
        self.push_with([frame.into_frame()?].into(), &guesses.to_vec())
    }
}

fn check_distinct(guesses: &[(u64, Point)]) -> Result<()> {
    // Guesses made from a frame's tracks are in order already, and need no hashing.
    if guesses.is_sorted_by(|a, b| a.0 < b.0) {
        return Ok(());
    }
    let mut seen = HashSet::with_capacity(guesses.len());
    match guesses.iter().find(|(id, _)| !seen.insert(id)) {
        Some((id, _)) => Err(Error::invalid(
            "a guess's id",
            format!("{id} again"),
            "given only once",
        )),
        None => Ok(()),
    }
}

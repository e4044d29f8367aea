//! Blocking calls that follow points from one frame to another.

mod decode;
mod job;
mod plan;

use mvflow_core::track::check_points;
use mvflow_core::{Point, Result};

pub use mvflow_core::track::{Track, TrackMethod, TrackSettings, TrackStatus};
pub use plan::TrackPlan;

pub(crate) use decode::decode_tracks;
pub(crate) use job::shared_capacity;

use crate::context::Context;
use crate::engine::{IntoFrame, Source};
use job::{Points, TrackJob};

impl Context {
    /// Finds each of `points`, which lie in `first`, in `second`.
    ///
    /// There is one track for each point, in their order. A point that cannot be followed, or is
    /// not a number, is no error: its track has a [status](TrackStatus) that says why.
    ///
    /// ```
    /// # use mvflow::*;
    /// let square_at = |left: u32| PlaneBuf::from_fn(Size::new(96, 64), |x, y| {
    ///     if x >= left && y >= 30 { 200 } else { 50 }
    /// });
    /// let (first, second) = (square_at(40)?, square_at(43)?);
    ///
    /// let context = Context::new(Backend::Auto)?;
    /// let points = [Point::new(40.0, 30.0), Point::new(10.0, 10.0)];
    /// let tracks = context.track_points(&first, &second, &points, &TrackSettings::classic())?;
    /// assert!(tracks[0].is_tracked() && (tracks[0].position.x - 43.0).abs() < 0.05);
    /// assert_eq!(tracks[1].status, TrackStatus::Textureless);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn track_points<'a, 'b>(
        &self,
        first: impl IntoFrame<'a>,
        second: impl IntoFrame<'b>,
        points: &[Point],
        settings: &TrackSettings,
    ) -> Result<Vec<Track>> {
        self.track(Source::pair(first, second)?, points, None, settings)
    }

    /// The same, starting from a guess at each point's place in `second`, such as a gyroscope or a
    /// map predicts. A guess that is not finite is no guess.
    pub fn track_points_guided<'a, 'b>(
        &self,
        first: impl IntoFrame<'a>,
        second: impl IntoFrame<'b>,
        points: &[Point],
        guesses: &[Point],
        settings: &TrackSettings,
    ) -> Result<Vec<Track>> {
        self.track(
            Source::pair(first, second)?,
            points,
            Some(guesses),
            settings,
        )
    }

    fn track(
        &self,
        frames: [Source<'_>; 2],
        points: &[Point],
        guesses: Option<&[Point]>,
        settings: &TrackSettings,
    ) -> Result<Vec<Track>> {
        settings.validate()?;
        check_points(points, guesses)?;
        let input = Points { points, guesses };
        let job = TrackJob::new(frames[0].size(), settings, input);
        self.engine().call(job, frames, input)
    }
}

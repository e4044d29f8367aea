//! Blocking calls that follow points from one frame to another.

mod plan;

pub use plan::TrackPlan;

use std::sync::Arc;

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::track::check_points;
pub use mvflow_core::track::{Track, TrackMethod, TrackSettings, TrackStatus};
use mvflow_core::{Point, Result};
use mvflow_shaders::track::TrackRecord;

use crate::engine::{Engine, GpuEngine, vme_lacks};
use crate::frame::{Frame, frame_pair};
use crate::{Context, IntoFrame};

/// Plans hold a power of two of points, and at least this many, so that a caller whose count varies
/// from frame to frame keeps using one.
const MIN_CAPACITY: usize = 1024;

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
        let (first, second) = frame_pair(first, second)?;
        self.track([&first, &second], points, None, settings)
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
        let (first, second) = frame_pair(first, second)?;
        self.track([&first, &second], points, Some(guesses), settings)
    }

    fn track(
        &self,
        frames: [&Frame<'_>; 2],
        points: &[Point],
        guesses: Option<&[Point]>,
        settings: &TrackSettings,
    ) -> Result<Vec<Track>> {
        settings.validate()?;
        check_points(points, guesses)?;
        match self.engine() {
            Engine::Vme(_) => Err(vme_lacks("point tracking")),
            _ if points.is_empty() => Ok(Vec::new()),
            Engine::Cpu => Ok(mvflow_cpu::track::track(
                frames[0].cpu()?,
                frames[1].cpu()?,
                points,
                guesses,
                settings,
            )),
            Engine::Gpu(gpu) => track_on_gpu(gpu, frames, points, guesses, settings),
        }
    }
}

fn track_on_gpu(
    gpu: &Arc<GpuEngine>,
    frames: [&Frame<'_>; 2],
    points: &[Point],
    guesses: Option<&[Point]>,
    settings: &TrackSettings,
) -> Result<Vec<Track>> {
    let (size, count, is_guided) = (frames[0].size(), points.len(), guesses.is_some());
    let capacity = count.next_power_of_two().clamp(MIN_CAPACITY, MAX_POINTS);
    gpu.call(
        |call| {
            let (plan, input) =
                &*call.plan((size, capacity, *settings, is_guided), |recorder| {
                    let plan = TrackPlan::create(recorder, size, capacity, settings, is_guided)?;
                    let input = recorder.buffer("points", plan.point_bytes())?;
                    Ok((plan, input))
                })?;
            call.batch.upload(input, 0, points)?;
            if let Some(guesses) = guesses {
                call.batch.upload(input, plan.point_bytes() / 2, guesses)?;
            }
            let [first, second] = call.pyramids(frames, plan.reductions())?;
            plan.encode(&mut call.batch.commands, &first, &second, input, count)?;
            call.batch
                .download(plan.results(), 0..(count * size_of::<TrackRecord>()) as u64);
            Ok(())
        },
        |(), downloads| Ok(downloads.next().iter().map(decode_track).collect()),
    )
}

/// What the GPU wrote, as a track.
#[inline]
pub(crate) fn decode_track(record: &TrackRecord) -> Track {
    let [x, y] = record.position;
    // No shader writes another code. Not refusing one keeps a list's conversion free of branches.
    let status = TrackStatus::from_code(record.status).unwrap_or(TrackStatus::Inconsistent);
    Track::new(Point::new(x, y), status, record.error)
}

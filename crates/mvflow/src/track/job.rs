//! Point tracking between two frames, as the engine runs it.

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::track::{Track, TrackSettings};
use mvflow_core::{Point, Result, Size};
use mvflow_shaders::track::TrackRecord;

use super::{TrackPlan, decode_tracks};
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

/// The capacity of a blocking call's plan for `count` points. It is a power of two, so that a caller
/// whose count varies from frame to frame keeps using one plan.
pub(crate) fn shared_capacity(count: usize) -> usize {
    count.next_power_of_two().clamp(1024, MAX_POINTS)
}

/// The points of the frame before, and perhaps a guess for each.
#[derive(Clone, Copy, Default)]
pub(super) struct Points<'a> {
    pub(super) points: &'a [Point],
    pub(super) guesses: Option<&'a [Point]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct TrackJob {
    size: Size,
    settings: TrackSettings,
    capacity: usize,
    has_guesses: bool,
}

impl TrackJob {
    /// A job with room for `input`.
    pub(super) fn new(size: Size, settings: &TrackSettings, input: Points<'_>) -> Self {
        Self {
            size,
            settings: *settings,
            capacity: shared_capacity(input.points.len()),
            has_guesses: input.guesses.is_some(),
        }
    }
}

impl Job for TrackJob {
    const NAME: &'static str = "point tracking";
    type Input<'a> = Points<'a>;
    type Output = Vec<Track>;
    /// With the buffer of points.
    type Plan = (TrackPlan, wgpu::Buffer);
    type Key = Self;
    type Pending = Download<TrackRecord>;

    fn needs(&self) -> Needs {
        Needs::pair(self.size)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, input: Points<'_>) -> Result<Vec<Track>> {
        let Some([first, second]) = frames.pair().filter(|_| !input.points.is_empty()) else {
            return Ok(Vec::new());
        };
        Ok(mvflow_cpu::track::track(
            first,
            second,
            input.points,
            input.guesses,
            &self.settings,
        ))
    }

    fn key(&self) -> Self {
        *self
    }

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan> {
        let plan = TrackPlan::create(
            recorder,
            self.size,
            self.capacity,
            &self.settings,
            self.has_guesses,
        )?;
        let points = recorder.buffer("points", plan.point_bytes())?;
        Ok((plan, points))
    }

    fn reductions(&self, (plan, _): &Self::Plan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        (plan, points): &mut Self::Plan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        input: Points<'_>,
    ) -> Result<Self::Pending> {
        let count = input.points.len();
        batch.upload(points, 0, input.points)?;
        batch.upload(
            points,
            plan.point_bytes() / 2,
            input.guesses.unwrap_or_default(),
        )?;
        if let Some([first, second]) = frames.pair().filter(|_| count > 0) {
            plan.encode(batch.commands()?, first, second, points, count)?;
        }
        Ok(batch.download(plan.results(), 0..(count * size_of::<TrackRecord>()) as u64))
    }

    fn decode(
        &mut self,
        _: &Self::Plan,
        records: Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<Vec<Track>> {
        decode_tracks(readback.get(&records).iter().copied())
    }
}

//! The video tracker, as the engine runs it.

use std::any::Any;

use mvflow_core::video_track::{FrameTracks, TrackStreamSettings, VideoTrack};
use mvflow_core::{Point, Result, Size};
use mvflow_cpu::video_track::VideoTracker;
use mvflow_shaders::video_track::{GuessRecord, HEADER_BYTES, VideoTrackRecord};

use super::plan::{VideoTrackPlan, guess_bytes};
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};
use crate::track::decode_tracks;

/// Where a track is expected, by its id.
pub(super) type Guess = (u64, Point);

pub(super) struct VideoTrackJob {
    size: Size,
    settings: TrackStreamSettings,
    starting_points: Option<Vec<Point>>,
    twin: VideoTracker,
}

impl VideoTrackJob {
    pub(super) fn new(
        size: Size,
        points: Option<&[Point]>,
        settings: &TrackStreamSettings,
    ) -> Result<Self> {
        Ok(Self {
            size,
            settings: *settings,
            starting_points: points.map(<[Point]>::to_vec),
            twin: VideoTracker::new(size, settings)?,
        })
    }
}

impl Job for VideoTrackJob {
    const NAME: &'static str = "point tracking";
    type Input<'a> = &'a [Guess];
    type Output = FrameTracks;
    /// With the buffer of guesses.
    type Plan = (VideoTrackPlan, wgpu::Buffer);
    /// There is no blocking call.
    type Key = ();
    type Pending = (u64, Download<u32>);

    fn needs(&self) -> Needs {
        Needs::pair(self.size)
    }

    fn twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        guesses: &[Guess],
    ) -> Result<FrameTracks> {
        let tracks = match frames.pair() {
            None => self
                .twin
                .start(frames.current(), self.starting_points.as_deref()),
            Some([previous, current]) => self.twin.advance(previous, current, guesses),
        };
        Ok(FrameTracks::new(frames.number(), tracks))
    }

    fn key(&self) {}

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan> {
        let plan = VideoTrackPlan::create(
            recorder,
            self.size,
            self.starting_points.as_deref(),
            &self.settings,
        )?;
        // Enough for all the points of a frame, so that a warm stream need not allocate.
        let guesses = recorder.buffer("guesses", guess_bytes(plan.capacity()))?;
        Ok((plan, guesses))
    }

    fn reductions(&self, (plan, _): &Self::Plan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        (plan, buffer): &mut Self::Plan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        guesses: &[Guess],
    ) -> Result<Self::Pending> {
        if !guesses.is_empty() {
            upload_guesses(batch, buffer, guesses)?;
            plan.encode_guesses(batch.commands()?, buffer)?;
        }
        plan.encode(batch.commands()?, frames.get(-1), frames.current())?;
        Ok((
            frames.number(),
            batch.download(plan.results(), 0..plan.results().size()),
        ))
    }

    fn decode(
        &mut self,
        _: &Self::Plan,
        (frame, words): Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<FrameTracks> {
        let (header, records) = readback.get(&words).split_at(HEADER_BYTES / 4);
        let records: &[VideoTrackRecord] = bytemuck::cast_slice(records);
        let records = &records[..records.len().min(header[0] as usize)];
        let tracks = decode_tracks(
            records
                .iter()
                .map(|record| bytemuck::cast(record.track_bits)),
        )?;
        let label = |(record, track): (&VideoTrackRecord, _)| {
            let id = u64::from(record.id[1]) << 32 | u64::from(record.id[0]);
            VideoTrack::new(id, record.age, track)
        };
        Ok(FrameTracks::new(
            frame,
            records.iter().zip(tracks).map(label).collect(),
        ))
    }

    fn pushed_input(pushed: &dyn Any) -> &[Guess] {
        pushed
            .downcast_ref::<Vec<Guess>>()
            .map_or(&[], Vec::as_slice)
    }
}

fn upload_guesses(
    batch: &mut Batch<'_>,
    buffer: &mut wgpu::Buffer,
    guesses: &[Guess],
) -> Result<()> {
    let count = guesses.len();
    if buffer.size() < guess_bytes(count) {
        *buffer = (batch.recorder()).buffer("guesses", guess_bytes(count.next_power_of_two()))?;
    }
    // The header is as long as a record, so the two go up in one copy.
    let header = bytemuck::cast([count as u32, 0, 0, 0]);
    let records = guesses.iter().map(|&(id, position)| GuessRecord {
        id: [id as u32, (id >> 32) as u32],
        position_bits: bytemuck::cast(position),
    });
    let records: Vec<_> = std::iter::once(header).chain(records).collect();
    batch.upload(buffer, 0, &records)
}

//! Following points through a video.

mod plan;

pub use plan::VideoTrackPlan;
use plan::guess_bytes;

use std::collections::HashSet;

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::track::check_points;
pub use mvflow_core::video_track::{FrameTracks, TrackStreamSettings, VideoTrack};
use mvflow_core::{Error, Point, Result, Size, check_range};
use mvflow_cpu::video_track::VideoTracker;
use mvflow_shaders::video_track::{GuessRecord, HEADER_BYTES, VideoTrackRecord};

use crate::device::{self as gpu, Recorder};
use crate::engine::{Batch, Downloads, Engine, vme_lacks};
use crate::stream::{GpuJob, Step};
use crate::track::decode_track;
use crate::{Context, IntoFrame, Stream};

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
        self.open_track_stream(size, None, settings)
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
        self.open_track_stream(size, Some(points), settings)
    }

    fn open_track_stream(
        &self,
        size: Size,
        points: Option<&[Point]>,
        settings: &TrackStreamSettings,
    ) -> Result<Stream<FrameTracks>> {
        match self.engine() {
            Engine::Cpu => {
                let mut tracker = VideoTracker::new(size, settings)?;
                let points = points.map(<[Point]>::to_vec);
                Stream::on_host(size, move |step| {
                    let tracks = match step.previous {
                        None => tracker.start(step.current, points.as_deref()),
                        Some(previous) => tracker.advance(previous, step.current, step.guesses),
                    };
                    Ok(FrameTracks::new(step.frame, tracks))
                })
            }
            Engine::Gpu(gpu) => {
                let recorder = gpu.recorder.clone();
                let plan = VideoTrackPlan::create(&recorder, size, points, settings)?;
                // Enough for all the points of a frame, so that a warm stream need not allocate.
                let guesses = recorder.buffer("guesses", guess_bytes(plan.capacity()))?;
                Stream::on_gpu(
                    gpu,
                    size,
                    VideoTrackJob {
                        recorder,
                        plan,
                        guesses,
                    },
                )
            }
            Engine::Vme(_) => Err(vme_lacks("point tracking")),
        }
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
        self.push_with_guesses(frame, guesses)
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

struct VideoTrackJob {
    recorder: Recorder,
    plan: VideoTrackPlan,
    guesses: wgpu::Buffer,
}

impl GpuJob<FrameTracks> for VideoTrackJob {
    fn reductions(&self) -> u32 {
        self.plan.reductions()
    }

    fn upload(&mut self, batch: &mut Batch<'_>, step: &Step<'_, gpu::Pyramid>) -> Result<()> {
        let count = step.guesses.len();
        if count == 0 {
            return Ok(());
        }
        if self.guesses.size() < guess_bytes(count) {
            self.guesses = self
                .recorder
                .buffer("guesses", guess_bytes(count.next_power_of_two()))?;
        }
        // The header is as long as a record, so the two go up in one copy.
        let header = bytemuck::cast([count as u32, 0, 0, 0]);
        let records = step.guesses.iter().map(|&(id, position)| GuessRecord {
            id: [id as u32, (id >> 32) as u32],
            position_bits: bytemuck::cast(position),
        });
        let records: Vec<_> = std::iter::once(header).chain(records).collect();
        batch.upload(&self.guesses, 0, &records)
    }

    fn record(&mut self, batch: &mut Batch<'_>, step: &Step<'_, gpu::Pyramid>) -> Result<()> {
        if !step.guesses.is_empty() {
            self.plan
                .encode_guesses(&mut batch.commands, &self.guesses)?;
        }
        self.plan
            .encode(&mut batch.commands, step.previous, step.current)?;
        batch.download(self.plan.results(), 0..self.plan.results().size());
        Ok(())
    }

    fn decode(&mut self, frame: u64, downloads: &mut Downloads<'_>) -> Result<FrameTracks> {
        let (header, records) = downloads.next::<u32>().split_at(HEADER_BYTES / 4);
        let records: &[VideoTrackRecord] = bytemuck::cast_slice(records);
        let count = records.len().min(header[0] as usize);
        let mut tracks = Vec::with_capacity(count);
        for record in &records[..count] {
            let track = decode_track(&bytemuck::cast(record.track_bits));
            let id = u64::from(record.id[1]) << 32 | u64::from(record.id[0]);
            tracks.push(VideoTrack::new(id, record.age, track));
        }
        Ok(FrameTracks::new(frame, tracks))
    }
}

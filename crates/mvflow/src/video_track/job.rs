//! The video tracker, as the engine runs it.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mvflow_core::video_track::{FrameTracks, PointChanges, TrackStreamSettings, VideoRules};
use mvflow_core::{PlaneBuf, Point, Result, Size};
use mvflow_cpu::video_track::{VideoTracker, Views};
use mvflow_shaders::track::TrackRecord;

use super::changes::PackedChanges;
use super::decode::Downloads;
use super::kernels::{FrameWork, Kernels, report_bytes};
use crate::device::{Pyramid, Recorder};
use crate::engine::{Batch, CpuFrame, GpuFrame, Job, Needs, Readback, Stage, Window};

/// The companion that is a new mask.
const MASK: usize = 0;
/// The companion that is the right frame.
const RIGHT: usize = 1;

/// What comes with a push, other than frames.
#[derive(Default)]
pub(super) struct Pushed {
    pub changes: PointChanges,
    pub clears_mask: bool,
    /// The changes have been checked by looser rules of their own.
    pub is_checked: bool,
}

/// One past the last id that the caller can know. A job reads it, and it follows the results as they
/// are handed back, which is at the same pushes on every back end.
#[derive(Clone, Default)]
pub(super) struct NextId(Arc<AtomicU64>);

impl NextId {
    fn raise(&self, next_id: u64) {
        self.0.fetch_max(next_id, Ordering::Relaxed);
    }
}

impl Stage<FrameTracks> for NextId {
    type Output = FrameTracks;

    fn push(&mut self, result: FrameTracks) -> Option<FrameTracks> {
        self.raise(result.tracks.last().map_or(0, |point| point.id + 1));
        Some(result)
    }

    fn finish(&mut self) -> Option<FrameTracks> {
        None
    }
}

pub(super) struct VideoTrackJob {
    rules: VideoRules,
    /// Until the first frame has taken them.
    starting_points: Vec<Point>,
    pub next_id: NextId,
    twin: VideoTracker,
    twin_mask: Option<PlaneBuf>,
    /// The live points of the last frame decoded from a GPU.
    alive: usize,
    /// For each frame in flight, the points that it adds and whether it is the first.
    in_flight: VecDeque<(usize, bool)>,
}

pub(super) struct StreamPlan {
    kernels: Kernels,
    changes: wgpu::Buffer,
    /// A copy of the last mask given, and whether that is still in force.
    mask: Option<(Pyramid, bool)>,
}

impl VideoTrackJob {
    pub(super) fn new(
        size: Size,
        points: Option<&[Point]>,
        settings: &TrackStreamSettings,
    ) -> Result<Self> {
        let rules = VideoRules::new(size, points.map(<[Point]>::len), settings)?;
        Ok(Self {
            rules,
            starting_points: points.unwrap_or_default().to_vec(),
            next_id: NextId::default(),
            twin: VideoTracker::new(rules),
            twin_mask: None,
            alive: 0,
            in_flight: VecDeque::new(),
        })
    }

    /// Refuses bad input. Otherwise the step goes ahead, with the starting points if it is the first.
    fn accept<F>(&mut self, frames: &Window<'_, F>, pushed: &Pushed) -> Result<Vec<Point>> {
        if !pushed.is_checked {
            let next_id = self.next_id.0.load(Ordering::Relaxed);
            let has_right = frames.companion(RIGHT).is_some();
            (pushed.changes).validate(
                &self.rules.settings,
                self.rules.corners.frame,
                next_id,
                has_right,
            )?;
        }
        self.next_id.raise(self.starting_points.len() as u64);
        Ok(std::mem::take(&mut self.starting_points))
    }
}

impl Job for VideoTrackJob {
    const NAME: &'static str = "point tracking";
    type Input<'a> = Option<&'a Pushed>;
    type Output = FrameTracks;
    type Plan = StreamPlan;
    /// There is no blocking call.
    type Key = ();
    type Pending = (u64, Downloads);

    fn needs(&self) -> Needs {
        Needs::pair(self.rules.corners.frame)
    }

    fn twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        pushed: Option<&Pushed>,
    ) -> Result<FrameTracks> {
        let nothing = Pushed::default();
        let pushed = pushed.unwrap_or(&nothing);
        let starting = self.accept(frames, pushed)?;
        if pushed.clears_mask || frames.companion(MASK).is_some() {
            self.twin_mask = frames.companion(MASK).map(|mask| mask.level(0).to_buf());
        }
        let views = Views {
            previous: frames.get(-1),
            current: frames.current(),
            mask: self.twin_mask.as_ref().map(PlaneBuf::as_plane),
            right: frames.companion(RIGHT),
        };
        Ok(FrameTracks::new(
            frames.number(),
            self.twin.step(views, &starting, &pushed.changes),
        ))
    }

    fn key(&self) {}

    fn plan(&self, recorder: &Recorder) -> Result<StreamPlan> {
        /// Room for the changes to a thousand points, so that most streams never need more.
        const CHANGE_BYTES: u64 = 1 << 16;
        Ok(StreamPlan {
            kernels: Kernels::new(recorder, &self.rules)?,
            changes: recorder.buffer("changes", CHANGE_BYTES)?,
            mask: None,
        })
    }

    fn reductions(&self, plan: &StreamPlan) -> u32 {
        plan.kernels.reductions()
    }

    fn encode(
        &mut self,
        plan: &mut StreamPlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        pushed: Option<&Pushed>,
    ) -> Result<Self::Pending> {
        let nothing = Pushed::default();
        let pushed = pushed.unwrap_or(&nothing);
        let starting = self.accept(frames, pushed)?;
        let changes = PackedChanges::new(&starting, &pushed.changes, self.rules.corners.frame);
        plan.upload(batch, &changes.words)?;
        if let Some((_, is_in_force)) = &mut plan.mask {
            *is_in_force &= !pushed.clears_mask;
        }

        // The host sizes the work by what it knows: the last result, and the most that the frames
        // since can have added. So the cost follows the live points, with no wait for their number.
        let after = |alive, &(added, is_first): &(usize, bool)| {
            self.rules.most_alive(alive + added, is_first)
        };
        let kept_mask = plan
            .mask
            .iter()
            .find_map(|(mask, is_in_force)| is_in_force.then_some(mask));
        let work = FrameWork {
            previous: frames.get(-1),
            current: frames.current(),
            mask: frames.companion(MASK).or(kept_mask),
            right: frames.companion(RIGHT),
            reduces_right: true,
            changes: &changes,
            change_buffer: (!changes.words.is_empty()).then_some(&plan.changes),
            most_followed: self.in_flight.iter().fold(self.alive, after),
        };
        plan.kernels.encode(batch.commands()?, &work)?;
        let downloads = download(batch, &plan.kernels, &work);
        self.in_flight
            .push_back((changes.added(), work.previous.is_none()));
        if let Some(mask) = frames.companion(MASK) {
            plan.keep_mask(batch, mask)?;
        }
        Ok((frames.number(), downloads))
    }

    fn decode(
        &mut self,
        _: &StreamPlan,
        (frame, downloads): Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<FrameTracks> {
        let tracks = downloads.decode(readback)?;
        self.in_flight.pop_front();
        self.alive = tracks.iter().filter(|point| point.is_tracked()).count();
        Ok(FrameTracks::new(frame, tracks))
    }

    fn pushed_input(pushed: &dyn Any) -> Option<&Pushed> {
        pushed.downcast_ref()
    }
}

impl StreamPlan {
    fn upload(&mut self, batch: &mut Batch<'_>, words: &[u32]) -> Result<()> {
        let bytes = size_of_val(words) as u64;
        if self.changes.size() < bytes {
            self.changes = batch
                .recorder()
                .buffer("changes", bytes.next_power_of_two())?;
        }
        batch.upload(&self.changes, 0, words)
    }

    /// A companion lasts for one step, so the steps after it read a copy.
    fn keep_mask(&mut self, batch: &mut Batch<'_>, mask: &Pyramid) -> Result<()> {
        let copy = match self.mask.take() {
            Some((copy, _)) => copy,
            None => Pyramid::new(batch.recorder(), mask.size(), 0)?,
        };
        let level = mask.level(0)?;
        let bytes = u64::from(level.stride * level.size.height);
        (batch.commands()?.encoder()).copy_buffer_to_buffer(
            mask.buffer(),
            0,
            copy.buffer(),
            0,
            bytes,
        );
        self.mask = Some((copy, true));
        Ok(())
    }
}

/// Asks for as much of each result as `work` can fill.
fn download(batch: &mut Batch<'_>, kernels: &Kernels, work: &FrameWork<'_>) -> Downloads {
    let (rules, is_first) = (&kernels.rules, work.previous.is_none());
    let entered = work.most_followed + work.changes.added();
    let match_bytes = (rules.most_alive(entered, is_first) * size_of::<TrackRecord>()) as u64;
    Downloads {
        report: batch.download(
            &kernels.results,
            0..report_bytes(entered + rules.most_corners(is_first)),
        ),
        anchors: (kernels.anchor_bytes(work.most_followed))
            .map(|bytes| batch.download(&kernels.state, bytes)),
        matches: (work.right.and(kernels.stereo.as_ref()))
            .map(|stereo| batch.download(stereo.results(), 0..match_bytes)),
    }
}

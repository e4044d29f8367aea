//! The video tracker's buffers, and the dispatches of one frame.

use std::ops::Range;
use std::time::Duration;

use mvflow_core::Result;
use mvflow_core::video_track::VideoRules;
use mvflow_shaders::anchor::{RECORD_WORDS, anchor};
use mvflow_shaders::corners::THREADS;
use mvflow_shaders::video_track::{
    self as shaders, HEADER_BYTES, StateLayout, VideoTrackParams, VideoTrackRecord,
};

use super::changes::{PackedChanges, SECTION_WORDS};
use super::layout::{lay_out, shared_params};
use crate::corners::{CornerPlan, Demand, Occupants};
use crate::device::{Commands, Kernel, Pyramid, Recorder, linear_groups};
use crate::track::TrackPlan;

/// What the one workgroup that ends a frame takes for each point, on an H200.
const RENEW_POINT_TIME: Duration = Duration::from_nanos(10);

/// What one frame's dispatches read.
pub(super) struct FrameWork<'a> {
    /// `None` at the start of a video.
    pub previous: Option<&'a Pyramid>,
    pub current: &'a Pyramid,
    pub mask: Option<&'a Pyramid>,
    pub right: Option<&'a Pyramid>,
    /// Whether the right frame's smaller levels are still to be made.
    pub reduces_right: bool,
    pub changes: &'a PackedChanges,
    /// Holds the words of `changes`, if it has any.
    pub change_buffer: Option<&'a wgpu::Buffer>,
    /// No more points than this are alive before the frame. Its dispatches are sized by that.
    pub most_followed: usize,
}

#[derive(Debug)]
pub(super) struct Kernels {
    pub rules: VideoRules,
    tracker: TrackPlan,
    pub stereo: Option<TrackPlan>,
    /// `None` if only the caller's points are ever followed.
    detector: Option<(CornerPlan, Occupants)>,
    /// For the frame, for the right frame, and for a plain list of guesses.
    predict: [Kernel; 3],
    anchor: Option<Kernel>,
    /// For a later frame and for a first one; each without a mask and with one.
    screen: [[Kernel; 2]; 2],
    crowd: Option<Kernel>,
    /// For a later frame and for a first one.
    renew: [Kernel; 2],
    layout: StateLayout,
    pub state: wgpu::Buffer,
    pub results: wgpu::Buffer,
    /// Two sections of zeros.
    no_changes: wgpu::Buffer,
}

impl Kernels {
    pub fn new(recorder: &Recorder, rules: &VideoRules) -> Result<Self> {
        let (size, settings, layout) = (rules.corners.frame, &rules.settings, lay_out(rules));
        let state = recorder.buffer("live points", 4 * u64::from(layout.words))?;
        let most_corners = rules.most_corners(true);
        let results =
            recorder.buffer("video tracks", report_bytes(rules.slots() + most_corners))?;
        let track_plan = |settings, capacity, guesses: u32| {
            TrackPlan::with_guesses_at(
                recorder,
                size,
                [rules.room - rules.settings.max_added, capacity],
                settings,
                Some(guesses as usize / 2),
            )
        };
        let tracker = track_plan(&settings.track, rules.slots(), layout.guesses)?;
        let detector = || -> Result<_> {
            let plan = CornerPlan::for_demand(recorder, size, &settings.corners, Demand::TopUp)?;
            let occupants =
                plan.occupants(recorder, tracker.results(), &state, layout.entered_count)?;
            Ok((plan, occupants))
        };

        let params = shared_params(rules, layout);
        let predict = |section: usize, guesses, is_plain_list| {
            let section = (section * SECTION_WORDS) as u32;
            recorder.kernel(
                shaders::predict(),
                &VideoTrackParams {
                    section,
                    guesses,
                    is_plain_list,
                    ..params
                },
            )
        };
        let screen = |is_first, has_mask| {
            recorder.kernel(
                shaders::screen(),
                &VideoTrackParams {
                    is_first,
                    has_mask,
                    ..params
                },
            )
        };
        let renew = |is_first: bool| -> Result<_> {
            let (admits, is_first) = (rules.detects(is_first).into(), is_first.into());
            let kernel = recorder.kernel(
                shaders::renew(),
                &VideoTrackParams {
                    is_first,
                    admits,
                    ..params
                },
            )?;
            Ok(kernel.taking(RENEW_POINT_TIME * params.room))
        };
        Ok(Self {
            rules: *rules,
            detector: rules.detects_at_start.then(detector).transpose()?,
            stereo: (settings.stereo.as_ref())
                .map(|stereo| track_plan(stereo, rules.room, layout.right_guesses))
                .transpose()?,
            predict: [
                predict(0, layout.guesses, 0)?,
                predict(1, layout.right_guesses, 0)?,
                predict(0, layout.guesses, 1)?,
            ],
            anchor: settings
                .anchor
                .then(|| recorder.kernel(anchor(), &params))
                .transpose()?,
            screen: [
                [screen(0, 0)?, screen(0, 1)?],
                [screen(1, 0)?, screen(1, 1)?],
            ],
            crowd: rules
                .crowding
                .map(|_| recorder.kernel(shaders::crowd(), &params))
                .transpose()?,
            renew: [renew(false)?, renew(true)?],
            no_changes: recorder.buffer("no changes", 8 * SECTION_WORDS as u64)?,
            tracker,
            layout,
            state,
            results,
        })
    }

    pub fn reductions(&self) -> u32 {
        self.stereo
            .iter()
            .map(TrackPlan::reductions)
            .fold(self.tracker.reductions(), u32::max)
    }

    /// The bytes of the state that say how the first `count` points matched their anchors.
    pub fn anchor_bytes(&self, count: usize) -> Option<Range<u64>> {
        let start = 4 * u64::from(self.layout.anchor_records);
        self.anchor
            .as_ref()
            .map(|_| start..start + 4 * u64::from(RECORD_WORDS) * count as u64)
    }

    /// Hands over a plain list of up to `count` guesses.
    pub fn encode_guesses(
        &self,
        commands: &mut Commands<'_>,
        guesses: &wgpu::Buffer,
        count: usize,
    ) -> Result<()> {
        commands.dispatch(
            &self.predict[2],
            &[&self.state, guesses],
            thread_groups(count),
        )
    }

    /// Records a frame whose pyramids and changes have been checked.
    pub fn encode(&self, commands: &mut Commands<'_>, work: &FrameWork<'_>) -> Result<()> {
        let is_first = work.previous.is_none();
        let entered = work.most_followed + work.changes.added();
        let detector = self
            .detector
            .as_ref()
            .filter(|_| self.rules.detects(is_first));
        let tracks = self.tracker.results();

        if !is_first {
            self.encode_predictions(commands, work, 0, work.most_followed)?;
        }
        self.encode_right_reductions(commands, work)?;
        let previous = work.previous.filter(|_| work.most_followed > 0);
        if let Some(previous) = previous {
            self.tracker.encode(
                commands,
                previous,
                work.current,
                &self.state,
                work.most_followed,
            )?;
        }
        // Scoring waits for nothing that tracking has not waited for, so it runs beside the slowest points.
        if let Some((plan, _)) = detector {
            plan.encode_score(commands, work.current, work.mask)?;
        }
        if let Some((anchor, previous)) = self.anchor.as_ref().zip(previous) {
            let buffers = [
                previous.buffer(),
                work.current.buffer(),
                tracks,
                &self.state,
            ];
            commands.dispatch(anchor, &buffers, linear_groups(work.most_followed as u32))?;
        }
        self.encode_screening(commands, work, entered)?;
        if let Some((plan, occupants)) = detector {
            occupants.encode(commands, entered)?;
            plan.encode_choice(commands, work.current, work.mask)?;
        }
        // Where no corners are admitted, none are read, and any buffer will do.
        let corners = detector.map_or(tracks, |(plan, _)| plan.results());
        let buffers = [&self.state, tracks, corners, &self.results];
        commands.dispatch(&self.renew[usize::from(is_first)], &buffers, [1, 1])?;

        if let (Some(stereo), Some(right)) = (&self.stereo, work.right) {
            let most_alive = self.rules.most_alive(entered, is_first);
            self.encode_predictions(commands, work, 1, most_alive)?;
            stereo.encode(commands, work.current, right, &self.state, most_alive)?;
        }
        Ok(())
    }

    /// Lets the last of them run beside the tracker, which saves a stereo step 4 us.
    fn encode_right_reductions(
        &self,
        commands: &mut Commands<'_>,
        work: &FrameWork<'_>,
    ) -> Result<()> {
        let right = work.right.filter(|_| work.reduces_right);
        let Some((stereo, right)) = self.stereo.as_ref().zip(right) else {
            return Ok(());
        };
        let early = stereo.reductions().min(1);
        right.reduce(commands, 0..early)?;
        commands.finish_writes([work.current.buffer(), &self.state].into_iter());
        right.reduce(commands, early..stereo.reductions())
    }

    fn encode_predictions(
        &self,
        commands: &mut Commands<'_>,
        work: &FrameWork<'_>,
        section: usize,
        most_alive: usize,
    ) -> Result<()> {
        let changes = &work.changes.sections[section];
        let count = (changes.guess_count.max(changes.removed_count) as usize)
            .max(changes.has_homography as usize * most_alive);
        match work.change_buffer.filter(|_| count > 0) {
            Some(buffer) => commands.dispatch(
                &self.predict[section],
                &[&self.state, buffer],
                thread_groups(count),
            ),
            None => Ok(()),
        }
    }

    /// Adds the caller's points and drops those that must go, unless there can be none of either.
    fn encode_screening(
        &self,
        commands: &mut Commands<'_>,
        work: &FrameWork<'_>,
        entered: usize,
    ) -> Result<()> {
        let (is_first, changes) = (work.previous.is_none(), &work.changes.sections[0]);
        let has_changes = changes.added_count + changes.removed_count > 0;
        let has_rules =
            work.mask.is_some() || self.rules.corners.margin > 0 || self.crowd.is_some();
        if !(is_first || has_changes || has_rules) {
            return Ok(());
        }
        let (tracks, groups) = (self.tracker.results(), thread_groups(entered.max(1)));
        let buffers = [
            &self.state,
            tracks,
            work.mask.map_or(&self.no_changes, Pyramid::buffer),
            work.change_buffer.unwrap_or(&self.no_changes),
        ];
        let screen = &self.screen[usize::from(is_first)][usize::from(work.mask.is_some())];
        commands.dispatch(screen, &buffers, groups)?;
        (self.crowd.iter())
            .try_for_each(|crowd| commands.dispatch(crowd, &[&self.state, tracks], groups))
    }
}

/// The size of a report of `count` points.
pub(super) fn report_bytes(count: usize) -> u64 {
    (HEADER_BYTES + count * size_of::<VideoTrackRecord>()) as u64
}

/// The dispatch with a thread for each of `count` items.
fn thread_groups(count: usize) -> [u32; 2] {
    linear_groups((count as u32).div_ceil(THREADS))
}

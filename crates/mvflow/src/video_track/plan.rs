//! The video tracker at the recording level.

use std::sync::atomic::{AtomicUsize, Ordering};

use mvflow_core::video_track::{PointChanges, TrackStreamSettings, VideoRules};
use mvflow_core::{Error, Point, Result, Size};
use mvflow_shaders::video_track::{GUESS_BYTES, HEADER_BYTES, VideoTrackRecord};

use super::changes::PackedChanges;
use super::kernels::{FrameWork, Kernels};
use crate::device::{Commands, Pyramid, Recorder, check_storage};
use crate::track::TrackPlan;

/// What comes with one frame of a [`VideoTrackPlan`]. Start from the default.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct VideoTrackInput<'a> {
    /// Keeps points only where it is not 0, in this frame alone. It needs no reductions.
    pub mask: Option<&'a Pyramid>,
    /// A second camera's frame, which the live points are matched into.
    pub right: Option<&'a Pyramid>,
    /// These travel in a small buffer that is made for the frame. A plan cannot know which ids have
    /// been reported, so it ignores any that is not alive.
    pub changes: Option<&'a PointChanges>,
}

/// Follows points through a video, as [`Context::track_stream`](crate::Context::track_stream) does.
///
/// The live points stay in the plan's buffers, so any number of frames can be recorded with no
/// readback between them; submit them in the order of the video. After each frame,
/// [`results`](Self::results) holds the values of its [`FrameTracks`](crate::FrameTracks):
///
/// ```wgsl
/// struct VideoTrack {          // 32 bytes
///     position: vec2<f32>,
///     error: f32,
///     status: u32,             // the number of a TrackStatus: 0 is tracked
///     id: vec2<u32>,           // low word first
///     age: u32,
/// }
///
/// struct FrameTracks {
///     count: u32,
///     padding: array<u32, 3>,
///     tracks: array<VideoTrack>, // undefined from `count` on
/// }
/// ```
///
/// ```
/// use mvflow::gpu::{Pyramid, Recorder, VideoTrackPlan, wgpu};
/// use mvflow::{Size, TrackStreamSettings};
///
/// # fn record(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, views: &[wgpu::TextureView]) -> mvflow::Result<()> {
/// let size = Size::new(1280, 720);
/// let plan = VideoTrackPlan::new(recorder, size, &TrackStreamSettings::default())?;
/// let mut previous = Pyramid::new(recorder, size, plan.reductions())?;
/// let mut current = Pyramid::new(recorder, size, plan.reductions())?;
///
/// for (number, view) in views.iter().enumerate() {
///     current.record_texture(encoder, view)?;
///     plan.record(encoder, (number > 0).then_some(&previous), &current)?;
///     // Record what reads `plan.results()` here.
///     std::mem::swap(&mut previous, &mut current);
/// }
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct VideoTrackPlan {
    recorder: Recorder,
    kernels: Kernels,
    starting_points: Vec<Point>,
    /// The most points that can be alive after any frame recorded so far.
    most_alive: AtomicUsize,
}

impl VideoTrackPlan {
    /// A plan that starts from the corners of the first frame.
    pub fn new(recorder: &Recorder, size: Size, settings: &TrackStreamSettings) -> Result<Self> {
        Self::create(recorder, size, None, settings)
    }

    /// A plan that starts from `points`, which are in the first frame.
    pub fn starting_from(
        recorder: &Recorder,
        size: Size,
        points: &[Point],
        settings: &TrackStreamSettings,
    ) -> Result<Self> {
        Self::create(recorder, size, Some(points), settings)
    }

    fn create(
        recorder: &Recorder,
        size: Size,
        points: Option<&[Point]>,
        settings: &TrackStreamSettings,
    ) -> Result<Self> {
        let rules = VideoRules::new(size, points.map(<[Point]>::len), settings)?;
        Ok(Self {
            recorder: recorder.clone(),
            kernels: Kernels::new(recorder, &rules)?,
            starting_points: points.unwrap_or_default().to_vec(),
            most_alive: AtomicUsize::new(0),
        })
    }

    /// The reductions that every pyramid must have.
    pub fn reductions(&self) -> u32 {
        self.kernels.reductions()
    }

    /// The most points that one frame can report, lost and new ones included.
    pub fn capacity(&self) -> usize {
        (self.results().size() as usize - HEADER_BYTES) / size_of::<VideoTrackRecord>()
    }

    /// The points of the frame last recorded, in the layout above.
    pub fn results(&self) -> &wgpu::Buffer {
        &self.kernels.results
    }

    /// With stereo settings, the matches in the last right frame, laid out as a [`TrackPlan`]'s results:
    /// one for each *tracked* point of that frame, in their order.
    pub fn right_results(&self) -> Option<&wgpu::Buffer> {
        self.kernels.stereo.as_ref().map(TrackPlan::results)
    }

    /// With anchoring, how the points of [`results`](Self::results) matched their anchors, at the same
    /// indices. The entry of a new or a lost point is undefined. The slice can be bound by itself.
    ///
    /// ```wgsl
    /// struct AnchorMatch {         // 32 bytes
    ///     warp: vec4<i32>,         // row by row, in 4096ths
    ///     correlation: i32,        // in 4096ths
    ///     age: u32,                // 0 if the point has no anchor
    ///     is_matched: u32,
    /// }
    /// ```
    pub fn anchor_results(&self) -> Option<wgpu::BufferSlice<'_>> {
        let bytes = self.kernels.anchor_bytes(self.kernels.rules.room)?;
        Some(self.kernels.state.slice(bytes))
    }

    /// Records following the live points from `previous` into `current`, and topping them up.
    ///
    /// With no previous frame the plan starts afresh, as is useful after a cut: live points are
    /// dropped without a report, and ids go on counting.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        previous: Option<&Pyramid>,
        current: &Pyramid,
    ) -> Result<()> {
        self.record_input(encoder, previous, current, &VideoTrackInput::default())
    }

    /// The same, with a mask, changes to the points, or a right frame. A refusal records nothing.
    pub fn record_input(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        previous: Option<&Pyramid>,
        current: &Pyramid,
        input: &VideoTrackInput<'_>,
    ) -> Result<()> {
        let (rules, size) = (&self.kernels.rules, self.kernels.rules.corners.frame);
        for (what, pyramid, reductions) in [
            ("the current pyramid", Some(current), self.reductions()),
            ("the previous pyramid", previous, self.reductions()),
            ("the right pyramid", input.right, self.reductions()),
            ("the mask", input.mask, 0),
        ] {
            pyramid.map_or(Ok(()), |pyramid| pyramid.check(what, size, reductions))?;
        }
        let no_changes = PointChanges::default();
        let changes = input.changes.unwrap_or(&no_changes);
        changes.validate(&rules.settings, size, u64::MAX, input.right.is_some())?;

        let (starting, most_followed) = match previous {
            Some(_) => (&[][..], self.most_alive.load(Ordering::Relaxed)),
            None => (&self.starting_points[..], 0),
        };
        let changes = PackedChanges::new(starting, changes, size);
        let upload = || {
            self.recorder.filled(
                "changes",
                bytemuck::cast_slice(&changes.words),
                wgpu::BufferUsages::STORAGE,
            )
        };
        let change_buffer = (!changes.words.is_empty()).then(upload).transpose()?;
        let most_alive = rules.most_alive(most_followed + changes.added(), previous.is_none());
        self.most_alive.fetch_max(most_alive, Ordering::Relaxed);
        let work = FrameWork {
            previous,
            current,
            mask: input.mask,
            right: input.right,
            reduces_right: false,
            changes: &changes,
            change_buffer: change_buffer.as_ref(),
            most_followed,
        };
        self.kernels.encode(&mut Commands::new(encoder), &work)
    }

    /// Records handing over where live points are expected in the next frame recorded.
    ///
    /// Ids that are not alive are ignored. Of two guesses for one id, either may be taken.
    ///
    /// ```wgsl
    /// struct Guess { id: vec2<u32>, position: vec2<f32> }
    /// struct Guesses { count: u32, padding: array<u32, 3>, entries: array<Guess> }
    /// ```
    pub fn record_guesses(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        guesses: &wgpu::Buffer,
    ) -> Result<()> {
        let what = "the buffer of guesses";
        check_storage(what, guesses, (HEADER_BYTES + GUESS_BYTES) as u64)?;
        if [&self.kernels.results, &self.kernels.state].contains(&guesses) {
            return Err(Error::invalid(
                what,
                "this plan's results",
                "another buffer",
            ));
        }
        let slots = (guesses.size() as usize - HEADER_BYTES) / GUESS_BYTES;
        (self.kernels).encode_guesses(&mut Commands::new(encoder), guesses, slots)
    }
}

//! The video tracker at the recording level.

use mvflow_core::track::check_points;
use mvflow_core::video_track::{TrackStreamSettings, starting_track};
use mvflow_core::{Error, Point, Result, Size};
use mvflow_shaders::corners::THREADS;
use mvflow_shaders::track::TrackRecord;
use mvflow_shaders::video_track::{
    self as shaders, GuessRecord, HEADER_BYTES, VideoTrackParams, VideoTrackRecord,
};
use wgpu::BufferUsages as Usages;

use crate::corners::{CornerPlan, Occupants};
use crate::device::{Commands, Kernel, Pyramid, Recorder, check_storage, linear_groups};
use crate::track::TrackPlan;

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
///     status: u32,             // as in a TrackPlan: 0 is tracked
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
    size: Size,
    tracker: TrackPlan,
    /// `None` if only the caller's points are ever followed.
    detector: Option<CornerPlan>,
    guide: Kernel,
    /// For a frame with none before it.
    first: Renewal,
    later: Renewal,
    state: wgpu::Buffer,
    results: wgpu::Buffer,
}

/// How one kind of frame ends.
#[derive(Debug)]
struct Renewal {
    /// What became of the points that came into the frame.
    tracks: wgpu::Buffer,
    /// The same, for the detector; `None` if the frame admits no corners.
    occupants: Option<Occupants>,
    renew: Kernel,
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

    pub(crate) fn create(
        recorder: &Recorder,
        size: Size,
        points: Option<&[Point]>,
        settings: &TrackStreamSettings,
    ) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let given = points.unwrap_or_default();
        check_points(given, None)?;
        let detects = settings.top_up || points.is_none();
        let detector = detects
            .then(|| CornerPlan::new(recorder, size, &settings.corners))
            .transpose()?;
        let corner_capacity = detector.as_ref().map_or(0, CornerPlan::capacity);
        // Points that drift together make room for more than one frame's corners could fill.
        let most_found = if settings.top_up {
            settings.corners.max_corners
        } else {
            corner_capacity
        };
        let capacity = most_found.max(given.len()).max(1);
        let tracker = TrackPlan::guided(recorder, size, capacity, &settings.track)?;

        let params = VideoTrackParams {
            capacity: capacity as u32,
            corner_capacity: corner_capacity as u32,
            start_count: given.len() as u32,
            ..Default::default()
        };
        let renewal = |tracks: wgpu::Buffer, is_first: bool| -> Result<_> {
            let count = if is_first {
                params.start_count
            } else {
                params.capacity
            };
            let detector = detector.as_ref().filter(|_| is_first || settings.top_up);
            let params = VideoTrackParams {
                is_first: is_first.into(),
                admits: detector.is_some().into(),
                ..params
            };
            Ok(Renewal {
                occupants: detector
                    .map(|detector| detector.occupants(recorder, &tracks, count))
                    .transpose()?,
                renew: recorder.kernel(shaders::renew(), &params)?,
                tracks,
            })
        };
        let most_reported = capacity + corner_capacity;
        let state = shaders::empty_state(capacity);
        Ok(Self {
            size,
            guide: recorder.kernel(shaders::guide(), &params)?,
            first: renewal(starting_tracks(recorder, given, size)?, true)?,
            later: renewal(tracker.results().clone(), false)?,
            state: recorder.filled("live points", bytemuck::cast_slice(&state), Usages::STORAGE)?,
            results: recorder.buffer(
                "video tracks",
                (HEADER_BYTES + most_reported * size_of::<VideoTrackRecord>()) as u64,
            )?,
            tracker,
            detector,
        })
    }

    /// The reductions that every pyramid must have.
    pub fn reductions(&self) -> u32 {
        self.tracker.reductions()
    }

    /// The most points that one frame can report, lost and new ones included.
    pub fn capacity(&self) -> usize {
        (self.results.size() as usize - HEADER_BYTES) / size_of::<VideoTrackRecord>()
    }

    /// The points of the frame last recorded, in the layout above.
    pub fn results(&self) -> &wgpu::Buffer {
        &self.results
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
        self.encode(&mut Commands::new(encoder), previous, current)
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
        self.encode_guesses(&mut Commands::new(encoder), guesses)
    }

    pub(crate) fn encode_guesses(
        &self,
        commands: &mut Commands<'_>,
        guesses: &wgpu::Buffer,
    ) -> Result<()> {
        let what = "the buffer of guesses";
        check_storage(what, guesses, guess_bytes(1))?;
        if *guesses == self.results {
            return Err(Error::invalid(
                what,
                "this plan's results",
                "another buffer",
            ));
        }
        let slots = (guesses.size() as usize - HEADER_BYTES) / size_of::<GuessRecord>();
        let groups = linear_groups((slots as u32).div_ceil(THREADS));
        commands.dispatch(&self.guide, &[&self.state, guesses], groups)
    }

    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        previous: Option<&Pyramid>,
        current: &Pyramid,
    ) -> Result<()> {
        current.check("the current pyramid", self.size, self.reductions())?;
        if let Some(previous) = previous {
            previous.check("the previous pyramid", self.size, self.reductions())?;
        }
        let renewal = if previous.is_some() {
            &self.later
        } else {
            &self.first
        };
        let top_up = self.detector.as_ref().zip(renewal.occupants.as_ref());

        // Scoring and tracking write no buffer in common, so they may overlap.
        if let Some((detector, _)) = top_up {
            detector.encode_score(commands, current, None)?;
        }
        if let Some(previous) = previous {
            self.tracker.encode(
                commands,
                previous,
                current,
                &self.state,
                self.tracker.capacity(),
            )?;
        }
        if let Some((detector, occupants)) = top_up {
            detector.encode_choice(commands, Some(occupants))?;
        }
        // Where no corners are admitted, none are read, and any buffer will do.
        let corners = top_up.map_or(&renewal.tracks, |(detector, _)| detector.results());
        commands.dispatch(
            &renewal.renew,
            &[&self.state, &renewal.tracks, corners, &self.results],
            [1, 1],
        )
    }
}

/// The size of a buffer with room for `count` guesses.
pub(crate) fn guess_bytes(count: usize) -> u64 {
    (HEADER_BYTES + count * size_of::<GuessRecord>()) as u64
}

/// The caller's points, as if the tracker had brought them into the first frame.
fn starting_tracks(recorder: &Recorder, points: &[Point], size: Size) -> Result<wgpu::Buffer> {
    let record = |&point: &Point| TrackRecord {
        position: [point.x, point.y],
        error: 0.0,
        status: starting_track(point, size).status as u32,
    };
    let records: Vec<_> = points.iter().map(record).collect();
    recorder.filled(
        "starting points",
        bytemuck::cast_slice(&records),
        Usages::STORAGE,
    )
}

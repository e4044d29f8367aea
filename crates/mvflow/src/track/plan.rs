//! Point tracking at the recording level.

use std::time::Duration;

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::track::TrackSettings;
use mvflow_core::track::fixed::{POLISH_PASSES, Thresholds};
use mvflow_core::{Error, Point, Result, Size, check_range};
use mvflow_shaders::track::{
    self as shaders, LOW_WORD_BITS, POINTS_PER_GATHER, TrackParams, TrackRecord,
};

use crate::device::{
    Commands, Kernel, Pyramid, Recorder, check_storage, level_layout, linear_groups,
};
use crate::motion::MotionPlan;

/// Tracks the points in a buffer from one [`Pyramid`] to another.
///
/// Points are an `array<vec2<f32>>` of [`capacity`](Self::capacity) positions in pixels. For a
/// [`guided`](Self::guided) plan, as many guesses follow them; one that is not finite is no guess.
/// A point that is not finite is out of frame and costs next to nothing, so NaN marks an empty slot.
///
/// [`results`](Self::results) holds 16 bytes for each point, in their order:
///
/// ```wgsl
/// struct Track {
///     position: vec2<f32>,
///     error: f32,
///     status: u32, // 0 tracked, 1 out of frame, 2 textureless, 3 inconsistent
/// }
/// ```
///
/// These are the very values of a [`Track`](crate::Track).
///
/// ```
/// use mvflow::gpu::{Pyramid, Recorder, TrackPlan, wgpu};
/// use mvflow::{Size, TrackSettings};
///
/// # fn frame(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, previous: &Pyramid,
/// #     texture: &wgpu::TextureView, points: &wgpu::Buffer) -> mvflow::Result<()> {
/// // Once:
/// let size = Size::new(1280, 720);
/// let plan = TrackPlan::new(recorder, size, 500, &TrackSettings::classic())?;
/// let current = Pyramid::new(recorder, size, plan.reductions())?;
///
/// // For each frame:
/// current.record_texture(encoder, texture)?;
/// plan.record(encoder, previous, &current, points, 500)?;
/// let tracks: &wgpu::Buffer = plan.results();
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct TrackPlan {
    size: Size,
    reductions: u32,
    capacity: usize,
    /// The slot where the guesses start, if there are any.
    guesses_at: Option<usize>,
    follow: Kernel,
    seeds: Option<Seeds>,
    tracks: wgpu::Buffer,
}

/// What runs before the robust method's kernel.
#[derive(Debug)]
struct Seeds {
    gather: Kernel,
    motion: MotionPlan,
}

impl TrackPlan {
    /// A plan for frames of `size` and up to `capacity` points.
    pub fn new(
        recorder: &Recorder,
        size: Size,
        capacity: usize,
        settings: &TrackSettings,
    ) -> Result<Self> {
        Self::create(recorder, size, capacity, settings, false)
    }

    /// The same, with a guess after the points for where each of them went.
    pub fn guided(
        recorder: &Recorder,
        size: Size,
        capacity: usize,
        settings: &TrackSettings,
    ) -> Result<Self> {
        Self::create(recorder, size, capacity, settings, true)
    }

    pub(crate) fn create(
        recorder: &Recorder,
        size: Size,
        capacity: usize,
        settings: &TrackSettings,
        has_guesses: bool,
    ) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        check_range("the number of points", capacity, 1..=MAX_POINTS)?;
        Self::with_guesses_at(
            recorder,
            size,
            [capacity; 2],
            settings,
            has_guesses.then_some(capacity),
        )
    }

    /// A plan for valid settings, whose guesses start at any slot past the points. It is tuned for the
    /// `usual` number of points.
    pub(crate) fn with_guesses_at(
        recorder: &Recorder,
        size: Size,
        [usual, capacity]: [usize; 2],
        settings: &TrackSettings,
        guesses_at: Option<usize>,
    ) -> Result<Self> {
        let thresholds = Thresholds::new(settings);
        let motion = settings
            .seed_search()
            .map(|search| MotionPlan::for_seeds(recorder, size, &search))
            .transpose()?;
        let params = TrackParams {
            levels: std::array::from_fn(|level| level_layout(size, level as u32)),
            window: [settings.window.width, settings.window.height],
            min_eigenvalue: [
                thresholds.min_eigenvalue >> LOW_WORD_BITS,
                thresholds.min_eigenvalue & ((1 << LOW_WORD_BITS) - 1),
            ]
            .map(|part| part as i32),
            capacity: capacity as u32,
            top_level: settings.top_level(size),
            iterations: settings.iterations,
            epsilon_squared: thresholds.epsilon_squared,
            guesses_at: guesses_at.unwrap_or(0) as u32,
            both_starts: (guesses_at.is_some() && settings.tries_both_starts()).into(),
            has_round_trip: settings.max_round_trip.is_some().into(),
            first_row: 0,
            round_trip_squared: thresholds.round_trip_squared.unwrap_or(0),
            fields: [0, 1].map(|way| motion.as_ref().map_or(0, |motion| motion.vectors_at(way))),
        };
        let repeats = params.has_round_trip + params.both_starts > 0;
        let (shader, reductions, seeds) = match motion {
            None => (
                shaders::lucas_kanade(params.window, usual, repeats),
                params.top_level,
                None,
            ),
            Some(motion) => {
                // Only points with a guess go through the levels themselves.
                let reductions = motion
                    .reductions()
                    .max(guesses_at.map_or(0, |_| params.top_level));
                let gather = recorder.kernel(shaders::gather_points(), &params)?;
                (
                    shaders::exposure(params.window),
                    reductions,
                    Some(Seeds { gather, motion }),
                )
            }
        };
        Ok(Self {
            size,
            reductions,
            capacity,
            guesses_at,
            follow: recorder.sliced_kernel(
                shader,
                linear_groups(params.capacity),
                longest_point_time(&params, usual),
                |first_row| TrackParams {
                    first_row,
                    ..params
                },
            )?,
            seeds,
            tracks: recorder.buffer("tracks", (capacity * size_of::<TrackRecord>()) as u64)?,
        })
    }

    /// The reductions that both pyramids must have.
    pub fn reductions(&self) -> u32 {
        self.reductions
    }

    /// The most points.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The results, for use as storage or as the source of a copy.
    pub fn results(&self) -> &wgpu::Buffer {
        &self.tracks
    }

    /// Records the tracking of the first `count` of `points` from `first` into `second`. The results
    /// past those are undefined.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        first: &Pyramid,
        second: &Pyramid,
        points: &wgpu::Buffer,
        count: usize,
    ) -> Result<()> {
        self.encode(&mut Commands::new(encoder), first, second, points, count)
    }

    /// The robust method's search for its starts.
    pub(crate) fn seed_search(&self) -> Option<&MotionPlan> {
        self.seeds.as_ref().map(|seeds| &seeds.motion)
    }

    /// The size of the buffer of points, with their guesses if any.
    pub(crate) fn point_bytes(&self) -> u64 {
        ((self.guesses_at.unwrap_or(0) + self.capacity) * size_of::<Point>()) as u64
    }

    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        first: &Pyramid,
        second: &Pyramid,
        points: &wgpu::Buffer,
        count: usize,
    ) -> Result<()> {
        first.check("the first pyramid", self.size, self.reductions)?;
        second.check("the second pyramid", self.size, self.reductions)?;
        check_storage("the buffer of points", points, self.point_bytes())?;
        check_range("the number of points", count, 0..=self.capacity)?;
        if *points == self.tracks {
            return Err(Error::invalid(
                "the buffer of points",
                "this plan's tracks",
                "another buffer",
            ));
        }
        let mut starts = points;
        if let Some(Seeds { gather, motion }) = &self.seeds {
            let groups = [(count as u32).div_ceil(POINTS_PER_GATHER), 1];
            commands.dispatch(gather, &[points, &self.tracks], groups)?;
            motion.encode(commands, [first, second], None)?;
            starts = motion.buffer();
        }
        let buffers = [first.buffer(), second.buffer(), starts, &self.tracks];
        commands.dispatch(&self.follow, &buffers, linear_groups(count as u32))
    }
}

/// What one point adds to a dispatch if it takes every step, and each step enters another pixel.
fn longest_point_time(params: &TrackParams, usual_points: usize) -> Duration {
    /// One sum over a window, for each 32 threads on it.
    const SUM_TIME: Duration = Duration::from_nanos(1);
    /// The sums that prepare a level.
    const PREPARING_SUMS: u32 = 6;
    let legs = (1 + params.has_round_trip) * (1 + params.both_starts);
    let descents = params.top_level + 1 + POLISH_PASSES;
    let sums = legs * descents * (params.iterations + PREPARING_SUMS);
    SUM_TIME * sums * (shaders::threads(params.window, usual_points) / 32)
}

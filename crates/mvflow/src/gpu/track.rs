//! Point tracking at the recording level.

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::track::TrackSettings;
use mvflow_core::track::fixed::Thresholds;
use mvflow_core::{Error, Point, Result, Size, check_range};
use mvflow_shaders::track::{self as shaders, TrackParams, TrackRecord};

use super::{Commands, Kernel, Pyramid, Recorder, check_storage, level_layout, linear_groups};

/// Tracks the points in a buffer from one [`Pyramid`] to another.
///
/// Points are an `array<vec2<f32>>` of [`capacity`](Self::capacity) positions in pixels. For a
/// [`guided`](Self::guided) plan, as many guesses follow them; one that is not finite is no guess.
/// A point that is not finite is out of frame and costs next to nothing, so NaN marks an empty slot.
///
/// [`tracks`](Self::tracks) holds 16 bytes for each point, in their order:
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
#[derive(Debug)]
pub struct TrackPlan {
    size: Size,
    reductions: u32,
    capacity: usize,
    is_guided: bool,
    outward: Kernel,
    back: Option<Kernel>,
    tracks: wgpu::Buffer,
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
        is_guided: bool,
    ) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        check_range("the number of points", capacity, 1..=MAX_POINTS)?;
        let thresholds = Thresholds::new(settings);
        let params = TrackParams {
            levels: std::array::from_fn(|level| level_layout(size, level as u32)),
            window: [settings.window.width, settings.window.height],
            min_eigenvalue: [
                thresholds.min_eigenvalue >> 8,
                thresholds.min_eigenvalue & 255,
            ]
            .map(|part| part as i32),
            capacity: capacity as u32,
            top_level: settings.top_level(size),
            iterations: settings.iterations,
            epsilon_squared: thresholds.epsilon_squared,
            is_guided: is_guided.into(),
            ..Default::default()
        };
        let kernel = |params| {
            recorder.kernel(
                shaders::lucas_kanade(
                    [settings.window.width, settings.window.height],
                    recorder.subgroups(),
                ),
                &params,
            )
        };
        let back = thresholds.round_trip_squared.map(|round_trip_squared| {
            kernel(TrackParams {
                round_trip_squared,
                is_return: 1,
                ..params
            })
        });
        Ok(Self {
            size,
            reductions: params.top_level,
            capacity,
            is_guided,
            outward: kernel(params)?,
            back: back.transpose()?,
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
    pub fn tracks(&self) -> &wgpu::Buffer {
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

    /// The size of the buffer of points, with their guesses if any.
    pub(crate) fn point_bytes(&self) -> u64 {
        ((self.capacity * size_of::<Point>()) as u64) << u32::from(self.is_guided)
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
        let (first, second, groups) =
            (first.buffer(), second.buffer(), linear_groups(count as u32));
        commands.dispatch(
            &self.outward,
            &[first, second, points, &self.tracks],
            groups,
        )?;
        self.back.as_ref().map_or(Ok(()), |back| {
            commands.dispatch(back, &[second, first, points, &self.tracks], groups)
        })
    }
}

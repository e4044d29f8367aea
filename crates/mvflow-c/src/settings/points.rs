//! The settings of corners and tracking.

use bytemuck::{Pod, Zeroable};
use mvflow::{
    CornerSettings, Result, Size, SubpixelSettings, TrackMethod, TrackSettings, TrackStreamSettings,
};

use crate::sized;
use crate::status::{MvflowStatus, choice};

/// Where the settings of tracking start from.
#[repr(C)]
pub enum MvflowTrackPreset {
    /// OpenCV's defaults.
    Classic = 0,
    /// For large motion and changing exposure.
    Robust = 1,
    /// For matching into a second camera's frame.
    Stereo = 2,
}

/// Corners, with the meanings of OpenCV's goodFeaturesToTrack.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowCornerSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// The most corners.
    pub max_corners: u32,
    /// A corner must score more than this share of the best.
    pub quality: f32,
    /// Between corners.
    pub min_distance: f32,
    /// Columns and rows over which to spread them evenly, or zeros.
    pub grid: [u32; 2],
    /// The most in each cell of the grid, or 0 for an equal share.
    pub cell_quota: u32,
    /// Pixels to keep from the frame's edge.
    pub margin: u32,
    /// How far the window reaches that moves them to their sub-pixel places, such as 5; or 0.
    pub subpixel_radius: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_corner_defaults(
    settings: *mut MvflowCornerSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || Ok(MvflowCornerSettings::defaults())) }
}

impl MvflowCornerSettings {
    fn defaults() -> Self {
        let CornerSettings {
            max_corners,
            quality,
            min_distance,
            ..
        } = Default::default();
        Self {
            max_corners: max_corners as u32,
            quality,
            min_distance,
            ..Self::zeroed()
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<CornerSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let mut settings = CornerSettings::default();
        (settings.max_corners, settings.margin) = (given.max_corners as usize, given.margin);
        (settings.quality, settings.min_distance) = (given.quality, given.min_distance);
        settings.grid = (given.grid != [0, 0]).then(|| Size::new(given.grid[0], given.grid[1]));
        settings.cell_quota = (given.cell_quota > 0).then_some(given.cell_quota as usize);
        settings.subpixel = (given.subpixel_radius > 0).then(|| subpixel(given.subpixel_radius));
        Ok(settings)
    }
}

pub(crate) fn subpixel(radius: u32) -> SubpixelSettings {
    let mut settings = SubpixelSettings::default();
    settings.radius = Size::new(radius, radius);
    settings
}

/// Tracking, with the meanings of OpenCV's calcOpticalFlowPyrLK.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowTrackSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// Whether points start from a block search, and ignore exposure.
    pub robust: u32,
    /// Its width and height: 3 to 63.
    pub window: [u32; 2],
    /// The coarsest pyramid level.
    pub max_level: u32,
    /// The most steps on a level.
    pub iterations: u32,
    /// A step this short ends a level.
    pub epsilon: f32,
    /// The texture that a window needs.
    pub min_eigenvalue: f32,
    /// Track back again, and lose a point that ends further than this from its start; or -1.
    pub max_round_trip: f32,
    /// Whether to look both with a guess and without, so that a wrong one does no harm.
    pub both_starts: u32,
}

/// The defaults of an MvflowTrackPreset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_track_defaults(
    settings: *mut MvflowTrackSettings,
    size: usize,
    preset: u32,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || MvflowTrackSettings::of(preset)) }
}

impl MvflowTrackSettings {
    fn of(preset: u32) -> Result<Self> {
        let presets = [
            TrackSettings::classic(),
            TrackSettings::robust(),
            TrackSettings::stereo(),
        ];
        let preset = choice("the preset", preset, &presets)?;
        Ok(Self {
            struct_size: 0,
            robust: (preset.method == TrackMethod::Robust).into(),
            window: [preset.window.width, preset.window.height],
            max_level: preset.max_level,
            iterations: preset.iterations,
            epsilon: preset.epsilon,
            min_eigenvalue: preset.min_eigenvalue,
            max_round_trip: preset.max_round_trip.unwrap_or(-1.0),
            both_starts: preset.both_starts.into(),
        })
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<TrackSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::of(0)?) }?;
        let mut settings = TrackSettings::default();
        settings.method = choice(
            "robust",
            given.robust,
            &[TrackMethod::Classic, TrackMethod::Robust],
        )?;
        settings.window = Size::new(given.window[0], given.window[1]);
        (settings.max_level, settings.iterations) = (given.max_level, given.iterations);
        (settings.epsilon, settings.min_eigenvalue) = (given.epsilon, given.min_eigenvalue);
        settings.max_round_trip = Some(given.max_round_trip).filter(|&distance| distance != -1.0);
        settings.both_starts = given.both_starts != 0;
        Ok(settings)
    }
}

/// What a track stream does beside finding and following points.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowTrackerSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// Whether to look for new corners in every frame.
    pub top_up: u32,
    /// Whether to refine each point against the patch that it was born with.
    pub anchor: u32,
    /// Of two points nearer than this, the younger is lost; or 0.
    pub crowding: f32,
    /// The most points that you add in one frame.
    pub max_added: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_tracker_defaults(
    settings: *mut MvflowTrackerSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || Ok(MvflowTrackerSettings::defaults())) }
}

impl MvflowTrackerSettings {
    fn defaults() -> Self {
        let TrackStreamSettings {
            top_up, max_added, ..
        } = Default::default();
        Self {
            top_up: top_up.into(),
            max_added: max_added as u32,
            ..Self::zeroed()
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<TrackStreamSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let mut settings = TrackStreamSettings::default();
        (settings.top_up, settings.anchor) = (given.top_up != 0, given.anchor != 0);
        settings.crowding = Some(given.crowding).filter(|&distance| distance != 0.0);
        settings.max_added = given.max_added as usize;
        Ok(settings)
    }
}

//! The settings of analysis, and of the jobs that turn video into video.

use bytemuck::{Pod, Zeroable};
use mvflow::{
    AnalysisSettings, ChromaSiting, DenoiseSettings, InterpolationSettings, Result,
    StabiliseSettings,
};

use crate::sized;
use crate::status::{MvflowStatus, choice};

/// Where subsampled chroma lies.
#[repr(C)]
pub enum MvflowSiting {
    /// As in MPEG-2, H.264 and HEVC.
    Left = 0,
    /// As in JPEG.
    Centre = 1,
    /// As in BT.2020.
    TopLeft = 2,
}

/// Cuts and the camera's motion.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowAnalysisSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// About how many points to follow.
    pub points: u32,
    /// From -1, which finds no cuts, to 1.
    pub cut_correlation: f32,
    /// A pixel's width over its height.
    pub pixel_aspect: f32,
    /// Whether to judge each frame at once, and not 100 later. A flash is then two cuts.
    pub live: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_analysis_defaults(
    settings: *mut MvflowAnalysisSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || Ok(MvflowAnalysisSettings::defaults())) }
}

impl MvflowAnalysisSettings {
    fn defaults() -> Self {
        let AnalysisSettings {
            points,
            cut_correlation,
            pixel_aspect,
            ..
        } = Default::default();
        Self {
            points: points as u32,
            cut_correlation,
            pixel_aspect,
            ..Self::zeroed()
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<(AnalysisSettings, bool)> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let mut analysis = AnalysisSettings::default();
        analysis.points = given.points as usize;
        (analysis.cut_correlation, analysis.pixel_aspect) =
            (given.cut_correlation, given.pixel_aspect);
        let settings = (analysis, given.live != 0);
        Ok(settings)
    }
}

/// Frame interpolation.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowInterpolationSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// How many frames each step of the input becomes: 1 to 64.
    pub factor: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_interpolation_defaults(
    settings: *mut MvflowInterpolationSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe {
        sized::write(settings, size, || {
            Ok(MvflowInterpolationSettings::defaults())
        })
    }
}

impl MvflowInterpolationSettings {
    fn defaults() -> Self {
        Self {
            struct_size: 0,
            factor: InterpolationSettings::default().factor,
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<InterpolationSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let mut settings = InterpolationSettings::default();
        settings.factor = given.factor;
        Ok(settings)
    }
}

/// Denoising.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowDenoiseSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// The noise on the 8-bit scale, or -1 to estimate it.
    pub sigma: f32,
    /// Frames each way: 1 to 7.
    pub radius: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_denoise_defaults(
    settings: *mut MvflowDenoiseSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || Ok(MvflowDenoiseSettings::defaults())) }
}

impl MvflowDenoiseSettings {
    fn defaults() -> Self {
        Self {
            struct_size: 0,
            sigma: -1.0,
            radius: DenoiseSettings::default().radius,
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<DenoiseSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let mut settings = DenoiseSettings::default();
        (settings.sigma, settings.radius) = (
            Some(given.sigma).filter(|&sigma| sigma != -1.0),
            given.radius,
        );
        Ok(settings)
    }
}

/// Stabilising.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowStabiliseSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// The most magnification that may hide the edges: 1 to 2.
    pub max_zoom: f32,
    /// Whether to hold the view still for as long as the zoom allows.
    pub tripod: u32,
    /// Frames that are seen, and held, before one is given: 1 to 300.
    pub look_ahead: u32,
    /// Frames a second.
    pub frame_rate: f32,
    /// A pixel's width over its height.
    pub pixel_aspect: f32,
    /// An MvflowSiting.
    pub siting: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_stabilise_defaults(
    settings: *mut MvflowStabiliseSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || Ok(MvflowStabiliseSettings::defaults())) }
}

impl MvflowStabiliseSettings {
    fn defaults() -> Self {
        let StabiliseSettings {
            max_zoom,
            look_ahead,
            frame_rate,
            pixel_aspect,
            ..
        } = Default::default();
        Self {
            max_zoom,
            look_ahead,
            frame_rate,
            pixel_aspect,
            ..Self::zeroed()
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<StabiliseSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let mut settings = StabiliseSettings::default();
        (settings.max_zoom, settings.tripod) = (given.max_zoom, given.tripod != 0);
        (settings.look_ahead, settings.frame_rate) = (given.look_ahead, given.frame_rate);
        settings.pixel_aspect = given.pixel_aspect;
        settings.siting = choice(
            "the siting",
            given.siting,
            &[
                ChromaSiting::Left,
                ChromaSiting::Centre,
                ChromaSiting::TopLeft,
            ],
        )?;
        Ok(settings)
    }
}

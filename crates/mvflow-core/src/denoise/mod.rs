//! Motion-compensated denoising: its settings and results.

pub mod noise;
pub mod tuning;

use crate::frame::FrameBuf;
use crate::{Result, check_range};

/// Settings for removing noise from a video.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DenoiseSettings {
    /// The noise's standard deviation on the 8-bit scale, whatever the depth: 0 to 100. By default it
    /// is estimated, for each plane of each frame.
    pub sigma: Option<f32>,
    /// How many frames before and after each one it borrows from: 1 to 7. Default 5. The time grows
    /// in proportion.
    pub radius: u32,
}

impl Default for DenoiseSettings {
    fn default() -> Self {
        Self {
            sigma: None,
            radius: 5,
        }
    }
}

impl DenoiseSettings {
    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        check_range("sigma", self.sigma.unwrap_or(0.0), 0.0..=noise::MAX_SIGMA)?;
        check_range("radius", self.radius, 1..=tuning::MAX_RADIUS)
    }
}

/// One frame without its noise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DenoisedFrame {
    /// The frame's number, from 0.
    pub frame: u64,
    /// Whether it starts a new shot.
    pub cut: bool,
    /// The noise that was taken to be in each channel, on the 8-bit scale.
    pub sigmas: Vec<f32>,
    /// The result.
    pub picture: FrameBuf,
}

impl DenoisedFrame {
    /// For back ends.
    #[doc(hidden)]
    pub fn new(frame: u64, cut: bool, sigmas: Vec<f32>, picture: FrameBuf) -> Self {
        Self {
            frame,
            cut,
            sigmas,
            picture,
        }
    }
}

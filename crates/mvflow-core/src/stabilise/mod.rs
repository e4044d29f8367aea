//! Stabilising: its settings and results, and the host's choice of a smooth path.

mod path;
mod pose;
mod smooth;

pub use path::{Framing, Path};

use crate::analysis::AnalysisSettings;
use crate::frame::{ChromaSiting, FrameBuf};
use crate::{Result, check_range};

/// Settings for removing shake from a video.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StabiliseSettings {
    /// The most magnification that may hide the frame's edges: 1 to 2. Default 1.1. Shake that needs
    /// more is only lessened.
    pub max_zoom: f32,
    /// Whether to hold the view still, for as long as the zoom allows, instead of following the camera.
    pub tripod: bool,
    /// How many later frames are seen before one is given: 1 to 300. Default 60. They are all kept,
    /// on the GPU if there is one. With fewer, pans start more abruptly.
    pub look_ahead: u32,
    /// Frames a second, which say what is shake and what is meant: above 0. Default 30.
    pub frame_rate: f32,
    /// A pixel's width over its height: 1/16 to 16. Default 1.
    pub pixel_aspect: f32,
    /// Where subsampled chroma lies.
    pub siting: ChromaSiting,
}

impl Default for StabiliseSettings {
    fn default() -> Self {
        Self {
            max_zoom: 1.1,
            tripod: false,
            look_ahead: 60,
            frame_rate: 30.0,
            pixel_aspect: 1.0,
            siting: ChromaSiting::default(),
        }
    }
}

impl StabiliseSettings {
    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        check_range("max_zoom", self.max_zoom, 1.0..=2.0)?;
        check_range("look_ahead", self.look_ahead, 1..=300)?;
        check_range("frame_rate", self.frame_rate, 1e-6..=1e9)?;
        self.analysis().validate()
    }

    /// How the camera's motion is measured.
    #[doc(hidden)]
    pub fn analysis(&self) -> AnalysisSettings {
        AnalysisSettings {
            pixel_aspect: self.pixel_aspect,
            ..AnalysisSettings::default()
        }
    }
}

/// One frame, moved onto a smooth path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StabilisedFrame {
    /// The frame's number, from 0.
    pub frame: u64,
    /// Whether it starts a new shot, and so a new path.
    pub cut: bool,
    /// The magnification that hides the edges.
    pub zoom: f32,
    /// The rows of the matrix that takes a pixel (x, y, 1) of the result to its place in the input.
    pub matrix: [[f64; 3]; 2],
    /// The result.
    pub picture: FrameBuf,
}

impl StabilisedFrame {
    /// For back ends.
    #[doc(hidden)]
    pub fn new(frame: u64, cut: bool, framing: Framing, picture: FrameBuf) -> Self {
        Self {
            frame,
            cut,
            zoom: framing.zoom as f32,
            matrix: framing.matrix,
            picture,
        }
    }
}

//! Shots and the camera's motion.
//!
//! The per-pixel work is the pyramid's and the robust tracker's. What is here turns some hundreds of
//! tracks and two thumbnails into one answer, on the host, in the same way for every back end. It
//! uses integers, `libm`, and float operations that IEEE 754 rounds exactly, in a fixed order, so it
//! too gives the same bits everywhere.

mod area;
mod camera;
mod cut;
mod grid;
mod matching;
mod shots;
mod similarity;
mod thumbnail;

pub use camera::CameraMotion;
pub use grid::{Measurements, SampleGrid};
pub use shots::ShotDetector;

use crate::{Result, check_range};

/// Settings for finding cuts and the camera's motion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnalysisSettings {
    /// About how many points to follow, on an even grid: 16 to 100,000. Default 1,000.
    pub points: usize,
    /// A frame in which hardly any point can be followed starts a new shot if its correlation with
    /// the frame before, motion removed, is under this. From -1, which finds no cuts, to 1.
    /// Default 0.65.
    pub cut_correlation: f32,
    /// A pixel's width over its height, as it is shown: 1/16 to 16. Default 1. A turning camera
    /// is measured wrongly without it.
    pub pixel_aspect: f32,
}

impl Default for AnalysisSettings {
    fn default() -> Self {
        Self {
            points: 1000,
            cut_correlation: 0.65,
            pixel_aspect: 1.0,
        }
    }
}

impl AnalysisSettings {
    /// How many later frames a stream that looks ahead sees before it gives a frame's result. That
    /// is room for a dissolve of three seconds.
    pub const LOOK_AHEAD: u64 = 100;

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        check_range("points", self.points, 16..=100_000)?;
        check_range("cut_correlation", self.cut_correlation, -1.0..=1.0)?;
        camera::check_pixel_aspect(self.pixel_aspect)
    }
}

/// What happened between two frames.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// Whether the second frame starts a new shot.
    pub cut: bool,
    /// How the picture moved. Across a cut it is the default: no motion, and no inliers.
    pub camera: CameraMotion,
    /// How much the change looks like a cut, from 0 to 1. It is over 0.5 exactly if `cut` is set.
    pub cut_score: f32,
}

/// What happened between a video's frame and the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameAnalysis {
    /// The frame's number, counting from 0. Frame 0 has no cut and no motion.
    pub frame: u64,
    /// Whether it starts a new shot.
    pub cut: bool,
    /// How the picture moved. Across a cut it is the default: no motion, and no inliers.
    pub camera: CameraMotion,
    /// How much the change looks like a cut, from 0 to 1. It is over 0.5 exactly if `cut` is set.
    pub cut_score: f32,
    /// Whether the frame is a blend of two shots, which is no cut. Only a stream that looks ahead
    /// sets this.
    pub dissolve: bool,
}

impl FrameAnalysis {
    /// Numbers a result.
    #[doc(hidden)]
    pub fn new(frame: u64, analysis: Analysis) -> Self {
        Self {
            frame,
            cut: analysis.cut,
            camera: analysis.camera,
            cut_score: analysis.cut_score,
            dissolve: false,
        }
    }
}

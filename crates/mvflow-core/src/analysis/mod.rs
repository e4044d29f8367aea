//! Scene cuts and the camera's motion.
//!
//! The per-pixel work is the pyramid's and the robust tracker's. What is here turns some hundreds of
//! tracks into one answer, on the host, in the same way for every back end.

mod camera;
mod cut;

pub use camera::CameraMotion;

use crate::track::{Track, TrackSettings};
use crate::{Plane, Point, Result, Size, check_range};

/// The most pixels in the pyramid level on which two frames are compared as wholes. A larger one
/// shows detail, which blur and bending change within a shot too.
const THUMBNAIL_PIXELS: usize = 4096;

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
}

impl Default for AnalysisSettings {
    fn default() -> Self {
        Self {
            points: 1000,
            cut_correlation: 0.65,
        }
    }
}

impl AnalysisSettings {
    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        check_range("points", self.points, 16..=100_000)?;
        check_range("cut_correlation", self.cut_correlation, -1.0..=1.0)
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
}

impl FrameAnalysis {
    /// Numbers a result.
    #[doc(hidden)]
    pub fn new(frame: u64, Analysis { cut, camera }: Analysis) -> Self {
        Self { frame, cut, camera }
    }
}

/// What a back end is to measure on frames of one size, and what to make of it.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The size of the frames.
    pub size: Size,
    /// The points to track.
    pub points: Vec<Point>,
    /// How to track them.
    pub tracking: TrackSettings,
    /// The pyramid level to hand back, of both frames.
    pub thumbnail_level: u32,
    cut_correlation: f32,
}

impl Survey {
    /// Checks `size` and `settings`, and lays out the grid.
    pub fn new(size: Size, settings: &AnalysisSettings) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let spacing = (size.area() / settings.points).isqrt().max(1) as u32;
        let grid = size.cells(spacing);
        let middle =
            |cell: u32, cells: u32, length: u32| ((2 * cell + 1) * length / (2 * cells)) as f32;
        let point = |column, row| {
            Point::new(
                middle(column, grid.width, size.width),
                middle(row, grid.height, size.height),
            )
        };
        let points =
            (0..grid.height).flat_map(|row| (0..grid.width).map(move |column| point(column, row)));
        let too_large = |level: &u32| size.at_level(*level).area() > THUMBNAIL_PIXELS;
        Ok(Self {
            size,
            points: points.collect(),
            tracking: TrackSettings::robust(),
            thumbnail_level: (0..).take_while(too_large).count() as u32,
            cut_correlation: settings.cut_correlation,
        })
    }

    /// The answer, from the points' tracks and the two frames' thumbnails.
    pub fn conclude(&self, tracks: &[Track], thumbnails: [Plane<'_>; 2]) -> Result<Analysis> {
        if cut::is_cut(self, tracks, thumbnails) {
            return Ok(Analysis {
                cut: true,
                ..Analysis::default()
            });
        }
        Ok(Analysis {
            cut: false,
            camera: CameraMotion::fit(self.size, &self.points, tracks)?,
        })
    }
}

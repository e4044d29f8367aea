//! What a back end measures on a pair of frames, and the answer from that pair alone.

use super::area::{Area, Change};
use super::cut::{self, CUT_SCORE};
use super::thumbnail::Thumbnail;
use super::{Analysis, AnalysisSettings, CameraMotion};
use crate::track::{Track, TrackSettings};
use crate::{Plane, Point, Result, Size};

/// The most pixels in the pyramid level on which two frames are compared as wholes. A larger one
/// shows detail, which blur and bending change within a shot too.
const THUMBNAIL_PIXELS: usize = 4096;

/// The points lie at this many fractions of a pixel on each axis.
const FRACTIONS: u32 = 8;

/// What a back end is to measure on frames of one size.
#[derive(Clone, Debug)]
pub struct SampleGrid {
    /// The size of the frames.
    pub size: Size,
    /// The points to track.
    pub points: Vec<Point>,
    /// How to track them.
    pub tracking: TrackSettings,
    /// The pyramid level to hand back, of both frames.
    pub thumbnail_level: u32,
    pub(super) settings: AnalysisSettings,
}

/// What a back end measured between two frames.
#[derive(Clone, Debug)]
pub struct Measurements {
    pub(super) tracks: Vec<Track>,
    pub(super) thumbnails: [Thumbnail; 2],
}

impl Measurements {
    /// Takes the tracks of a [`SampleGrid`]'s points, and copies its level of both pyramids.
    pub fn new(tracks: Vec<Track>, thumbnails: [Plane<'_>; 2]) -> Self {
        Self {
            tracks,
            thumbnails: thumbnails.map(Thumbnail::new),
        }
    }
}

impl SampleGrid {
    /// Checks `size` and `settings`, and lays out the grid.
    pub fn new(size: Size, settings: &AnalysisSettings) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let spacing = (size.area() / settings.points).isqrt().max(1) as u32;
        let grid = size.cells(spacing);
        let middle =
            |cell: u32, cells: u32, length: u32| ((2 * cell + 1) * length / (2 * cells)) as f32;
        // Interpolating between pixels stretches small steps by a fifth at some fractions, and
        // shrinks them at others. With the fractions spread evenly, slow drift adds up truly.
        let fraction = |turn: u32| ((turn % FRACTIONS) as f32 + 0.5) / FRACTIONS as f32 - 0.5;
        let point = |column, row| {
            Point::new(
                middle(column, grid.width, size.width) + fraction(column + 3 * row),
                middle(row, grid.height, size.height) + fraction(3 * column + 5 * row),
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
            settings: *settings,
        })
    }

    /// The answer from one pair of frames, with no knowledge of those around them.
    pub fn analyze(&self, measured: &Measurements) -> Analysis {
        let [first, second] = &measured.thumbnails;
        let area = Area::of(Change::between([first, second]).as_ref(), first.size);
        let samples = cut::samples(self, measured);
        let cut_score = cut::score(self, measured, &samples, &area);
        let cut = cut_score > CUT_SCORE;
        Analysis {
            cut,
            camera: if cut {
                CameraMotion::default()
            } else {
                CameraMotion::of_grid(self, measured)
            },
            cut_score,
        }
    }
}

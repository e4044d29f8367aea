//! What the corner detector is asked to do, and what it finds.

use crate::limits::{MAX_POINTS, MAX_SIDE};
use crate::subpixel::{SubpixelRules, SubpixelSettings};
use crate::{Error, Point, Result, Size, check_range};

/// Settings for Shi-Tomasi corner detection, with the meanings of OpenCV's `goodFeaturesToTrack`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CornerSettings {
    /// The most corners returned, from 1 to [`MAX_POINTS`]. Default 1,000.
    pub max_corners: usize,
    /// A corner must score more than this share of the best score in the frame, or under the mask.
    /// From 0 to 1; default 0.01.
    pub quality: f32,
    /// A corner nearer than this to a stronger one is left out. In pixels, from 0 up; default 10.
    pub min_distance: f32,
    /// Spread the corners evenly: divide the frame into this many columns and rows, each from 1 to
    /// [`MAX_GRID`](Self::MAX_GRID), and give no part more than its share of `max_corners`, rounded
    /// up. Default none.
    pub grid: Option<Size>,
    /// The most corners in each part of the grid, in place of its share: 1 to [`MAX_POINTS`]. More
    /// than the share lets textured parts make up for flat or masked ones. Default none.
    pub cell_quota: Option<usize>,
    /// No corner is within this many pixels of the frame's edge, as if that were masked. In a video,
    /// points that move there are [`Masked`](crate::track::TrackStatus::Masked). Default 0.
    pub margin: u32,
    /// Move each corner to its sub-pixel place, as OpenCV's `cornerSubPix` does. One that would leave
    /// its window, or enter the mask or the margin, stays on its pixel. Default none.
    pub subpixel: Option<SubpixelSettings>,
}

impl Default for CornerSettings {
    fn default() -> Self {
        Self {
            max_corners: 1000,
            quality: 0.01,
            min_distance: 10.0,
            grid: None,
            cell_quota: None,
            margin: 0,
            subpixel: None,
        }
    }
}

impl CornerSettings {
    /// The most columns or rows of the grid.
    pub const MAX_GRID: u32 = 64;

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        check_range("max_corners", self.max_corners, 1..=MAX_POINTS)?;
        check_range("quality", self.quality, 0.0..=1.0)?;
        if !(0.0..f32::INFINITY).contains(&self.min_distance) {
            let accepted = "finite, and 0 or more";
            return Err(Error::invalid("min_distance", self.min_distance, accepted));
        }
        check_range("margin", self.margin, 0..=MAX_SIDE)?;
        self.subpixel
            .iter()
            .try_for_each(SubpixelSettings::validate)?;
        if let Some(quota) = self.cell_quota {
            check_range("cell_quota", quota, 1..=MAX_POINTS)?;
            if self.grid.is_none() {
                return Err(Error::invalid(
                    "grid",
                    "None",
                    "set, for cell_quota to have cells",
                ));
            }
        }
        self.grid.map_or(Ok(()), |grid| {
            check_range("the grid's columns", grid.width, 1..=Self::MAX_GRID)?;
            check_range("the grid's rows", grid.height, 1..=Self::MAX_GRID)
        })
    }
}

/// One corner.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// The pixel that it is on, or its [sub-pixel](CornerSettings::subpixel) place.
    pub position: Point,
    /// The smaller eigenvalue of the gradient products over 3x3 pixels, on the scale of OpenCV's
    /// `cornerMinEigenVal`. The corner of a white square on black scores 0.25.
    pub score: f32,
}

impl Corner {
    /// A corner from the kernels' score, which is twice the eigenvalue of the plain Sobel sums.
    #[doc(hidden)]
    pub fn from_integer_score(position: Point, score: u32) -> Self {
        // Sobel's gain of 4, the window's side and the range of a pixel.
        const GRADIENT_SCALE: f32 = 4.0 * 3.0 * 255.0;
        Self {
            position,
            score: score as f32 / (2.0 * GRADIENT_SCALE * GRADIENT_SCALE),
        }
    }
}

/// Valid settings for one frame size, as the integers that shaders and twins both work from.
#[derive(Clone, Copy, Debug)]
pub struct CornerRules {
    /// The frame's size.
    pub frame: Size,
    /// The most corners. In a video, live points count towards it.
    pub max_corners: u32,
    /// The quality, with [`QUALITY_BITS`](Self::QUALITY_BITS) fractional bits.
    pub quality: u32,
    /// Two corners are too near if their squared distance is less than this. At least 1.
    pub spacing_squared: u32,
    /// Columns and rows of regions. Without a grid, the frame is one region.
    pub regions: Size,
    /// The most corners in one region. In a video, live points count towards it.
    pub quota: u32,
    /// In a video, no corner is taken within this many pixels of a live point's pixel. One more
    /// than the minimum distance, since a point is not at the centre of its pixel.
    pub clearance: u32,
    /// Pixels along each edge that hold no corner.
    pub margin: u32,
    /// How corners are refined, if they are.
    pub subpixel: Option<SubpixelRules>,
}

impl CornerRules {
    /// Fractional bits of the quality: as many as a score has bits.
    pub const QUALITY_BITS: u32 = 24;

    /// Validates `settings` and `frame`.
    pub fn new(frame: Size, settings: &CornerSettings) -> Result<Self> {
        frame.validate_frame()?;
        settings.validate()?;
        // Past the diagonal of the largest frame, all distances act alike.
        let distance = f64::from(settings.min_distance).min(1.5 * f64::from(MAX_SIDE));
        let regions = settings.grid.unwrap_or(Size::new(1, 1));
        Ok(Self {
            frame,
            max_corners: settings.max_corners as u32,
            quality: (settings.quality * (1 << Self::QUALITY_BITS) as f32).round() as u32,
            spacing_squared: ((distance * distance).ceil() as u32).max(1),
            regions,
            quota: (settings.cell_quota).unwrap_or(settings.max_corners.div_ceil(regions.area()))
                as u32,
            margin: settings.margin,
            subpixel: settings
                .subpixel
                .as_ref()
                .map(SubpixelRules::new)
                .transpose()?,
            clearance: distance.ceil() as u32 + 1,
        })
    }

    /// Columns and rows of the aligned 2x2 squares that can hold a candidate, one each. The frame's
    /// outermost pixels are never corners, so an odd last column or row needs none.
    pub const fn squares(&self) -> Size {
        Size::new(self.frame.width / 2, self.frame.height / 2)
    }

    /// The furthest, along one axis, that two corners can be apart and still be too near.
    pub const fn reach(&self) -> u32 {
        (self.spacing_squared - 1).isqrt()
    }

    /// The side of the cells in which chosen corners are looked up. A cell is too small for two, and
    /// those within reach of a pixel lie in at most four columns and four rows.
    pub fn cell_side(&self) -> u32 {
        (((self.spacing_squared - 1) / 2).isqrt() + 1).max(2)
    }

    /// The side of the patches in which ground near live points is marked. It grows with the
    /// clearance, so that a point marks at most 17 columns and rows whatever the distance.
    pub const fn patch_side(&self) -> u32 {
        self.clearance.div_ceil(8)
    }

    /// The most corners that one frame can give.
    pub fn capacity(&self) -> u32 {
        let cells = self.frame.cells(self.cell_side());
        self.max_corners.min(cells.area() as u32)
    }
}

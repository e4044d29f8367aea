//! The camera's motion, as a similarity that most of the picture follows.

use num_complex::{Complex32, Complex64};

use super::similarity::{Pair, Similarity};
use super::thumbnail::Thumbnail;
use super::{Measurements, SampleGrid};
use crate::track::{Track, TrackStatus};
use crate::{Point, Result, Size, check_length, check_range};

/// How far a point may be from the fit and still follow it, as a share of the frame's diagonal:
/// 4.4 px at 1080p. More takes in parallax and slow objects; less makes the fit jump between planes.
const TOLERANCE: f32 = 0.002;

/// The least tolerance in pixels, for small frames: the tracker's own noise stays under it.
const LEAST_TOLERANCE: f32 = 1.0;

/// The fewest points of a grid that a motion may rest on, as a number and as one in so many. Any two
/// fit exactly, and a few more agree by chance. More gives up on blurred frames.
const LEAST_SUPPORT: u32 = 6;
const SUPPORT_ONE_IN: u32 = 50;

/// Faint noise is tracked to near where it was, and so gives up to this share of inliers. With
/// fewer, the thumbnails must show that there is a picture.
const CHANCE_INLIERS: f32 = 0.35;

/// How far the supporting points must lie from their centre, as a root mean square and a share of
/// the frame's diagonal. The whole frame has 0.29. A smaller patch is a caption or an object.
const LEAST_SPREAD: f64 = 0.06;

/// Points up to this many pixels outside a patch see it too, which is taken off their spread.
const WINDOW_REACH: f64 = 4.0;

/// How the picture moved from one frame to the next: turned and scaled about the frame's centre,
/// then shifted. The default is no motion, with no inliers and no support.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraMotion {
    /// Pixels that the picture at the frame's centre moved to the right.
    pub dx: f32,
    /// Pixels that it moved down.
    pub dy: f32,
    /// Degrees that the picture turned clockwise, as it is shown.
    pub angle: f32,
    /// How many times larger it became.
    pub scale: f32,
    /// The share of the points with texture that follow this motion, from 0 to 1.
    pub inliers: f32,
    /// The number of points that follow it. Zero means that no motion could be measured, not that
    /// the camera stood still.
    pub support: u32,
    /// The pixel's width over its height, with which `angle` was measured.
    pub pixel_aspect: f32,
}

impl Default for CameraMotion {
    fn default() -> Self {
        Self {
            dx: 0.0,
            dy: 0.0,
            angle: 0.0,
            scale: 1.0,
            inliers: 0.0,
            support: 0,
            pixel_aspect: 1.0,
        }
    }
}

impl CameraMotion {
    /// Fits the motion that most `tracks` of `points` follow, in frames of `size`, ignoring the rest.
    /// With under two tracked points it is the default. Two always fit, so judge it by `support`.
    pub fn fit(size: Size, points: &[Point], tracks: &[Track]) -> Result<Self> {
        Self::fit_with_pixel_aspect(size, 1.0, points, tracks)
    }

    /// [`fit`](Self::fit), for pixels that are `pixel_aspect` times as wide as high: 1/16 to 16.
    pub fn fit_with_pixel_aspect(
        size: Size,
        pixel_aspect: f32,
        points: &[Point],
        tracks: &[Track],
    ) -> Result<Self> {
        size.validate_frame()?;
        check_pixel_aspect(pixel_aspect)?;
        check_length("the list of tracks", tracks.len(), points.len())?;
        let fitted = Screen::new(size, pixel_aspect).fit(points, tracks);
        Ok(fitted.map(|(motion, _)| motion).unwrap_or_default())
    }

    /// Where this motion takes `point`, in frames of `size`.
    pub fn apply(&self, size: Size, point: Point) -> Point {
        let (sin, cos) = libm::sincos(f64::from(self.angle).to_radians());
        let turn = Complex64::new(cos, sin) * f64::from(self.scale);
        let (Screen { centre, .. }, aspect) = (
            Screen::new(size, self.pixel_aspect),
            f64::from(self.pixel_aspect),
        );
        let [x, y, left, top] = [point.x, point.y, centre.x, centre.y].map(f64::from);
        let moved = turn * Complex64::new((x - left) * aspect, y - top);
        Point::new(
            (moved.re / aspect + left) as f32 + self.dx,
            (moved.im + top) as f32 + self.dy,
        )
    }

    /// The same map as the rows of a matrix that multiplies (x, y, 1), as OpenCV's `warpAffine` takes it.
    pub fn matrix(&self, size: Size) -> [[f64; 3]; 2] {
        let (sin, cos) = libm::sincos(f64::from(self.angle).to_radians());
        let Point { x, y } = Screen::new(size, self.pixel_aspect).centre;
        let [x, y, dx, dy, scale, aspect] =
            [x, y, self.dx, self.dy, self.scale, self.pixel_aspect].map(f64::from);
        let row = |a: f64, b: f64, centre_goes_to: f64| [a, b, centre_goes_to - a * x - b * y];
        [
            row(scale * cos, -scale * sin / aspect, x + dx),
            row(scale * sin * aspect, scale * cos, y + dy),
        ]
    }

    /// The fit to a grid's tracks, or the default if they give too little to go on.
    pub(super) fn of_grid(grid: &SampleGrid, measured: &Measurements) -> Self {
        let screen = Screen::new(grid.size, grid.settings.pixel_aspect);
        let least_support = LEAST_SUPPORT.max(grid.points.len() as u32 / SUPPORT_ONE_IN);
        let is_sound = |(motion, spread): &(Self, f64)| {
            motion.support >= least_support
                && *spread >= LEAST_SPREAD
                && (motion.inliers >= CHANCE_INLIERS
                    || measured.thumbnails.iter().all(Thumbnail::shows_picture))
        };
        let fitted = screen.fit(&grid.points, &measured.tracks).filter(is_sound);
        fitted.map(|(motion, _)| motion).unwrap_or_default()
    }
}

pub(super) fn check_pixel_aspect(pixel_aspect: f32) -> Result<()> {
    check_range("pixel_aspect", pixel_aspect, 0.0625..=16.0)
}

/// The frame as it is shown, where a turning camera turns the picture rigidly. Positions are x + iy
/// from the centre, in units of a pixel's height.
struct Screen {
    centre: Point,
    pixel_aspect: f32,
}

impl Screen {
    fn new(size: Size, pixel_aspect: f32) -> Self {
        let middle = |length: u32| (length as f32 - 1.0) / 2.0;
        Self {
            centre: Point::new(middle(size.width), middle(size.height)),
            pixel_aspect,
        }
    }

    fn offset(&self, from: Point, to: Point) -> Complex32 {
        Complex32::new((to.x - from.x) * self.pixel_aspect, to.y - from.y)
    }

    /// The motion, and the spread of its support in the terms of [`LEAST_SPREAD`].
    fn fit(&self, points: &[Point], tracks: &[Track]) -> Option<(CameraMotion, f64)> {
        let (mut pairs, mut lost) = (Vec::with_capacity(tracks.len()), 0);
        for (&point, track) in points.iter().zip(tracks) {
            let pair = Pair {
                from: self.offset(self.centre, point),
                step: self.offset(point, track.position),
            };
            if track.is_tracked() && pair.is_usable() {
                pairs.push(pair);
            }
            lost += usize::from(track.status == TrackStatus::Inconsistent);
        }

        let diagonal = 2.0
            * self
                .offset(Point::new(0.0, 0.0), self.centre)
                .norm_sqr()
                .sqrt();
        let (fit, support) = Similarity::fit(&pairs, (TOLERANCE * diagonal).max(LEAST_TOLERANCE))?;
        let turn = fit.turn();
        let motion = CameraMotion {
            dx: fit.shift.re / self.pixel_aspect,
            dy: fit.shift.im,
            angle: libm::atan2(turn.im, turn.re).to_degrees() as f32,
            scale: turn.norm_sqr().sqrt() as f32,
            inliers: support.count as f32 / (pairs.len() + lost) as f32,
            support: support.count,
            pixel_aspect: self.pixel_aspect,
        };
        Some((
            motion,
            (support.spread - WINDOW_REACH) / f64::from(diagonal),
        ))
    }
}

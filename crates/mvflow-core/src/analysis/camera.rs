//! The camera's motion, as a similarity that most of the picture follows.
//!
//! The fit uses only `f64` operations that IEEE 754 rounds exactly, in a fixed order, and `libm`, so
//! it too gives the same bits everywhere.

use num_complex::Complex64;

use crate::track::{Track, TrackStatus};
use crate::{Point, Result, Size, check_length};

/// Pairs of points tried as starting fits. With a fifth of the points on the background, the chance
/// that none is a clean pair is 3e-5; each costs a pass over the points.
const HYPOTHESES: u64 = 256;

/// Points that a starting fit is judged on. More only slow down the choice.
const JUDGES: usize = 200;

/// Rounds of reweighting. The fit moves by under 0.001 px after these.
const REFINEMENTS: usize = 8;

/// How far a point may be from the fit and still follow it, as a share of the frame's diagonal:
/// 4.4 px at 1080p. More takes in parallax and slow objects; less makes the fit jump between planes.
const TOLERANCE: f64 = 0.002;

/// The least tolerance in pixels, for small frames: the tracker's own noise stays under it.
const LEAST_TOLERANCE: f64 = 1.0;

/// How the picture moved from one frame to the next: turned and scaled about the frame's centre,
/// then shifted. The default is no motion, with no inliers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraMotion {
    /// Pixels that the picture at the frame's centre moved to the right.
    pub dx: f32,
    /// Pixels that it moved down.
    pub dy: f32,
    /// Degrees that the picture turned clockwise.
    pub angle: f32,
    /// How many times larger it became.
    pub scale: f32,
    /// The share of the points with texture that follow this motion, from 0 to 1.
    pub inliers: f32,
}

impl Default for CameraMotion {
    fn default() -> Self {
        Self {
            dx: 0.0,
            dy: 0.0,
            angle: 0.0,
            scale: 1.0,
            inliers: 0.0,
        }
    }
}

impl CameraMotion {
    /// Fits the motion that most `tracks` of `points` follow, in frames of `size`, ignoring the rest.
    /// With under two tracked points it is the default.
    pub fn fit(size: Size, points: &[Point], tracks: &[Track]) -> Result<Self> {
        size.validate_frame()?;
        check_length("the list of tracks", tracks.len(), points.len())?;
        let centred = |point: Point| Complex64::new(point.x.into(), point.y.into()) - centre(size);
        let tracked = points
            .iter()
            .zip(tracks)
            .filter(|(_, track)| track.status == TrackStatus::Tracked);
        let pairs = tracked.map(|(&from, track)| Pair {
            from: centred(from),
            to: centred(track.position),
        });
        let pairs: Vec<_> = pairs
            .filter(|pair| pair.from.is_finite() && pair.to.is_finite())
            .collect();

        let diagonal_squared = 4.0 * centre(size).norm_sqr();
        let limit =
            (TOLERANCE * TOLERANCE * diagonal_squared).max(LEAST_TOLERANCE * LEAST_TOLERANCE);
        let Some(mut fit) = best_hypothesis(&pairs, limit) else {
            return Ok(Self::default());
        };
        for _ in 0..REFINEMENTS {
            fit = Similarity::least_squares(&pairs, |pair| fit.weight(pair, limit)).unwrap_or(fit);
        }
        let following = pairs.iter().filter(|pair| fit.miss(pair) < limit).count();
        let lost = tracks
            .iter()
            .filter(|track| track.status == TrackStatus::Inconsistent)
            .count();
        Ok(Self {
            dx: fit.shift.re as f32,
            dy: fit.shift.im as f32,
            angle: libm::atan2(fit.turn.im, fit.turn.re).to_degrees() as f32,
            scale: fit.turn.norm_sqr().sqrt() as f32,
            inliers: following as f32 / (pairs.len() + lost) as f32,
        })
    }

    /// Where this motion takes `point`, in frames of `size`.
    pub fn apply(&self, size: Size, point: Point) -> Point {
        let (sin, cos) = libm::sincos(f64::from(self.angle).to_radians());
        let turn = Complex64::new(cos, sin) * f64::from(self.scale);
        let moved =
            turn * (Complex64::new(point.x.into(), point.y.into()) - centre(size)) + centre(size);
        Point::new(moved.re as f32 + self.dx, moved.im as f32 + self.dy)
    }
}

fn centre(size: Size) -> Complex64 {
    Complex64::new(f64::from(size.width) - 1.0, f64::from(size.height) - 1.0) / 2.0
}

/// One point in both frames, as x + iy from the frame's centre.
#[derive(Clone, Copy)]
struct Pair {
    from: Complex64,
    to: Complex64,
}

/// Takes p to `turn * p + shift`.
#[derive(Clone, Copy)]
struct Similarity {
    turn: Complex64,
    shift: Complex64,
}

impl Similarity {
    /// `None` unless two points with weight lie apart.
    fn least_squares(pairs: &[Pair], weight: impl Fn(&Pair) -> f64) -> Option<Self> {
        let (mut total, mut spread) = (0.0, 0.0);
        let [mut from, mut to, mut product] = [Complex64::ZERO; 3];
        for pair in pairs {
            let weight = weight(pair);
            total += weight;
            from += pair.from * weight;
            to += pair.to * weight;
            spread += pair.from.norm_sqr() * weight;
            product += pair.to * pair.from.conj() * weight;
        }
        let spread = spread - from.norm_sqr() / total;
        let turn = (product - to * from.conj() / total) / spread;
        (spread > 0.25 * total).then(|| Self {
            turn,
            shift: (to - turn * from) / total,
        })
    }

    /// The squared distance in pixels between where a point went and where this takes it.
    fn miss(&self, pair: &Pair) -> f64 {
        (self.turn * pair.from + self.shift - pair.to).norm_sqr()
    }

    /// Tukey's biweight, which falls smoothly to zero at a squared distance of `limit`.
    fn weight(&self, pair: &Pair, limit: f64) -> f64 {
        let closeness = (1.0 - self.miss(pair) / limit).max(0.0);
        closeness * closeness
    }
}

/// The similarity through two points that the most others lie near.
fn best_hypothesis(pairs: &[Pair], limit: f64) -> Option<Similarity> {
    if pairs.len() < 2 {
        return None;
    }
    // Multiples of irrational numbers spread evenly over the list, whatever its order.
    let pick = |number: u64, step: u64| {
        pairs[(((number.wrapping_mul(step) >> 32) * pairs.len() as u64) >> 32) as usize]
    };
    let (golden, silver) = (0x9e37_79b9_7f4a_7c15, 0x6a09_e667_f3bc_c909);
    let judges: Vec<_> = if pairs.len() <= JUDGES {
        pairs.to_vec()
    } else {
        (0..JUDGES as u64)
            .map(|number| pick(number, golden))
            .collect()
    };
    let through =
        |number| Similarity::least_squares(&[pick(number, golden), pick(number, silver)], |_| 1.0);
    let scored = (0..HYPOTHESES).filter_map(through).map(|fit| {
        (
            judges
                .iter()
                .map(|pair| fit.weight(pair, limit))
                .sum::<f64>(),
            fit,
        )
    });
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, fit)| fit)
}

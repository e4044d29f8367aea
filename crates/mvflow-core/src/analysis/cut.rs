//! Telling a cut from fast motion.
//!
//! Two signs must agree. Points get lost in a cut, but also in motion blur; the coarse picture
//! changes in a cut, but also when something large passes by. Neither sign minds a flash or a fade.

use super::Survey;
use crate::track::Track;
use crate::{Plane, Point};

/// The share of all points that, if it can be followed, rules out a cut. Subtitles or a logo that
/// outlast a cut cover less; raising it calls more sudden occlusions cuts.
const CONTINUING_SHARE: f64 = 0.2;

/// A variance in squared grey levels that counts as noise, so that two blank frames correlate and
/// a blank one and a picture do not.
const NOISE_VARIANCE: f64 = 16.0;

pub(super) fn is_cut(survey: &Survey, tracks: &[Track], [first, second]: [Plane<'_>; 2]) -> bool {
    let followed = tracks.iter().filter(|track| track.is_tracked()).count();
    if followed as f64 >= CONTINUING_SHARE * tracks.len() as f64 {
        return false;
    }
    let grey = |thumbnail: Plane<'_>, at: Point| {
        let nearest = |at: f32, length: u32| {
            ((at / (1 << survey.thumbnail_level) as f32 + 0.5) as u32).min(length - 1)
        };
        let size = thumbnail.size();
        f64::from(thumbnail.row(nearest(at.y, size.height))[nearest(at.x, size.width) as usize])
    };
    // A lost point still has the block search's estimate, which is good enough at this scale.
    let pairs = survey.points.iter().zip(tracks);
    let greys: Vec<_> = pairs
        .map(|(&point, track)| [grey(first, point), grey(second, track.position)])
        .collect();
    correlation(&greys) < f64::from(survey.cut_correlation)
}

fn correlation(pairs: &[[f64; 2]]) -> f64 {
    let mean =
        |of: &dyn Fn(&[f64; 2]) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
    let centre = [0, 1].map(|side| mean(&|pair| pair[side]));
    let covariance = |i: usize, j: usize| {
        NOISE_VARIANCE + mean(&|pair| (pair[i] - centre[i]) * (pair[j] - centre[j]))
    };
    covariance(0, 1) / (covariance(0, 0) * covariance(1, 1)).sqrt()
}

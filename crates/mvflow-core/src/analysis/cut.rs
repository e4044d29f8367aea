//! Telling a cut from fast motion, on one pair of frames.
//!
//! Two signs must agree. Points get lost in a cut, but also in motion blur; the coarse picture
//! changes in a cut, but also when something large passes by. Neither minds a change of exposure.

use super::area::{Area, STILL_GREYS};
use super::thumbnail::Moments;
use super::{Measurements, SampleGrid};
use crate::Point;

/// A score over this is a cut. Each sign is scaled so that its own threshold falls here.
pub(super) const CUT_SCORE: f32 = 0.5;

/// The share of the points that, if it can be followed, rules out a cut. Raising it calls more
/// sudden occlusions cuts.
const CONTINUING_SHARE: f64 = 0.2;

/// Points that stay exactly as they were are left out, as an overlay, while they are fewer than one
/// in this many. More of them are the background of a still camera.
const OVERLAY_ONE_IN: usize = 3;

/// A point that moved less than this many pixels on both axes stood still.
const STILL_PIXELS: f32 = 0.5;

/// One point of the grid, as the thumbnails show it.
pub(super) struct Sample {
    /// Its pixel in each thumbnail.
    at: [[usize; 2]; 2],
    /// The greys where it began and where it ended.
    greys: [u8; 2],
    is_followed: bool,
    /// Whether it was followed, and neither moved nor changed.
    is_still: bool,
}

pub(super) fn samples(grid: &SampleGrid, measured: &Measurements) -> Vec<Sample> {
    let [first, second] = &measured.thumbnails;
    let (size, scale) = (first.size, 1.0 / (1 << grid.thumbnail_level) as f32);
    let nearest = |at: f32, length: u32| ((at * scale + 0.5) as u32).min(length - 1) as usize;
    let pixel = |at: Point| [nearest(at.x, size.width), nearest(at.y, size.height)];
    let index = |[x, y]: [usize; 2]| y * size.width as usize + x;
    let pairs = grid.points.iter().zip(&measured.tracks);
    let samples = pairs.map(|(&point, track)| {
        // A lost point still has the block search's estimate, which is good enough at this scale.
        let (at, end) = ([pixel(point), pixel(track.position)], track.position);
        let greys = [first.pixels[index(at[0])], second.pixels[index(at[1])]];
        let stayed =
            ((end.x - point.x).abs() < STILL_PIXELS) & ((end.y - point.y).abs() < STILL_PIXELS);
        Sample {
            at,
            greys,
            is_followed: track.is_tracked(),
            is_still: track.is_tracked() & stayed & (greys[0].abs_diff(greys[1]) <= STILL_GREYS),
        }
    });
    samples.collect()
}

/// How much the change within `area` looks like a cut: from 0 to 1.
pub(super) fn score(
    grid: &SampleGrid,
    measured: &Measurements,
    samples: &[Sample],
    area: &Area,
) -> f32 {
    let thumbnails = &measured.thumbnails;
    let area = area.interior();
    let inside = || samples.iter().filter(|sample| area.contains(sample.at[0]));
    let still = inside().filter(|sample| sample.is_still).count();
    let has_overlay = still * OVERLAY_ONE_IN < inside().count();
    let (mut moments, mut count, mut followed) = (Moments::default(), 0_u32, 0_u32);
    for sample in inside().filter(|sample| !(has_overlay && sample.is_still)) {
        moments.add(sample.greys);
        count += 1;
        followed += u32::from(sample.is_followed);
    }
    let followed = f64::from(followed) / f64::from(count.max(1));
    let score =
        sign(1.0 - followed, 1.0 - CONTINUING_SHARE).min(unlikeness(grid, moments.correlation()));
    if score > CUT_SCORE && thumbnails.iter().all(|frame| frame.is_noise(&area)) {
        return 0.0;
    }
    score
}

/// How the contrast changed of what was followed within `area`. A fade changes it; turning the
/// camera to a blank wall does not.
pub(super) fn gain(samples: &[Sample], area: &Area) -> f64 {
    let mut moments = Moments::default();
    for sample in samples {
        if sample.at.iter().all(|&at| area.contains(at)) && sample.is_followed {
            moments.add(sample.greys);
        }
    }
    moments.gain()
}

/// The score of a correlation alone.
pub(super) fn unlikeness(grid: &SampleGrid, correlation: f64) -> f32 {
    let threshold = 1.0 - f64::from(grid.settings.cut_correlation);
    // Unrelated pictures have a correlation near 0, so that is where the score reaches 1.
    let end = if threshold < 1.0 { 1.0 } else { 2.0 };
    sign((1.0 - correlation) / end, threshold / end)
}

/// Takes 0, `threshold` and 1 to 0, [`CUT_SCORE`] and 1, along straight lines.
fn sign(value: f64, threshold: f64) -> f32 {
    let (value, middle) = (value.clamp(0.0, 1.0), f64::from(CUT_SCORE));
    let score = if value > threshold {
        middle + (1.0 - middle) * (value - threshold) / (1.0 - threshold)
    } else {
        middle * value / threshold.max(f64::MIN_POSITIVE)
    };
    score as f32
}

//! Shi-Tomasi corners: score every pixel, sort the local maxima, and take them strongest first.

mod occupy;
mod score;
mod select;
mod subpixel;

use mvflow_core::corners::{Corner, CornerRules};
use mvflow_core::{Plane, Point};
use rayon::prelude::*;

pub use subpixel::refine;

pub(crate) use occupy::Occupancy;

/// A pixel that no neighbour outscores.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    score: u32,
    x: u32,
    y: u32,
}

/// The corners of `frame`, strongest first. A mask has the frame's size, and hides where it is 0.
pub fn detect(frame: Plane, mask: Option<Plane>, rules: &CornerRules) -> Vec<Corner> {
    detect_beside(frame, mask, rules, Occupancy::new(rules, []))
}

/// The corners that fit beside the points of `occupancy`.
pub(crate) fn detect_beside(
    frame: Plane,
    mask: Option<Plane>,
    rules: &CornerRules,
    occupancy: Occupancy,
) -> Vec<Corner> {
    if occupancy.points >= rules.max_corners {
        return Vec::new();
    }
    let (mut candidates, best) = score::score(frame, mask, rules.margin);
    let threshold = (u64::from(best) * u64::from(rules.quality)) >> CornerRules::QUALITY_BITS;
    candidates.retain(|at| u64::from(at.score) > threshold && !occupancy.covers(at.x, at.y));
    // As in OpenCV, of equal scores the later in reading order goes first.
    candidates.par_sort_unstable_by_key(|at| {
        !(u64::from(at.score) << 32 | u64::from((at.y / 2) << 16 | (at.x / 2)))
    });
    let mut corners: Vec<_> = select::select(&candidates, rules, occupancy)
        .map(|at| Corner::from_integer_score(Point::new(at.x as f32, at.y as f32), at.score))
        .collect();
    if let Some(window) = &rules.subpixel {
        corners.par_iter_mut().for_each(|corner| {
            let place = subpixel::place_of(frame, mask, rules.margin, window, corner.position);
            corner.position = place.unwrap_or(corner.position);
        });
    }
    corners
}

/// The region that holds a pixel, counting row by row.
fn region_of(rules: &CornerRules, x: u32, y: u32) -> usize {
    let column = x * rules.regions.width / rules.frame.width;
    let row = y * rules.regions.height / rules.frame.height;
    (row * rules.regions.width + column) as usize
}

/// The cells of `side` pixels that lie within `reach` of `at`, on an axis of `length` pixels.
fn cells_near(at: u32, reach: u32, side: u32, length: u32) -> std::ops::Range<u32> {
    at.saturating_sub(reach) / side..(at + reach).min(length - 1) / side + 1
}

//! The ground that a video's live points keep from new corners.

use mvflow_core::Point;
use mvflow_core::corners::CornerRules;

use super::{cells_near, region_of};

/// Where live points are, and how many.
pub(crate) struct Occupancy {
    /// Live points in all.
    pub(super) points: u32,
    /// Live points in each region.
    pub(super) region_counts: Vec<u32>,
    /// For each patch, whether any of its pixels is within the clearance of a live point.
    covered: Vec<bool>,
    patch_side: u32,
    patch_columns: u32,
}

impl Occupancy {
    /// Marks the ground around `points`, which are inside the frame.
    pub(crate) fn new(rules: &CornerRules, points: impl IntoIterator<Item = Point>) -> Self {
        let patches = rules.frame.cells(rules.patch_side());
        let mut occupancy = Self {
            points: 0,
            region_counts: vec![0; rules.regions.area()],
            covered: vec![false; patches.area()],
            patch_side: rules.patch_side(),
            patch_columns: patches.width,
        };
        for point in points {
            let x = nearest_pixel(point.x, rules.frame.width);
            let y = nearest_pixel(point.y, rules.frame.height);
            occupancy.occupy(rules, x, y);
        }
        occupancy
    }

    /// Whether a pixel is too near a live point to be a corner.
    pub(super) fn covers(&self, x: u32, y: u32) -> bool {
        let side = self.patch_side;
        self.points > 0 && self.covered[(y / side * self.patch_columns + x / side) as usize]
    }

    fn occupy(&mut self, rules: &CornerRules, x: u32, y: u32) {
        self.points += 1;
        self.region_counts[region_of(rules, x, y)] += 1;
        let (side, clearance) = (self.patch_side, rules.clearance);
        let gap = |at: u32, patch: u32| at.abs_diff(at.clamp(patch * side, (patch + 1) * side - 1));
        for row in cells_near(y, clearance, side, rules.frame.height) {
            for column in cells_near(x, clearance, side, rules.frame.width) {
                let is_near = gap(x, column).pow(2) + gap(y, row).pow(2) <= clearance.pow(2);
                self.covered[(row * self.patch_columns + column) as usize] |= is_near;
            }
        }
    }
}

/// Doubling and truncating are exact on every device, which adding a half is not.
fn nearest_pixel(position: f32, length: u32) -> u32 {
    ((position * 2.0) as u32).div_ceil(2).min(length - 1)
}

//! One weighted least-squares step on an affine model, in 32 bits.
//!
//! Places are in cells, at most 21. Misses are in 1/64 px, and under 2^11 wherever the weight is
//! not zero. The weights sum to under 2^12, which keeps every sum under 2^30.

use mvflow_core::motion::tuning::{MAX_GRADIENT_CHANGE, VARIANCE_FLOOR};

use super::affine::{Affine, Gradient};
use super::xy::Xy;

/// Weighted sums over the samples.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    weight: i32,
    place: Xy,
    xx: i32,
    xy: i32,
    yy: i32,
    miss: Xy,
    x_miss: Xy,
    y_miss: Xy,
}

impl Moments {
    /// Wraps only so that builds with overflow checks still vectorise.
    #[inline(always)]
    pub fn add(&mut self, weight: i32, place: Xy, miss: Xy) {
        let weighted = place * weight;
        self.weight = self.weight.wrapping_add(weight);
        self.place = self.place + weighted;
        self.xx = self.xx.wrapping_add(weighted.x.wrapping_mul(place.x));
        self.xy = self.xy.wrapping_add(weighted.x.wrapping_mul(place.y));
        self.yy = self.yy.wrapping_add(weighted.y.wrapping_mul(place.y));
        self.miss = self.miss + miss * weight;
        self.x_miss = self.x_miss + miss * weighted.x;
        self.y_miss = self.y_miss + miss * weighted.y;
    }

    /// The model that these are the misses of, moved to fit them. A gradient times `quarter_cell` is
    /// in 1/64 px for each cell.
    #[inline(always)]
    pub fn corrected(&self, model: Affine, quarter_cell: i32) -> Affine {
        let mean = |sum: i32| divide(sum, self.weight);
        // In 1/256 of a cell, and in 1/64 px.
        let mean_place = self.place.map(|sum| mean(256 * sum));
        let mean_miss = self.miss.map(mean);

        // In 1/256 of a squared cell, and under 2^17.
        let least = VARIANCE_FLOOR as i32;
        let covariance = |sum: i32, a: i32, b: i32| mean(256 * sum) - ((a * b) >> 8);
        let xx = covariance(self.xx, mean_place.x, mean_place.x).max(0) + least;
        let xy = covariance(self.xy, mean_place.x, mean_place.y);
        let yy = covariance(self.yy, mean_place.y, mean_place.y).max(0) + least;

        // Eliminating x leaves this much of y's variance. The ratio is in 1/256.
        let ratio = divide(256 * xy, xx);
        let remaining = (yy - ((ratio * xy) >> 8)).max(least);

        // The changes of one component of the vector across and down, from its three sums.
        let solve = |mean_miss: i32, x_miss: i32, y_miss: i32| {
            // Covariances with the place, in cells times 1/256 px.
            let with_x = mean(4 * (x_miss - mean_miss * self.place.x));
            let with_y = mean(4 * (y_miss - mean_miss * self.place.y));
            let slope = |sum: i32, variance: i32| {
                let most = MAX_GRADIENT_CHANGE as i32;
                divide(sum, variance * quarter_cell).clamp(-most, most)
            };
            let down = slope(64 * with_y - ((ratio * with_x) >> 2), remaining);
            (slope(64 * with_x - xy * down * quarter_cell, xx), down)
        };
        let (across_x, down_x) = solve(mean_miss.x, self.x_miss.x, self.y_miss.x);
        let (across_y, down_y) = solve(mean_miss.y, self.x_miss.y, self.y_miss.y);
        let change = Gradient {
            across: Xy::new(across_x, across_y),
            down: Xy::new(down_x, down_y),
        };

        // The mean miss belongs to the mean place; the slope carries it back to the cell.
        let to_mean_place = (change.over(mean_place) * quarter_cell).round_off(8);
        Affine {
            vector: model.vector + mean_miss - to_mean_place,
            gradient: Gradient::saturating(
                model.gradient.across + change.across,
                model.gradient.down + change.down,
            ),
        }
    }
}

/// Rounds halves away from zero. The divisor is positive.
#[inline(always)]
fn divide(dividend: i32, divisor: i32) -> i32 {
    let size = (dividend.unsigned_abs() + divisor as u32 / 2) / divisor as u32;
    dividend.signum() * size as i32
}

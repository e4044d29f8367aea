//! The least-squares step for a batch of cells. The plain twin gives the units and the bounds.

use mvflow_core::motion::tuning::{MAX_GRADIENT_CHANGE, VARIANCE_FLOOR};

use super::affines::{Affines, Gradients};
use super::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::{Ints, Simd};

/// Weighted sums over the samples of one ray, by their distances along it.
pub(super) struct RayMoments {
    weight: Ints,
    distance: Ints,
    squared_distance: Ints,
    miss: Xys,
    distance_miss: Xys,
}

impl RayMoments {
    #[inline(always)]
    pub fn new(simd: Simd) -> Self {
        let (zero, zeros) = (simd.splat(0), Xys::splat(simd, Xy::default()));
        Self {
            weight: zero,
            distance: zero,
            squared_distance: zero,
            miss: zeros,
            distance_miss: zeros,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, weight: Ints, distance: u32, miss: Xys) {
        let weighted = weight * distance;
        self.weight = self.weight + weight;
        self.distance = self.distance + weighted;
        self.squared_distance = self.squared_distance + weighted * distance;
        self.miss = self.miss + miss * weight;
        self.distance_miss = self.distance_miss + miss * weighted;
    }
}

/// Weighted sums over all samples.
pub(super) struct Moments {
    weight: Ints,
    place: Xys,
    xx: Ints,
    xy: Ints,
    yy: Ints,
    miss: Xys,
    x_miss: Xys,
    y_miss: Xys,
}

impl Moments {
    /// The sums over one sample, at the cell itself.
    #[inline(always)]
    pub fn of_middle(weight: Ints, miss: Xys) -> Self {
        let (zero, zeros) = (
            weight.simd().splat(0),
            Xys::splat(weight.simd(), Xy::default()),
        );
        Self {
            weight,
            place: zeros,
            xx: zero,
            xy: zero,
            yy: zero,
            miss: miss * weight,
            x_miss: zeros,
            y_miss: zeros,
        }
    }

    /// Adds the ray that goes by `step`.
    #[inline(always)]
    pub fn add(&mut self, step: Xy, ray: &RayMoments) {
        self.weight = self.weight + ray.weight;
        self.place = self.place + Xys::new(ray.distance * step.x, ray.distance * step.y);
        self.xx = self.xx + ray.squared_distance * (step.x * step.x);
        self.xy = self.xy + ray.squared_distance * (step.x * step.y);
        self.yy = self.yy + ray.squared_distance * (step.y * step.y);
        self.miss = self.miss + ray.miss;
        self.x_miss = self.x_miss + ray.distance_miss * step.x;
        self.y_miss = self.y_miss + ray.distance_miss * step.y;
    }

    /// A lane without weight has no sums either, so its model stays as it is.
    #[inline(always)]
    pub fn corrected(&self, models: Affines, quarter_cell: i32) -> Affines {
        let weight = self.weight.max(1);
        let mean_place = divide_both(self.place * 256, weight);
        let mean_miss = divide_both(self.miss, weight);

        let Xys { x, y } = mean_place;
        let xx = (divide(self.xx * 256, weight) - ((x * x) >> 8)).max(0) + VARIANCE_FLOOR;
        let xy = divide(self.xy * 256, weight) - ((x * y) >> 8);
        let yy = (divide(self.yy * 256, weight) - ((y * y) >> 8)).max(0) + VARIANCE_FLOOR;
        let ratio = divide(xy * 256, xx);
        let remaining = (yy - ((ratio * xy) >> 8)).max(VARIANCE_FLOOR);

        let most = MAX_GRADIENT_CHANGE as i32;
        let with_x = divide_both((self.x_miss - mean_miss * self.place.x) * 4, weight);
        let with_y = divide_both((self.y_miss - mean_miss * self.place.y) * 4, weight);
        let down = with_y * 64 - ((with_x * ratio) >> 2);
        let down = divide_both(down, remaining * quarter_cell).limited(most);
        let across = with_x * 64 - down * (xy * quarter_cell);
        let across = divide_both(across, xx * quarter_cell).limited(most);

        let to_mean_place = Gradients { across, down }.over(mean_place) * quarter_cell;
        Affines {
            vector: models.vector + mean_miss - to_mean_place.round_off(8),
            gradient: Gradients::saturating(
                models.gradient.across + across,
                models.gradient.down + down,
            ),
        }
    }
}

/// Rounds halves away from zero.
#[inline(always)]
fn divide(dividend: Ints, divisor: Ints) -> Ints {
    let half = divisor >> 1;
    (dividend + dividend.below(0).select(-half, half)) / divisor
}

#[inline(always)]
fn divide_both(dividends: Xys, divisor: Ints) -> Xys {
    Xys::new(divide(dividends.x, divisor), divide(dividends.y, divisor))
}

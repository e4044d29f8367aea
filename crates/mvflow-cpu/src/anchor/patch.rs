//! The per-pixel work on an anchor, and on its view in a later frame.
//!
//! Greys have [`GREY_BITS`] fractional bits, and so have gradients. Once its mean is taken out, the
//! squares of either add up to under 2^30. Sums wrap, as a shader's do.

use std::array::from_fn;

use mvflow_core::Plane;
use mvflow_core::anchor::{LEVER_BITS, RADIUS};
use mvflow_core::track::fixed::{FRACTION_BITS, GREY_BITS, ONE};

use super::equations::{Equations, UNKNOWNS};
use super::warp::Warp;
use crate::track::{Pair, bit_length, grey_at, pixel_at};

const SIDE: usize = 2 * RADIUS as usize + 1;
const AREA: usize = SIDE * SIDE;

/// One value for each pixel of a patch, row by row.
type Values = [i32; AREA];

/// A patch, and the pixel around it that its gradients need.
#[derive(Debug)]
pub(super) struct Pixels([[u8; SIDE + 2]; SIDE + 2]);

impl Pixels {
    pub fn around(frame: Plane<'_>, centre: Pair) -> Self {
        let corner = centre.map(|at| at - RADIUS as i32 - 1);
        Self(from_fn(|y| {
            from_fn(|x| pixel_at(frame, corner + Pair::new(x as i32, y as i32)))
        }))
    }

    /// The pixel at an offset from the centre.
    fn at(&self, x: i32, y: i32) -> i32 {
        let index = |offset: i32| (offset + RADIUS as i32 + 1) as usize;
        self.0[index(y)][index(x)].into()
    }
}

/// An anchor, ready to be matched.
pub(super) struct Patch {
    /// Less their mean.
    greys: Values,
    /// The length of those.
    norm: i32,
    /// How each unknown changes the greys, less what a gain and an offset could do as well.
    jacobians: [Values; UNKNOWNS],
    equations: Equations,
}

/// A frame's greys under a warped patch.
pub(super) struct View {
    /// Less their mean.
    greys: Values,
    /// The length of those, and at least 1.
    norm: i32,
}

impl Patch {
    pub fn new(pixels: &Pixels) -> Self {
        let scharr = |difference: &dyn Fn(i32) -> i32| {
            (3 * (difference(-1) + difference(1)) + 10 * difference(0)) >> (5 - GREY_BITS)
        };
        let along_x = values(|x, y| scharr(&|k| pixels.at(x + 1, y + k) - pixels.at(x - 1, y + k)));
        let along_y = values(|x, y| scharr(&|k| pixels.at(x + k, y + 1) - pixels.at(x + k, y - 1)));
        let (columns, rows) = (values(|x, _| x), values(|_, y| y));
        let levered = |gradients: &Values, lever: &Values| {
            from_fn(|at| (gradients[at] * lever[at]) >> LEVER_BITS)
        };

        let greys = centred(values(|x, y| pixels.at(x, y) << GREY_BITS));
        let energy = dot(&greys, &greys);
        let without_gain = |jacobian: Values| -> Values {
            let share = ratio(dot(&jacobian, &greys), energy);
            from_fn(|at| jacobian[at] - scale(greys[at], share))
        };
        let jacobians = [
            along_x,
            along_y,
            levered(&along_x, &columns),
            levered(&along_x, &rows),
            levered(&along_y, &columns),
            levered(&along_y, &rows),
        ]
        .map(|jacobian| without_gain(centred(jacobian)));
        let equations = Equations::new(|row, column| dot(&jacobians[row], &jacobians[column]));
        Self {
            greys,
            norm: energy.isqrt(),
            jacobians,
            equations,
        }
    }

    pub fn view(&self, frame: Plane<'_>, centre: Pair, warp: Warp) -> View {
        let greys = centred(values(|x, y| grey_at(frame, centre + warp.at(x, y))));
        View {
            greys,
            norm: dot(&greys, &greys).isqrt().max(1),
        }
    }

    /// The shift and the deformation that would make this patch look like `view`.
    pub fn step(&self, view: &View) -> [i32; UNKNOWNS] {
        let gain = (self.norm << FRACTION_BITS) / view.norm;
        let residuals = from_fn(|at| scale(view.greys[at], gain) - self.greys[at]);
        self.equations
            .solve(from_fn(|unknown| dot(&self.jacobians[unknown], &residuals)))
    }

    pub fn correlation(&self, view: &View) -> i32 {
        ratio(dot(&self.greys, &view.greys), self.norm * view.norm).clamp(-ONE, ONE)
    }
}

/// `value` at each offset from the centre.
fn values(value: impl Fn(i32, i32) -> i32) -> Values {
    from_fn(|at| {
        value(
            (at % SIDE) as i32 - RADIUS as i32,
            (at / SIDE) as i32 - RADIUS as i32,
        )
    })
}

fn centred(values: Values) -> Values {
    let mean = values.iter().sum::<i32>() / AREA as i32;
    values.map(|value| value - mean)
}

fn dot(a: &Values, b: &Values) -> i32 {
    (a.iter().zip(b)).fold(0, |sum: i32, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)))
}

/// The rounded product with a `factor` that has the fractional bits of a position.
fn scale(value: i32, factor: i32) -> i32 {
    value.wrapping_mul(factor).wrapping_add(ONE / 2) >> FRACTION_BITS
}

/// `above / below` with the fractional bits of a position, from the leading 16 bits of `below`. It is
/// right up to a magnitude of 8.
fn ratio(above: i32, below: i32) -> i32 {
    let dropped = bit_length(below as u32).saturating_sub(16);
    let most = i32::MAX >> FRACTION_BITS;
    ((above >> dropped).clamp(-most, most) << FRACTION_BITS) / (below >> dropped).max(1)
}

//! Lucas-Kanade's 2x2 system, and the descent that solves it step by step, in 32-bit integers.

use mvflow_core::Size;
use mvflow_core::track::fixed::{FRACTION_BITS, ONE};

use super::Rules;
use super::position::{Pair, bit_length};

/// No step is longer than this on either axis.
const MAX_STEP: i32 = 128 * ONE;

/// Fractional bits of a gain.
pub(super) const GAIN_BITS: u32 = 8;

/// Two steps in a row that cancel to within 0.01 pixels are an oscillation.
const OSCILLATION: u32 = ONE as u32 / 100;

/// The gradient-weighted sums of a window's pixels, halved, with the window on each of four
/// neighbouring pixels: top left, top right, bottom left, bottom right.
///
/// Bilinear sampling is linear, so the sum for a window anywhere between them is interpolated from
/// these alone. A step that stays within the cell reads no pixel.
#[derive(Clone, Copy)]
pub(super) struct CellSums(pub [Pair; 4]);

impl CellSums {
    pub fn at(&self, fraction: Pair) -> Pair {
        let [top_left, top_right, bottom_left, bottom_right] = self.0;
        let top = interpolate(top_left, top_right, fraction.x);
        let bottom = interpolate(bottom_left, bottom_right, fraction.x);
        interpolate(top, bottom, fraction.y)
    }
}

fn interpolate(from: Pair, to: Pair, fraction: i32) -> Pair {
    // The product in two parts, neither of which overflows.
    from + (to - from).map(|span| {
        (span >> FRACTION_BITS) * fraction + (((span & (ONE - 1)) * fraction) >> FRACTION_BITS)
    })
}

/// A window's sums of gradient products. Each is under 2^36 in magnitude.
#[derive(Clone, Copy, Default)]
pub(super) struct Tensor {
    pub xx: i64,
    pub yy: i64,
    pub xy: i64,
}

/// What a source window asks of its match: the sums that it should have, and the inverse of the
/// [`Tensor`], as 15-bit entries and a power of two.
pub(super) struct Template {
    wanted: Pair,
    xx: i32,
    yy: i32,
    xy: i32,
    exponent: i32,
}

impl Template {
    /// `None` if the tensor is singular, or its smaller eigenvalue is under `min_eigenvalue`.
    pub fn new(tensor: Tensor, min_eigenvalue: i64, wanted: Pair) -> Option<Self> {
        let tensor_bits = i64::BITS - tensor.xx.max(tensor.yy).leading_zeros();
        // Rounded weights can make a tensor indefinite, and this entry the largest.
        let cross = tensor.xy.clamp(-1 << tensor_bits, 1 << tensor_bits);
        let least = min_eigenvalue.min(1 << tensor_bits);
        let [xx, yy, xy, least] =
            [tensor.xx, tensor.yy, cross, least].map(|sum| ((sum << 15) >> tensor_bits) as i32);
        let determinant = xx * yy - xy * xy;
        if determinant <= 0 || xx.min(yy) < least || (xx - least) * (yy - least) < xy * xy {
            return None;
        }
        let determinant_bits = bit_length(determinant as u32);
        let reciprocal = (1 << 29) / ((determinant << (30 - determinant_bits)) >> 15);
        let invert = |entry: i32| (entry * reciprocal + (1 << 14)) >> 15;
        Some(Self {
            wanted,
            xx: invert(yy),
            yy: invert(xx),
            xy: invert(-xy),
            // The scalings above leave 2^(16 - both lengths). A Scharr gradient is 2^5 slopes,
            // cell sums are halved, and a step has fractional bits.
            exponent: (16 + 5 + 1 + FRACTION_BITS) as i32 - (tensor_bits + determinant_bits) as i32,
        })
    }

    /// Multiplies every step by `gain`, which is at most 4.
    pub fn with_steps_scaled(self, gain: i32) -> Self {
        let [xx, yy, xy] =
            [self.xx, self.yy, self.xy].map(|entry| (entry * gain) >> (GAIN_BITS + 2));
        Self {
            xx,
            yy,
            xy,
            exponent: self.exponent + 2,
            ..self
        }
    }

    /// The displacement that adds `shortfall` to the window's sums.
    fn step(&self, shortfall: Pair) -> Pair {
        let bits = bit_length(shortfall.magnitude());
        let Pair { x, y } = shortfall << (31 - bits) >> 17;
        let step = Pair::new(self.xx * x + self.xy * y, self.xy * x + self.yy * y);
        let exponent = self.exponent + bits as i32 - 14;
        let (down, up) = ((-exponent).clamp(0, 31), exponent.clamp(0, 11));
        ((step >> down as u32).clamp(MAX_STEP) << up as u32).clamp(MAX_STEP)
    }

    /// Moves a window, whose top-left sample starts at `corner`, until its sums are as wanted, or it
    /// has left a level of `size` altogether. `sums_at` gives the sums for a whole-pixel corner.
    pub fn descend(
        &self,
        mut corner: Pair,
        size: Size,
        rules: &Rules,
        mut sums_at: impl FnMut(Pair) -> CellSums,
    ) -> Pair {
        let overlaps = |start: i32, side: u32, length: u32| {
            (start + side as i32).cast_unsigned() < length + side
        };
        let mut cell = None;
        let mut sums = CellSums(Default::default());
        let mut previous = Pair::default();
        for iteration in 0..rules.iterations {
            let whole = corner.whole();
            if cell != Some(whole) {
                if !overlaps(whole.x, rules.window.width, size.width)
                    || !overlaps(whole.y, rules.window.height, size.height)
                {
                    break;
                }
                (cell, sums) = (Some(whole), sums_at(whole));
            }
            let step = self.step(self.wanted - sums.at(corner.fraction()));
            corner = corner + step;
            if step.length_squared() <= rules.thresholds.epsilon_squared {
                break;
            }
            if iteration > 0 && (step + previous).magnitude() <= OSCILLATION {
                return corner - (step >> 1);
            }
            previous = step;
        }
        corner
    }
}

//! Lucas-Kanade's 2x2 system, and the descent that solves it step by step, in 32-bit integers.

use mvflow_core::Size;
use mvflow_core::track::fixed::{
    ENTRY_BITS, FRACTION_BITS, GAIN_BITS, MAX_GAIN, MAX_STEP_BITS, OSCILLATION, SHORTFALL_BITS,
    SUM_SCALE_BITS,
};

use super::Rules;
use super::position::{Pair, bit_length};

const MAX_STEP: i32 = 1 << MAX_STEP_BITS;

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
    from + scaled(to - from, fraction)
}

/// `value` times `factor`, which has the fractional bits of a position. The product is made in two
/// parts, neither of which overflows.
pub(super) fn scaled(value: Pair, factor: i32) -> Pair {
    value.whole().map(|part| part * factor) + value.fraction().map(|part| part * factor).whole()
}

/// A window's sums of gradient products. Each is under 2^36 in magnitude.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tensor {
    pub xx: i64,
    pub yy: i64,
    pub xy: i64,
}

/// A [`Tensor`] and the least eigenvalue that it may have, both times `2^(ENTRY_BITS - bits)`.
struct ScaledTensor {
    xx: i32,
    yy: i32,
    xy: i32,
    least: i32,
    /// The length of the larger diagonal entry before scaling.
    bits: u32,
}

impl ScaledTensor {
    fn new(tensor: Tensor, min_eigenvalue: i64) -> Self {
        let bits = i64::BITS - tensor.xx.max(tensor.yy).leading_zeros();
        // Rounded weights can make a tensor indefinite, and its cross term the largest entry.
        let [xx, yy, xy, least] = [tensor.xx, tensor.yy, tensor.xy, min_eigenvalue]
            .map(|sum| ((sum.clamp(-1 << bits, 1 << bits) << ENTRY_BITS) >> bits) as i32);
        Self {
            xx,
            yy,
            xy,
            least,
            bits,
        }
    }

    fn determinant(&self) -> i32 {
        self.xx * self.yy - self.xy * self.xy
    }

    /// Both eigenvalues are at least `least` if subtracting it leaves none negative.
    fn is_textured(&self) -> bool {
        let (xx, yy) = (self.xx - self.least, self.yy - self.least);
        self.determinant() > 0 && xx.min(yy) >= 0 && xx * yy >= self.xy * self.xy
    }
}

/// `2^(ENTRY_BITS - 1 + bits) / value`, for a positive `value` of `bits` bits.
fn reciprocal(value: i32, bits: u32) -> i32 {
    let leading = (value << (2 * ENTRY_BITS - bits)) >> ENTRY_BITS;
    (1 << (2 * ENTRY_BITS - 1)) / leading
}

/// What a source window asks of its match: the sums that it should have, and the inverse of the
/// [`Tensor`], as entries of [`ENTRY_BITS`] bits and a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Template {
    pub wanted: Pair,
    xx: i32,
    yy: i32,
    xy: i32,
    exponent: i32,
}

impl Template {
    /// `None` if the tensor is singular, or its smaller eigenvalue is under `min_eigenvalue`.
    pub fn new(tensor: Tensor, min_eigenvalue: i64, wanted: Pair) -> Option<Self> {
        let tensor = ScaledTensor::new(tensor, min_eigenvalue);
        if !tensor.is_textured() {
            return None;
        }
        let determinant_bits = bit_length(tensor.determinant() as u32);
        let factor = reciprocal(tensor.determinant(), determinant_bits);
        // Each entry is the scaled tensor's inverse times 2^(determinant_bits - 1).
        let entry = |adjugate: i32| (adjugate * factor + (1 << (ENTRY_BITS - 1))) >> ENTRY_BITS;
        Some(Self {
            wanted,
            xx: entry(tensor.yy),
            yy: entry(tensor.xx),
            xy: entry(-tensor.xy),
            exponent: (SUM_SCALE_BITS + FRACTION_BITS + ENTRY_BITS + 1) as i32
                - (tensor.bits + determinant_bits) as i32,
        })
    }

    /// Asks for other sums, and multiplies every step by `gain`, which is at most [`MAX_GAIN`].
    pub fn exposed(self, wanted: Pair, gain: i32) -> Self {
        let headroom = MAX_GAIN.ilog2();
        let [xx, yy, xy] =
            [self.xx, self.yy, self.xy].map(|entry| (entry * gain) >> (GAIN_BITS + headroom));
        Self {
            wanted,
            xx,
            yy,
            xy,
            exponent: self.exponent + headroom as i32,
        }
    }

    /// The displacement that the tensor takes to `wanted`, where both are on one scale.
    pub fn solution(self) -> Pair {
        Self {
            exponent: self.exponent - SUM_SCALE_BITS as i32,
            ..self
        }
        .step(self.wanted)
    }

    /// The displacement that adds `shortfall` to the window's sums.
    fn step(&self, shortfall: Pair) -> Pair {
        let bits = bit_length(shortfall.magnitude());
        let Pair { x, y } = shortfall << (31 - bits) >> (31 - SHORTFALL_BITS);
        let step = Pair::new(self.xx * x + self.xy * y, self.xy * x + self.yy * y);
        let exponent = self.exponent + bits as i32 - SHORTFALL_BITS as i32;
        let (down, up) = (
            (-exponent).clamp(0, 31),
            exponent.clamp(0, 30 - MAX_STEP_BITS as i32),
        );
        ((step >> down as u32).clamp(MAX_STEP) << up as u32).clamp(MAX_STEP)
    }

    /// Moves a window, whose top-left sample starts at `corner`, until its sums are as wanted, or it
    /// has left a level of `size` altogether. `sums_at` gives the sums for a whole-pixel corner.
    pub(super) fn descend(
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

//! The damped normal equations of an affine step, solved as L D Lᵀ in 32-bit integers.
//!
//! Their rounding only makes a step a little long or short. Where the steps end is set by the
//! right-hand side, which is exact. Products wrap as a shader's do, which only a patch that cannot
//! match can make them.

use mvflow_core::anchor::{MAX_STEP, MIN_PIVOT, SHIFT_DAMPING_BITS, WARP_DAMPING_BITS};
use mvflow_core::track::fixed::{ENTRY_BITS, FRACTION_BITS, ONE};

use crate::track::bit_length;

/// The shift in x and y, then the deformation row by row.
pub(super) const UNKNOWNS: usize = 6;

pub(super) struct Equations {
    /// D on the diagonal. Below it, L, with the fractional bits of a position.
    factors: [[i32; UNKNOWNS]; UNKNOWNS],
    /// The length of the largest entry, which was then scaled to [`ENTRY_BITS`].
    bits: u32,
}

impl Equations {
    /// `entry` gives the lower triangle.
    #[allow(
        clippy::needless_range_loop,
        reason = "the indices are those of the textbook"
    )]
    pub fn new(entry: impl Fn(usize, usize) -> i32) -> Self {
        let mut matrix = [[0; UNKNOWNS]; UNKNOWNS];
        for row in 0..UNKNOWNS {
            (0..=row).for_each(|column| matrix[row][column] = entry(row, column));
        }
        let mean = (matrix[0][0] >> 1) + (matrix[1][1] >> 1);
        let mut largest = 0;
        for k in 0..UNKNOWNS {
            let bits = if k < 2 {
                SHIFT_DAMPING_BITS
            } else {
                WARP_DAMPING_BITS
            };
            matrix[k][k] += (mean >> bits) + 1;
            largest = matrix[k][k].max(largest);
        }
        let bits = bit_length(largest as u32);
        let mut factors =
            matrix.map(|row| row.map(|entry| (entry << (2 * ENTRY_BITS - bits)) >> ENTRY_BITS));

        for k in 0..UNKNOWNS {
            factors[k][k] = factors[k][k].max(MIN_PIVOT as i32);
            // From the last row up, so that the column's entries are used before they become L's.
            for row in (k + 1..UNKNOWNS).rev() {
                let share = (factors[row][k] << FRACTION_BITS) / factors[k][k];
                for column in k + 1..=row {
                    factors[row][column] =
                        less_share(factors[row][column], factors[column][k], share);
                }
                factors[row][k] = share;
            }
        }
        Self { factors, bits }
    }

    /// The unknowns, as positions, for the sums of each one's Jacobian times the residuals.
    pub fn solve(&self, sums: [i32; UNKNOWNS]) -> [i32; UNKNOWNS] {
        let (most, up) = (1 << self.bits, 2 * ENTRY_BITS - self.bits);
        let mut values =
            sums.map(|sum| (sum.clamp(-most, most) << up) >> (ENTRY_BITS - FRACTION_BITS));
        for row in 0..UNKNOWNS {
            for k in 0..row {
                values[row] = less_share(values[row], values[k], self.factors[row][k]);
            }
        }
        for k in (0..UNKNOWNS).rev() {
            values[k] /= self.factors[k][k];
            for row in k + 1..UNKNOWNS {
                values[k] = less_share(values[k], values[row], self.factors[row][k]);
            }
        }
        values.map(|value| value.clamp(-(MAX_STEP as i32), MAX_STEP as i32))
    }
}

/// `value - other * share`, where `share` has the fractional bits of a position.
fn less_share(value: i32, other: i32, share: i32) -> i32 {
    let whole = (other >> FRACTION_BITS).wrapping_mul(share);
    let rest = (other & (ONE - 1))
        .wrapping_mul(share)
        .wrapping_add(ONE / 2)
        >> FRACTION_BITS;
    value.wrapping_sub(whole).wrapping_sub(rest)
}

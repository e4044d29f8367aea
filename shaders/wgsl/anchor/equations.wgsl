// The damped normal equations of an affine step, solved as L D L^T. Every lane computes the same
// values. Loops have constant bounds, so that compilers unroll them and keep the matrix in registers.

// The shift in x and y, then the deformation row by row.
const UNKNOWNS = 6u;
const TRIANGLE = UNKNOWNS * (UNKNOWNS + 1u) / 2u;

// The lower triangle, row by row. After `factorise`, D is on the diagonal and L below it, with
// FRACTION_BITS fractional bits.
var<private> factors: array<i32, TRIANGLE>;
// The length of the largest entry, which was then scaled to ENTRY_BITS.
var<private> matrix_bits: u32;

fn entry(row: u32, column: u32) -> u32 {
    return row * (row + 1u) / 2u + column;
}

// `value - other * share`, where `share` has FRACTION_BITS fractional bits.
fn less_share(value: i32, other: i32, share: i32) -> i32 {
    return value - (other >> FRACTION_BITS) * share - (((other & (ONE - 1)) * share + ONE / 2) >> FRACTION_BITS);
}

fn damp_and_scale() {
    let mean = (factors[entry(0u, 0u)] >> 1u) + (factors[entry(1u, 1u)] >> 1u);
    var largest = 0;
    for (var k = 0u; k < UNKNOWNS; k++) {
        factors[entry(k, k)] += (mean >> select(WARP_DAMPING_BITS, SHIFT_DAMPING_BITS, k < 2u)) + 1;
        largest = max(largest, factors[entry(k, k)]);
    }
    matrix_bits = bit_length(u32(largest));
    for (var index = 0u; index < TRIANGLE; index++) {
        factors[index] = (factors[index] << (2u * ENTRY_BITS - matrix_bits)) >> ENTRY_BITS;
    }
}

// Takes unknown `k` out of `row`. The rows between them must not have been done yet.
fn eliminate(k: u32, row: u32) {
    let share = (factors[entry(row, k)] << FRACTION_BITS) / factors[entry(k, k)];
    for (var column = 1u; column < UNKNOWNS; column++) {
        if column > k && column <= row {
            factors[entry(row, column)] = less_share(factors[entry(row, column)], factors[entry(column, k)], share);
        }
    }
    factors[entry(row, k)] = share;
}

fn factorise() {
    damp_and_scale();
    for (var k = 0u; k < UNKNOWNS; k++) {
        factors[entry(k, k)] = max(factors[entry(k, k)], i32(MIN_PIVOT));
        for (var row = UNKNOWNS - 1u; row > 0u; row--) {
            if row > k {
                eliminate(k, row);
            }
        }
    }
}

// The unknowns, as positions, for the sums of each one's Jacobian times the residuals.
fn solve(sums: array<i32, UNKNOWNS>) -> array<i32, UNKNOWNS> {
    var values = sums;
    let most = 1i << matrix_bits;
    for (var row = 0u; row < UNKNOWNS; row++) {
        let leading = clamp(values[row], -most, most) << (2u * ENTRY_BITS - matrix_bits);
        values[row] = leading >> (ENTRY_BITS - FRACTION_BITS);
        for (var k = 0u; k < UNKNOWNS; k++) {
            if k < row {
                values[row] = less_share(values[row], values[k], factors[entry(row, k)]);
            }
        }
    }
    for (var left = UNKNOWNS; left > 0u; left--) {
        let k = left - 1u;
        values[k] /= factors[entry(k, k)];
        for (var row = 1u; row < UNKNOWNS; row++) {
            if row > k {
                values[k] = less_share(values[k], values[row], factors[entry(row, k)]);
            }
        }
    }
    for (var k = 0u; k < UNKNOWNS; k++) {
        values[k] = clamp(values[k], -i32(MAX_STEP), i32(MAX_STEP));
    }
    return values;
}

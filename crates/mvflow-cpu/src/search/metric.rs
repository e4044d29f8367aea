//! The distortion between two blocks.
//!
//! Sums wrap only so that builds with overflow checks still vectorise: none passes 24 bits.

use mvflow_core::search::Metric;

use super::patch::Patch;

/// The metric between two blocks whose sides are multiples of four.
#[inline(always)]
pub(crate) fn distortion<const W: usize, const H: usize>(
    metric: Metric,
    a: &Patch<W, H>,
    b: &Patch<W, H>,
) -> u32 {
    if metric == Metric::Sad {
        return sad(a.as_flattened(), b.as_flattened());
    }
    let mut sum = 0;
    for (a, b) in a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0) {
        let rows = differences(a, b);
        for tile in 0..W / 4 {
            sum += tile_sum(metric, &rows, tile);
        }
    }
    rounded(metric, sum)
}

/// The distortion of a block, from the total of its [`tile_sums`].
#[inline(always)]
pub(super) fn rounded(metric: Metric, sum: u32) -> u32 {
    if metric == Metric::Sad {
        sum
    } else {
        (sum + 2) >> 2
    }
}

/// The unrounded metric of each 4x4 tile in a strip of a macroblock. A transform's is in quarters.
#[inline(always)]
pub(super) fn tile_sums(metric: Metric, a: &Patch<16, 4>, b: &Patch<16, 4>) -> [u32; 4] {
    let rows = differences(a, b);
    let mut sums = [0; 4];
    for (tile, sum) in sums.iter_mut().enumerate() {
        *sum = tile_sum(metric, &rows, tile);
    }
    sums
}

#[inline(always)]
fn differences<const W: usize>(a: &Patch<W, 4>, b: &Patch<W, 4>) -> [[i16; W]; 4] {
    let mut rows = [[0_i16; W]; 4];
    let pixels = a.as_flattened().iter().zip(b.as_flattened());
    for (difference, (&a, &b)) in rows.as_flattened_mut().iter_mut().zip(pixels) {
        *difference = i16::from(a).wrapping_sub(b.into());
    }
    rows
}

#[inline(always)]
fn tile_sum<const W: usize>(metric: Metric, rows: &[[i16; W]; 4], tile: usize) -> u32 {
    let tile = rows.each_ref().map(|row| row.as_chunks::<4>().0[tile]);
    match metric {
        Metric::Sad => magnitude(tile.as_flattened()),
        Metric::Haar => haar(tile),
        _ => hadamard(tile) << 1,
    }
}

#[inline(always)]
fn sad(a: &[u8], b: &[u8]) -> u32 {
    (a.iter().zip(b)).fold(0, |sum: u32, (&a, &b)| {
        sum.wrapping_add(a.abs_diff(b).into())
    })
}

#[inline(always)]
fn magnitude(values: &[i16]) -> u32 {
    (values.iter()).fold(0, |sum: u32, value| {
        sum.wrapping_add(value.unsigned_abs().into())
    })
}

/// Orthonormal coefficients are half of the first level's sums, and a quarter of the second's.
#[inline(always)]
fn haar(tile: [[i16; 4]; 4]) -> u32 {
    let mut details = 0_u32;
    let mut means = [0; 4];
    for (mean, (x, y)) in means.iter_mut().zip([(0, 0), (2, 0), (0, 2), (2, 2)]) {
        let square = [
            tile[y][x],
            tile[y][x + 1],
            tile[y + 1][x],
            tile[y + 1][x + 1],
        ];
        let coefficients = butterfly(square);
        *mean = coefficients[0];
        details = details.wrapping_add(magnitude(&coefficients[1..]));
    }
    (details << 1).wrapping_add(magnitude(&butterfly(means)))
}

/// The summed magnitudes of the unscaled Hadamard transform, which is twice the SATD.
#[inline(always)]
fn hadamard(tile: [[i16; 4]; 4]) -> u32 {
    // Each step takes all four lines at once, so that it vectorises.
    #[inline(always)]
    fn down([a, b, c, d]: [[i16; 4]; 4]) -> [[i16; 4]; 4] {
        let mut transposed = [[0; 4]; 4];
        for (x, line) in transposed.iter_mut().enumerate() {
            *line = butterfly([a[x], b[x], c[x], d[x]]);
        }
        transposed
    }
    magnitude(down(down(tile)).as_flattened())
}

/// The sum of a 2x2 square, then its horizontal, vertical and diagonal differences.
#[inline(always)]
fn butterfly([a, b, c, d]: [i16; 4]) -> [i16; 4] {
    let [top, bottom] = [a.wrapping_add(b), c.wrapping_add(d)];
    let [top_step, bottom_step] = [a.wrapping_sub(b), c.wrapping_sub(d)];
    [
        top.wrapping_add(bottom),
        top_step.wrapping_add(bottom_step),
        top.wrapping_sub(bottom),
        top_step.wrapping_sub(bottom_step),
    ]
}

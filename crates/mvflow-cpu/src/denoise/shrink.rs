//! Shrinking small coefficients of the cosine transform.
//!
//! What goes back through the inverse transform is the part that is removed, and not the part that is
//! kept. So the transform's rounding does not reach the picture, at any depth.

use std::array::from_fn;

use mvflow_core::Size;
use mvflow_core::denoise::noise::Scales;
use mvflow_core::denoise::tuning::{BASIS_BITS, COSINES, SHIFTS};
use mvflow_core::frame::PlanarFrame;
use rayon::prelude::*;

use super::average::Average;
use crate::sample::fill_plane;

const SIDE: usize = 8;

/// From this many sixteenths of the threshold on, a squared coefficient loses nothing.
const MAX_RATIO: usize = 255;

type Block = [[i32; SIDE]; SIDE];

/// Writes plane `index` of `frame`.
pub(super) fn shrink(averages: &[Average], scales: &Scales, frame: &mut PlanarFrame, index: usize) {
    let layout = frame.layout().planes()[index];
    let (shrinker, width) = (
        Shrinker::new(averages, layout.size, scales),
        layout.size.width as usize,
    );
    // With a block's room on every side.
    let stride = width + 2 * SIDE;
    let mut removed = vec![0; stride * (layout.size.height as usize + 2 * SIDE)];
    for shift in 0..SHIFTS as usize {
        let top = 3 * shift % SIDE;
        let bands = removed[top * stride..].par_chunks_exact_mut(SIDE * stride);
        bands
            .enumerate()
            .for_each(|(band, rows)| add_band(&shrinker, shift, top + SIDE * band, rows));
    }
    let spare_bits = 16 - layout.largest.count_ones();
    fill_plane(
        frame,
        index,
        || (),
        |(), y, samples| {
            let removed = &removed[(y as usize + SIDE) * stride + SIDE..];
            for ((sample, average), removed) in samples
                .iter_mut()
                .zip(&averages[y as usize * width..])
                .zip(removed)
            {
                let sum = i32::from(average.value) * SHIFTS as i32 - removed;
                let bits = spare_bits + SHIFTS.ilog2();
                *sample =
                    ((sum + (1 << (bits - 1))) >> bits).clamp(0, layout.largest as i32) as u16;
            }
        },
    );
}

struct Shrinker<'a> {
    averages: &'a [Average],
    size: Size,
    scales: &'a Scales,
    /// A row for each frequency, and its transpose.
    bases: [Block; 2],
    /// The 256ths of a coefficient that are removed, by its square in sixteenths of the threshold.
    losses: [i32; MAX_RATIO + 1],
}

impl<'a> Shrinker<'a> {
    fn new(averages: &'a [Average], size: Size, scales: &'a Scales) -> Self {
        let entry = |frequency: usize, at: usize| {
            // In sixteenths of pi, folded into the first half turn.
            let angle = if frequency == 0 {
                4
            } else {
                (2 * at + 1) * frequency % 32
            };
            match angle.min(32 - angle) {
                angle @ ..8 => COSINES[angle - 1] as i32,
                angle => -(COSINES[15 - angle] as i32),
            }
        };
        Self {
            averages,
            size,
            scales,
            bases: [
                from_fn(|y| from_fn(|x| entry(y, x))),
                from_fn(|y| from_fn(|x| entry(x, y))),
            ],
            losses: from_fn(|ratio| (1 << 16) / (256 + (ratio as i32).pow(2))),
        }
    }
}

/// Adds what one row of blocks loses to `rows`. `left` and `top` count from the margin's corner.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_band(shrinker: &Shrinker, left: usize, top: usize, rows: &mut [i32]) {
    let (
        Shrinker {
            scales,
            bases: [basis, transposed],
            ..
        },
        Size { width, height },
    ) = (shrinker, shrinker.size);
    let nearest = |at: usize, length: u32| at.saturating_sub(SIDE).min(length as usize - 1);
    let stride = rows.len() / SIDE;
    for left in (left..=stride - SIDE).step_by(SIDE) {
        let (mut block, mut variance) = (Block::default(), 0);
        for (y, values) in block.iter_mut().enumerate() {
            let row = &shrinker.averages[nearest(top + y, height) * width as usize..];
            for (x, value) in values.iter_mut().enumerate() {
                let average = row[nearest(left + x, width)];
                // About zero, so that no coefficient passes 2^18.
                *value = i32::from(average.value) - (1 << 15);
                variance += u32::from(average.variance);
            }
        }
        let gain = scales.threshold_gain / (variance >> 6);
        let mut block = product(basis, &product(&block, transposed));
        block[0][0] = 0;
        for coefficient in block.as_flattened_mut() {
            let size = (coefficient.unsigned_abs().min(scales.coefficient_limit)
                * scales.coefficient_gain)
                >> 16;
            let loss = shrinker.losses[(((size * size * gain) >> 14) as usize).min(MAX_RATIO)];
            *coefficient = (*coefficient * loss + 128) >> 8;
        }
        let block = product(&product(transposed, &block), basis);
        for (row, values) in rows.chunks_mut(stride).zip(block) {
            (row[left..].iter_mut().zip(values)).for_each(|(sum, value)| *sum += value);
        }
    }
}

/// The product of a block and a basis, in either order. The basis is orthonormal, so sums stay under
/// 2^31; the operations wrap only so that builds with overflow checks still vectorise.
#[inline(always)]
fn product(left: &Block, right: &Block) -> Block {
    let mut sums = [[1 << (BASIS_BITS - 1); SIDE]; SIDE];
    for (sums, factors) in sums.iter_mut().zip(left) {
        for (factor, row) in factors.iter().zip(right) {
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum = factor.wrapping_mul(*value).wrapping_add(*sum);
            }
        }
        sums.iter_mut().for_each(|sum| *sum >>= BASIS_BITS);
    }
    sums
}

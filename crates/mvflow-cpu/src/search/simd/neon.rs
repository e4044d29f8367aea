//! The SAD kernels for 64-bit Arm. A block is taken 16 pixels at a time, in reading order.
//!
//! Each function reads a block of the source's size from `first`, with rows `stride` bytes apart, and
//! whatever more it says. The caller vouches for that memory, and for NEON.

use std::arch::aarch64::*;

use super::{LANES, Patch, STRIP};

/// The pixels from number `start` of a block.
#[inline]
#[target_feature(enable = "neon")]
unsafe fn load<const W: usize>(first: *const u8, stride: usize, start: usize) -> uint8x16_t {
    // SAFETY: only pixels of the block are read.
    unsafe {
        let row = |down: usize| first.add((start / W + down) * stride + start % W);
        let word = |down: usize| u64::from(row(down).cast::<u32>().read_unaligned());
        match W {
            4 => vcombine_u8(
                vcreate_u8(word(0) | word(1) << 32),
                vcreate_u8(word(2) | word(3) << 32),
            ),
            8 => vcombine_u8(vld1_u8(row(0)), vld1_u8(row(1))),
            _ => vld1q_u8(row(0)),
        }
    }
}

/// The SAD between `source` and what `pixels` gives for each 16 of them.
#[inline]
#[target_feature(enable = "neon")]
fn sum<const W: usize, const H: usize>(
    source: &Patch<W, H>,
    pixels: impl Fn(usize) -> uint8x16_t,
) -> u32 {
    let mut total = 0;
    // A 16-bit lane holds the differences of 256 pixels, and there are eight lanes.
    for (part, own) in source.as_flattened().chunks(2048).enumerate() {
        let mut sums = vdupq_n_u16(0);
        for (group, own) in own.as_chunks::<16>().0.iter().enumerate() {
            // SAFETY: `own` has 16 bytes.
            let own = unsafe { vld1q_u8(own.as_ptr()) };
            sums = vpadalq_u8(sums, vabdq_u8(own, pixels(2048 * part + 16 * group)));
        }
        total += vaddlvq_u16(sums);
    }
    total
}

#[target_feature(enable = "neon")]
pub(super) unsafe fn sad<const W: usize, const H: usize>(
    source: &Patch<W, H>,
    first: *const u8,
    stride: usize,
) -> u32 {
    // SAFETY: the caller vouches for the block.
    sum(source, |start| unsafe { load::<W>(first, stride, start) })
}

/// Each pair of `weights`, in sixteenths, is for a pixel and the one `step` bytes on. A second pair
/// is for the next row.
#[target_feature(enable = "neon")]
pub(super) unsafe fn blended_sad<const W: usize, const H: usize, const PAIRS: usize>(
    source: &Patch<W, H>,
    first: *const u8,
    stride: usize,
    step: usize,
    weights: [[u8; 2]; PAIRS],
) -> u32 {
    sum(source, |start| {
        let (mut low, mut high) = (vdupq_n_u16(0), vdupq_n_u16(0));
        for (tap, &weight) in weights.as_flattened().iter().enumerate() {
            // SAFETY: the caller vouches for the block at each tap.
            let pixels =
                unsafe { load::<W>(first.add(tap / 2 * stride + tap % 2 * step), stride, start) };
            low = vmlal_u8(low, vget_low_u8(pixels), vdup_n_u8(weight));
            high = vmlal_high_u8(high, pixels, vdupq_n_u8(weight));
        }
        vrshrn_high_n_u16::<4>(vrshrn_n_u16::<4>(low), high)
    })
}

/// Reads `STRIP` more columns.
#[target_feature(enable = "neon")]
pub(super) unsafe fn sads_across<const N: usize>(
    source: &Patch<N, N>,
    first: *const u8,
    stride: usize,
) -> [u16; STRIP] {
    let (mut low, mut high) = (vdupq_n_u16(0), vdupq_n_u16(0));
    for (y, row) in source.iter().enumerate() {
        for (x, &own) in row.iter().enumerate() {
            // SAFETY: the last byte read is number N - 1 + 15 of its row.
            let pixels = unsafe { vld1q_u8(first.add(y * stride + x)) };
            low = vabal_u8(low, vget_low_u8(pixels), vdup_n_u8(own));
            high = vabal_high_u8(high, pixels, vdupq_n_u8(own));
        }
    }
    let mut sums = [0; STRIP];
    // SAFETY: `sums` has 16 lanes.
    unsafe { vst1q_u16_x2(sums.as_mut_ptr(), uint16x8x2_t(low, high)) };
    sums
}

/// NEON takes the places of a ring one by one.
pub(super) unsafe fn ring_sads(
    _: &Patch<8, 8>,
    _: *const u8,
    _: usize,
    _: [[i32; 3]; 2],
) -> Option<[u32; LANES]> {
    None
}

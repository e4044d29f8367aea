//! The SAD kernels for x86-64. A block is taken 32 pixels at a time, in reading order.
//!
//! Each function reads a block of the source's size from `first`, with rows `stride` bytes apart, and
//! whatever more it says. The caller vouches for that memory, and for AVX2.

use std::arch::x86_64::*;

use mvflow_core::search::pattern::RING;

use super::{LANES, Patch, STRIP};

/// The pixels from number `start` of a block. A 4x4 block fills only the lower half.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn load<const W: usize, const H: usize>(
    first: *const u8,
    stride: usize,
    start: usize,
) -> __m256i {
    // SAFETY: only pixels of the block are read.
    unsafe {
        let half = |start: usize| {
            let row = |down: usize| first.add((start / W + down) * stride + start % W);
            let word = |down: usize| row(down).cast::<i32>().read_unaligned();
            match W {
                _ if start >= W * H => _mm_setzero_si128(),
                4 => _mm_setr_epi32(word(0), word(1), word(2), word(3)),
                8 => _mm_unpacklo_epi64(
                    _mm_loadl_epi64(row(0).cast()),
                    _mm_loadl_epi64(row(1).cast()),
                ),
                _ => _mm_loadu_si128(row(0).cast()),
            }
        };
        _mm256_set_m128i(half(start + 16), half(start))
    }
}

/// The SAD between `source` and what `pixels` gives for each 32 of them.
#[inline]
#[target_feature(enable = "avx2")]
fn sum<const W: usize, const H: usize>(
    source: &Patch<W, H>,
    pixels: impl Fn(usize) -> __m256i,
) -> u32 {
    let mut sums = _mm256_setzero_si256();
    for (group, own) in source.as_flattened().chunks(32).enumerate() {
        // SAFETY: each load is of the chunk's length, which is 16 only in a 4x4 block.
        let own = unsafe {
            match own.len() {
                32 => _mm256_loadu_si256(own.as_ptr().cast()),
                _ => _mm256_zextsi128_si256(_mm_loadu_si128(own.as_ptr().cast())),
            }
        };
        sums = _mm256_add_epi32(sums, _mm256_sad_epu8(own, pixels(32 * group)));
    }
    total(sums)
}

/// The sum of four 64-bit lanes, each under 2^30.
#[inline]
#[target_feature(enable = "avx2")]
fn total(sums: __m256i) -> u32 {
    let halves = _mm_add_epi32(
        _mm256_castsi256_si128(sums),
        _mm256_extracti128_si256::<1>(sums),
    );
    _mm_cvtsi128_si32(_mm_add_epi32(halves, _mm_unpackhi_epi64(halves, halves))) as u32
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) unsafe fn sad<const W: usize, const H: usize>(
    source: &Patch<W, H>,
    first: *const u8,
    stride: usize,
) -> u32 {
    // SAFETY: the caller vouches for the block.
    sum(source, |start| unsafe {
        load::<W, H>(first, stride, start)
    })
}

/// Each pair of `weights`, in sixteenths, is for a pixel and the one `step` bytes on. A second pair
/// is for the next row.
#[inline(never)]
#[target_feature(enable = "avx2")]
pub(super) unsafe fn blended_sad<const W: usize, const H: usize, const PAIRS: usize>(
    source: &Patch<W, H>,
    first: *const u8,
    stride: usize,
    step: usize,
    weights: [[u8; 2]; PAIRS],
) -> u32 {
    sum(source, |start| {
        let (mut low, mut high) = (_mm256_setzero_si256(), _mm256_setzero_si256());
        for (row, &pair) in weights.iter().enumerate() {
            // SAFETY: the caller vouches for the block at each tap.
            let (a, b) = unsafe {
                let tap = first.add(row * stride);
                (
                    load::<W, H>(tap, stride, start),
                    load::<W, H>(tap.add(step), stride, start),
                )
            };
            let pair = _mm256_set1_epi16(i16::from_le_bytes(pair));
            low = _mm256_add_epi16(low, _mm256_maddubs_epi16(_mm256_unpacklo_epi8(a, b), pair));
            high = _mm256_add_epi16(high, _mm256_maddubs_epi16(_mm256_unpackhi_epi8(a, b), pair));
        }
        _mm256_packus_epi16(rounded_sixteenth(low), rounded_sixteenth(high))
    })
}

/// `(sum + 8) >> 4` in each 16-bit lane, as a rounded product with 15 fraction bits.
#[inline]
#[target_feature(enable = "avx2")]
fn rounded_sixteenth(sums: __m256i) -> __m256i {
    _mm256_mulhrs_epi16(sums, _mm256_set1_epi16(1 << 11))
}

/// At the steps of [`RING`] among three `places` on each axis, which are 0 to 7 quarter pixels from
/// `first`. Reads ten rows of sixteen. A sample is rounded only once, so each filter across serves a
/// column of places: on both rings, that took a quarter off the time of refinement.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) unsafe fn ring_sads(
    source: &Patch<8, 8>,
    first: *const u8,
    stride: usize,
    [columns, rows]: [[i32; 3]; 2],
) -> Option<[u32; LANES]> {
    // Each register holds a row in its lower half, and the row four further down in its upper.
    let mut filtered = [[_mm256_setzero_si256(); 6]; 3];
    let pairs: __m256i = bytemuck::cast([[0_u8, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8]; 2]);
    for (column, x) in filtered.iter_mut().zip(columns) {
        let order = _mm256_add_epi8(pairs, _mm256_set1_epi8((x >> 2) as i8));
        let taps = _mm256_set1_epi16(((x & 3) << 8 | (4 - (x & 3))) as i16);
        for (y, sums) in column.iter_mut().enumerate() {
            // SAFETY: the caller vouches for these rows.
            let pixels = unsafe {
                _mm256_loadu2_m128i(
                    first.add((y + 4) * stride).cast(),
                    first.add(y * stride).cast(),
                )
            };
            *sums = _mm256_maddubs_epi16(_mm256_shuffle_epi8(pixels, order), taps);
        }
    }
    let [a, b, c, d]: [__m128i; 4] = bytemuck::cast(*source);
    let own = [_mm256_set_m128i(c, a), _mm256_set_m128i(d, b)];
    let mut sads = [0; LANES];
    for (sad, [right, down]) in sads.iter_mut().zip(RING) {
        let y = rows[(down + 1) as usize];
        let sums = &filtered[(right + 1) as usize][(y >> 2 & 1) as usize..];
        let below = _mm256_set1_epi16((y & 3) as i16);
        let above = _mm256_sub_epi16(_mm256_set1_epi16(4), below);
        let row = |y: usize| {
            let sum = _mm256_add_epi16(
                _mm256_mullo_epi16(sums[y], above),
                _mm256_mullo_epi16(sums[y + 1], below),
            );
            rounded_sixteenth(sum)
        };
        let two = |pair: usize| {
            _mm256_sad_epu8(
                own[pair],
                _mm256_packus_epi16(row(2 * pair), row(2 * pair + 1)),
            )
        };
        *sad = total(_mm256_add_epi32(two(0), two(1)));
    }
    Some(sads)
}

/// Reads `STRIP + 4` more columns.
#[target_feature(enable = "avx2")]
pub(super) unsafe fn sads_across<const N: usize>(
    source: &Patch<N, N>,
    first: *const u8,
    stride: usize,
) -> [u16; STRIP] {
    let mut sums = _mm256_setzero_si256();
    for (y, row) in source.iter().enumerate() {
        for (quad, &own) in row.as_chunks::<4>().0.iter().enumerate() {
            // SAFETY: the last byte read is number N - 4 + 8 + 15 of its row.
            let pixels = unsafe {
                let left = first.add(y * stride + 4 * quad);
                _mm256_loadu2_m128i(left.add(8).cast(), left.cast())
            };
            // Each half slides four source pixels over eight places.
            let own = _mm256_set1_epi32(i32::from_le_bytes(own));
            sums = _mm256_add_epi16(sums, _mm256_mpsadbw_epu8::<0>(pixels, own));
        }
    }
    bytemuck::cast(sums)
}

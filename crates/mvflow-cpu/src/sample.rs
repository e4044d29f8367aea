//! Bicubic sampling of a plane, which every job that moves pixels shares. It is the twin of
//! `wgsl/common/sample.wgsl`.
//!
//! The kernel is Keys's with a = -0.75, as in OpenCV. Positions have [`POSITION_BITS`] fraction bits,
//! and may lie anywhere: beyond the plane, its edge repeats.

use mvflow_core::frame::{POSITION_BITS, PlanarFrame, PlaneView, TAP_BITS};
use rayon::prelude::*;

/// One whole sample, as a position.
const ONE: i32 = 1 << POSITION_BITS;

/// Samples that are filtered side by side. More than two AVX2 registers of them gain nothing.
pub(crate) const LANES: usize = 16;

/// Samples in one parallel task. Fewer spend more time waking threads than filtering.
const SAMPLES_PER_TASK: usize = 16 * 1024;

/// The sample of `plane` at `position`. For more than a few, [`sample_row`] is several times faster.
pub fn sample(plane: &PlaneView<'_>, [x, y]: [i32; 2]) -> u16 {
    let size = plane.layout.size;
    let (x, y) = (inside(x, size.width), inside(y, size.height));
    let (across, down) = (taps(x), taps(y));
    let square = square_at(plane, [x, y]);
    let rows = square.map(|row| filter(row.map(i32::from), across));
    round(filter(rows, down), plane.layout.largest)
}

/// Fills `samples` with those of `plane` at `xs` and `ys`, which must be as long.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn sample_row(plane: &PlaneView, xs: &[i32], ys: &[i32], samples: &mut [u16]) {
    assert!(xs.len() == samples.len() && ys.len() == samples.len());
    let ((xs, last_xs), (ys, last_ys)) = (xs.as_chunks(), ys.as_chunks());
    let (samples, last_samples) = samples.as_chunks_mut();
    for ((samples, xs), ys) in samples.iter_mut().zip(xs).zip(ys) {
        *samples = sample_lanes(plane, xs, ys);
    }
    let rest = last_samples.len();
    if rest > 0 {
        let padded = |last: &[i32]| std::array::from_fn(|lane| last[lane.min(rest - 1)]);
        let lanes = sample_lanes(plane, &padded(last_xs), &padded(last_ys));
        last_samples.copy_from_slice(&lanes[..rest]);
    }
}

/// Makes the rows of plane `index` in parallel. `row` is given a task's own scratch value from
/// `scratch`, the row's number, and room for its samples, all of which it must write.
pub fn fill_plane<S>(
    frame: &mut PlanarFrame,
    index: usize,
    scratch: impl Fn() -> S + Sync,
    row: impl Fn(&mut S, u32, &mut [u16]) + Sync,
) {
    let layout = frame.layout().planes()[index];
    let (width, stride) = (layout.size.width as usize, 4 * layout.stride as usize);
    let rows_per_task = SAMPLES_PER_TASK.div_ceil(width);
    let tasks = (frame.plane_bytes_mut(index)).par_chunks_mut(rows_per_task * stride);
    tasks.enumerate().for_each(|(task, rows)| {
        let (mut scratch, mut wide) = (scratch(), vec![0; width]);
        for (y, bytes) in ((task * rows_per_task) as u32..).zip(rows.chunks_mut(stride)) {
            if layout.is_deep {
                row(
                    &mut scratch,
                    y,
                    &mut bytemuck::cast_slice_mut(bytes)[..width],
                );
            } else {
                row(&mut scratch, y, &mut wide);
                (bytes.iter_mut().zip(&wide)).for_each(|(byte, &sample)| *byte = sample as u8);
            }
        }
    });
}

/// Only the loads go lane by lane; the compiler vectorises the loops before and after them.
#[inline(always)]
pub(crate) fn sample_lanes(
    plane: &PlaneView<'_>,
    xs: &[i32; LANES],
    ys: &[i32; LANES],
) -> [u16; LANES] {
    let layout = plane.layout;
    let (mut xs, mut ys) = (*xs, *ys);
    for lane in 0..LANES {
        xs[lane] = inside(xs[lane], layout.size.width);
        ys[lane] = inside(ys[lane], layout.size.height);
    }
    let mut samples = [0; LANES];
    if layout.is_deep {
        let rows = gather::<8>(plane, &xs, &ys);
        for lane in 0..LANES {
            let across = taps(xs[lane]);
            let sum = |row: &[[u8; 8]; LANES]| {
                let all = u64::from_le_bytes(row[lane]);
                let (left, right) = (all as u32, (all >> 32) as u32);
                let halves = [left & 0xffff, left >> 16, right & 0xffff, right >> 16];
                filter(halves.map(u32::cast_signed), across)
            };
            let sums = [sum(&rows[0]), sum(&rows[1]), sum(&rows[2]), sum(&rows[3])];
            samples[lane] = round(filter(sums, taps(ys[lane])), layout.largest);
        }
    } else {
        let rows = gather::<4>(plane, &xs, &ys);
        for lane in 0..LANES {
            let across = taps(xs[lane]);
            let sum = |row: &[[u8; 4]; LANES]| {
                let all = i32::from_le_bytes(row[lane]);
                let bytes = [all & 255, all >> 8 & 255, all >> 16 & 255, all >> 24 & 255];
                filter(bytes, across)
            };
            let sums = [sum(&rows[0]), sum(&rows[1]), sum(&rows[2]), sum(&rows[3])];
            samples[lane] = round(filter(sums, taps(ys[lane])), layout.largest);
        }
    }
    samples
}

/// For each of the four rows about each lane's position, the `BYTES` of its four samples.
#[inline(always)]
fn gather<const BYTES: usize>(
    plane: &PlaneView<'_>,
    xs: &[i32; LANES],
    ys: &[i32; LANES],
) -> [[[u8; BYTES]; LANES]; 4] {
    let (size, stride) = (plane.layout.size, 4 * plane.layout.stride as usize);
    let (mut starts, mut is_clear) = ([0_u32; LANES], true);
    for lane in 0..LANES {
        let left = (xs[lane] >> POSITION_BITS).wrapping_sub(1) as u32;
        let top = (ys[lane] >> POSITION_BITS).wrapping_sub(1) as u32;
        is_clear &= (left < size.width.saturating_sub(3)) & (top < size.height.saturating_sub(3));
        starts[lane] =
            (top.wrapping_mul(stride as u32)).wrapping_add(left.wrapping_mul(BYTES as u32 / 4));
    }
    let mut rows = [[[0; BYTES]; LANES]; 4];
    if is_clear {
        // Four slices of one length, so that one bounds check serves a lane's four loads.
        let length = plane.bytes.len() - 3 * stride;
        let from = [0, 1, 2, 3].map(|row| &plane.bytes[row * stride..][..length]);
        for lane in 0..LANES {
            let start = starts[lane] as usize;
            for row in 0..4 {
                rows[row][lane].copy_from_slice(&from[row][start..start + BYTES]);
            }
        }
        return rows;
    }
    for lane in 0..LANES {
        for (row, samples) in rows.iter_mut().zip(square_at(plane, [xs[lane], ys[lane]])) {
            for (bytes, sample) in row[lane].chunks_mut(BYTES / 4).zip(samples) {
                bytes.copy_from_slice(&sample.to_le_bytes()[..BYTES / 4]);
            }
        }
    }
    rows
}

/// The 4x4 samples about a position that is [`inside`].
#[inline(always)]
fn square_at(plane: &PlaneView<'_>, [x, y]: [i32; 2]) -> [[u16; 4]; 4] {
    let size = plane.layout.size;
    let about = |position: i32, step: usize, length: u32| {
        ((position >> POSITION_BITS) + step as i32 - 1)
            .min(length as i32 - 1)
            .max(0) as u32
    };
    let mut square = [[0; 4]; 4];
    for (down, row) in square.iter_mut().enumerate() {
        let y = about(y, down, size.height);
        for (across, sample) in row.iter_mut().enumerate() {
            let x = about(x, across, size.width) as usize;
            *sample = match plane.layout.is_deep {
                true => plane.row::<u16>(y)[x],
                false => plane.row::<u8>(y)[x].into(),
            };
        }
    }
    square
}

/// The nearest position between the first and the last of `length` samples.
#[inline(always)]
fn inside(position: i32, length: u32) -> i32 {
    position
        .min((length.wrapping_sub(1) << POSITION_BITS) as i32)
        .max(0)
}

/// The four taps about `position`, with [`TAP_BITS`] fraction bits. They sum to exactly one.
///
/// With t the fraction, the outer two are -0.75 t (1 - t)² and -0.75 t² (1 - t), and the inner two
/// make up for them about the smooth step 3 t² - 2 t³. Nothing here overflows: the operations wrap
/// only so that builds with overflow checks still vectorise.
#[inline(always)]
fn taps(position: i32) -> [i32; 4] {
    use std::num::Wrapping as W;

    // A product of three positions has this many bits more than a tap.
    const SURPLUS: usize = (3 * POSITION_BITS - TAP_BITS) as usize;
    let rounded = |value: W<i32>, bits: usize| (value + W(1 << (bits - 1))) >> bits;
    let t = W(position & (ONE - 1));
    let both = W(3) * t * (W(ONE) - t);
    let before = rounded(both * (W(ONE) - t), SURPLUS + 2);
    let after = rounded(both * t, SURPLUS + 2);
    let step = rounded(t * t * (W(3 * ONE) - t - t), SURPLUS);
    [
        (-before).0,
        (W(1 << TAP_BITS) - step + after).0,
        (step + before).0,
        (-after).0,
    ]
}

/// Two passes over 16-bit samples stay under 1.6e9.
#[inline(always)]
fn filter([a, b, c, d]: [i32; 4], [p, q, r, s]: [i32; 4]) -> i32 {
    (a.wrapping_mul(p).wrapping_add(b.wrapping_mul(q)))
        .wrapping_add(c.wrapping_mul(r).wrapping_add(d.wrapping_mul(s)))
}

#[inline(always)]
fn round(sum: i32, largest: u32) -> u16 {
    let nearest = sum.wrapping_add(1 << (2 * TAP_BITS - 1)) >> (2 * TAP_BITS);
    nearest.min(largest as i32).max(0) as u16
}

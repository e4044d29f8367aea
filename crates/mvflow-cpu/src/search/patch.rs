//! Blocks of pixels, read from anywhere in or beyond a frame.

use std::cell::Cell;
use std::iter::repeat_n;

use mvflow_core::{Plane, Size};

use super::Pair;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::Ints;

/// `H` rows of `W` pixels. They are contiguous so that loops over them vectorise.
pub(crate) type Patch<const W: usize, const H: usize> = [[u8; W]; H];

/// Columns of border beyond a block's side, for reads that are wider than the block.
const EXTRA_COLUMNS: usize = 20;

/// The pixels of `plane` from `corner` on, with its last column and row repeated.
// Inlined, the copy is split into single bytes, which doubles the time of a refinement.
#[inline(never)]
pub(super) fn patch_of<const W: usize, const H: usize>(plane: Plane, corner: Pair) -> Patch<W, H> {
    let (left, top) = (corner[0] as usize, corner[1] as u32);
    let mut patch = [[0; W]; H];
    let Size { width, height } = plane.size();
    // Without a check for each row, this takes a fifth of the time.
    if let Some(all) = plane.as_contiguous()
        && left + W <= width as usize
        && top as usize + H <= height as usize
    {
        let inside = &all[top as usize * width as usize + left..];
        for (y, pixels) in patch.iter_mut().enumerate() {
            pixels.copy_from_slice(&inside[y * width as usize..][..W]);
        }
        return patch;
    }
    for (y, pixels) in patch.iter_mut().enumerate() {
        let row = plane.row(top.wrapping_add(y as u32).min(height - 1));
        if left + W <= width as usize {
            pixels.copy_from_slice(&row[left..][..W]);
        } else {
            copy_past_end(row, left, pixels);
        }
    }
    patch
}

#[cold]
fn copy_past_end(row: &[u8], left: usize, pixels: &mut [u8]) {
    for (x, pixel) in (left..).zip(pixels) {
        *pixel = row[x.min(row.len() - 1)];
    }
}

/// The most that a thread keeps for its next [`Padded`] plane, which is enough for 4K.
const MAX_SPARE_BYTES: usize = 10 << 20;

thread_local! {
    /// New pages for every plane would add 2 ms to a search at 1080p.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// A copy of a plane with its edge pixels repeated around it.
pub(crate) struct Padded {
    pixels: Vec<u8>,
    stride: usize,
    /// The width and height without the border.
    size: Pair,
    /// Columns and rows of border on each side, and the size of the largest read. A read further out
    /// is all border, and so equals one that is not.
    margin: Pair,
}

impl Drop for Padded {
    fn drop(&mut self) {
        if self.pixels.capacity() <= MAX_SPARE_BYTES {
            // A thread that is ending keeps nothing.
            let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.pixels)));
        }
    }
}

impl Padded {
    /// For blocks of `side` pixels, or for the parts of a macroblock.
    pub(crate) fn new(plane: Plane, side: u32) -> Self {
        let side = side.max(16) as usize;
        let [across, down] = [side + EXTRA_COLUMNS, side + 2];
        let Size { width, height } = plane.size();
        let (stride, rows) = (width as usize + 2 * across, height as usize + 2 * down);
        let mut pixels = SPARE.try_with(Cell::take).unwrap_or_default();
        pixels.clear();
        pixels.reserve_exact(stride * rows);
        for y in 0..rows {
            let row = plane.row((y.saturating_sub(down) as u32).min(height - 1));
            pixels.extend(repeat_n(row[0], across));
            pixels.extend_from_slice(row);
            pixels.extend(repeat_n(row[row.len() - 1], across));
        }
        Self {
            pixels,
            stride,
            size: [width as i32, height as i32],
            margin: [across as i32, down as i32],
        }
    }

    /// All the pixels and their stride, for reads of `width` by `height`. From any
    /// [`start`](Self::start), such a read lies within them.
    #[inline(always)]
    pub(super) fn readable(&self, width: usize, height: usize) -> (&[u8], usize) {
        assert!(width <= self.margin[0] as usize && height <= self.margin[1] as usize);
        (&self.pixels, self.stride)
    }

    /// The index of the first pixel of a read at `corner`.
    #[inline(always)]
    pub(super) fn start(&self, [x, y]: Pair) -> u32 {
        let x = x.min(self.size[0]).wrapping_add(self.margin[0]).max(0) as u32;
        let y = y.min(self.size[1]).wrapping_add(self.margin[1]).max(0) as u32;
        y.wrapping_mul(self.stride as u32).wrapping_add(x)
    }

    /// The [`start`](Self::start) of each.
    #[inline(always)]
    pub(super) fn starts(&self, corners: Xys) -> Ints {
        let [size, margin] = bytemuck::cast::<_, [Xy; 2]>([self.size, self.margin]);
        let Xys { x, y } = corners.clamp(margin * -1, size) + margin;
        y * self.stride as u32 + x
    }

    /// The pixels whose top-left corner is at `corner`.
    #[inline(always)]
    pub(crate) fn patch<const W: usize, const H: usize>(&self, corner: Pair) -> Patch<W, H> {
        let (pixels, stride) = self.readable(W, H);
        let pixels = &pixels[self.start(corner) as usize..];
        let mut patch = [[0; W]; H];
        for (y, row) in patch.iter_mut().enumerate() {
            row.copy_from_slice(&pixels[y.wrapping_mul(stride)..][..W]);
        }
        patch
    }

    /// The pixels at `origin` moved by `vector` quarter pixels: bilinear, with one rounding.
    #[inline(always)]
    pub(crate) fn sample<const W: usize, const H: usize>(
        &self,
        origin: Pair,
        vector: Pair,
    ) -> Patch<W, H> {
        let [x, y] = [origin[0] + (vector[0] >> 2), origin[1] + (vector[1] >> 2)];
        let [right, down] = [(vector[0] & 3) as u16, (vector[1] & 3) as u16];
        if [right, down] == [0, 0] {
            return self.patch([x, y]);
        }
        let mut sums = [[8_u16; W]; H];
        for (corner, weight) in [
            ([x, y], (4 - right) * (4 - down)),
            ([x + 1, y], right * (4 - down)),
            ([x, y + 1], (4 - right) * down),
            ([x + 1, y + 1], right * down),
        ] {
            if weight == 0 {
                continue;
            }
            let patch = self.patch::<W, H>(corner);
            for (sum, &pixel) in sums.as_flattened_mut().iter_mut().zip(patch.as_flattened()) {
                *sum = sum.wrapping_add(weight.wrapping_mul(pixel.into()));
            }
        }
        let mut patch = [[0; W]; H];
        for (pixel, sum) in patch.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *pixel = (sum >> 4) as u8;
        }
        patch
    }
}

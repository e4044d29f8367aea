//! Blocks of pixels, read from anywhere in or beyond a frame.

use std::iter::repeat_n;

use mvflow_core::Plane;

use super::Pair;

/// `H` rows of `W` pixels. They are contiguous so that loops over them vectorise.
pub(crate) type Patch<const W: usize, const H: usize> = [[u8; W]; H];

/// A copy of a plane with its edge pixels repeated around it.
pub(crate) struct Padded {
    pixels: Vec<u8>,
    stride: usize,
    /// The width and height without the border.
    size: Pair,
    /// Pixels of border on each side, and the side of the largest patch. A patch further out is all
    /// border, and so equals one that is not.
    margin: usize,
}

impl Padded {
    /// For blocks of `side` pixels, or for the parts of a macroblock.
    pub(crate) fn new(plane: Plane, side: u32) -> Self {
        let margin = side.max(16) as usize;
        let size = [plane.size().width as i32, plane.size().height as i32];
        let [stride, rows] = size.map(|length| length as usize + 2 * margin);
        let mut pixels = Vec::with_capacity(stride * rows);
        for y in 0..rows {
            let row = plane.row((y.saturating_sub(margin) as u32).min(size[1] as u32 - 1));
            pixels.extend(repeat_n(row[0], margin));
            pixels.extend_from_slice(row);
            pixels.extend(repeat_n(row[row.len() - 1], margin));
        }
        Self {
            pixels,
            stride,
            size,
            margin,
        }
    }

    /// The pixels whose top-left corner is at `corner`.
    #[inline(always)]
    pub(crate) fn patch<const W: usize, const H: usize>(&self, corner: Pair) -> Patch<W, H> {
        let margin = self.margin as i32;
        let x = (corner[0].max(-margin).min(self.size[0]) + margin) as usize;
        let y = (corner[1].max(-margin).min(self.size[1]) + margin) as usize;
        let mut start = y * self.stride + x;
        let mut patch = [[0; W]; H];
        for row in &mut patch {
            row.copy_from_slice(&self.pixels[start..start.wrapping_add(W)]);
            start = start.wrapping_add(self.stride);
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

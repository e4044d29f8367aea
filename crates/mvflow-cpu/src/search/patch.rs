//! Blocks of pixels, read from anywhere in or beyond a frame.

use mvflow_core::Plane;

use super::Pair;

/// Pixels of border on each side: a block further out is all border, and so equals one that is not.
const MARGIN: usize = 16;

/// `H` rows of `W` pixels. They are contiguous so that loops over them vectorise.
pub(super) type Patch<const W: usize, const H: usize> = [[u8; W]; H];

/// A copy of a plane with its edge pixels repeated around it.
pub(super) struct Padded {
    pixels: Vec<u8>,
    stride: usize,
    /// The width and height without the border.
    size: Pair,
}

impl Padded {
    pub(super) fn new(plane: Plane) -> Self {
        let size = [plane.size().width as i32, plane.size().height as i32];
        let [stride, rows] = size.map(|length| length as usize + 2 * MARGIN);
        let mut pixels = Vec::with_capacity(stride * rows);
        for y in 0..rows {
            let row = plane.row((y.saturating_sub(MARGIN) as u32).min(size[1] as u32 - 1));
            pixels.extend([row[0]; MARGIN]);
            pixels.extend_from_slice(row);
            pixels.extend([row[row.len() - 1]; MARGIN]);
        }
        Self {
            pixels,
            stride,
            size,
        }
    }

    /// The pixels whose top-left corner is at `corner`.
    #[inline(always)]
    pub(super) fn patch<const W: usize, const H: usize>(&self, corner: Pair) -> Patch<W, H> {
        let margin = MARGIN as i32;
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
    pub(super) fn sample<const W: usize, const H: usize>(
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

//! Census codes: eight bits a pixel, each saying whether one nearby pixel is brighter.

use mvflow_core::{Plane, Size};
use rayon::prelude::*;

use super::field::Xy;
use super::schedule::MARGIN;

/// The pixels compared, lowest bit first. The near ones place a match exactly; the far ones see
/// through noise and blur.
const PATTERN: [[i32; 2]; 8] = [
    [4, 0],
    [-4, 0],
    [0, 4],
    [0, -4],
    [1, 1],
    [-1, -1],
    [1, -1],
    [-1, 1],
];

/// Pixels read to the left and right of a row.
const APRON: usize = MARGIN as usize + 4;

/// Rows in one parallel task, which copies eight more.
const ROWS_PER_TASK: usize = 64;

/// The codes of one level and of a margin around it, where the edge pixels repeat.
pub(super) struct Census {
    size: Size,
    stride: usize,
    codes: Vec<u8>,
}

impl Census {
    pub fn new(plane: Plane) -> Self {
        let size = plane.size();
        let stride = (size.width + 2 * MARGIN) as usize;
        let mut codes = vec![0; stride * (size.height + 2 * MARGIN) as usize];
        codes
            .par_chunks_mut(stride * ROWS_PER_TASK)
            .enumerate()
            .for_each(|(task, rows)| {
                let top = (task * ROWS_PER_TASK) as i32 - MARGIN as i32;
                encode(plane, top, stride, rows);
            });
        Self {
            size,
            stride,
            codes,
        }
    }

    pub fn contains(&self, pixel: Xy) -> bool {
        (pixel.x as u32) < self.size.width && (pixel.y as u32) < self.size.height
    }

    /// The bits in which the `SIDE` by `SIDE` windows around `here` and `there` differ, scaled to a
    /// 16x16 window. Neither centre may be outside the level, but for one pixel right or down.
    #[inline(always)]
    pub fn distance<const SIDE: usize>(&self, here: Xy, other: &Self, there: Xy) -> u32 {
        let (ours, theirs) = (self.window(here, SIDE), other.window(there, SIDE));
        let mut bits = 0u32;
        for row in 0..SIDE {
            for column in (0..SIDE).step_by(8) {
                let at = row.wrapping_mul(self.stride).wrapping_add(column);
                bits = bits.wrapping_add((eight(ours, at) ^ eight(theirs, at)).count_ones());
            }
        }
        bits * (256 / (SIDE * SIDE)) as u32
    }

    #[inline(always)]
    fn window(&self, centre: Xy, side: usize) -> &[u8] {
        let [x, y] = [centre.x, centre.y].map(|at| at as usize + MARGIN as usize - side / 2);
        &self.codes[y * self.stride + x..]
    }
}

#[inline(always)]
fn eight(codes: &[u8], at: usize) -> u64 {
    let mut bytes = [0; 8];
    bytes.copy_from_slice(&codes[at..at.wrapping_add(8)]);
    u64::from_ne_bytes(bytes)
}

/// Fills `rows`, the first of which is row `top` of the plane.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn encode(plane: Plane, top: i32, stride: usize, rows: &mut [u8]) {
    let last_row = plane.size().height as i32 - 1;
    let extended_stride = stride + 8;
    let count = rows.len() / stride;
    let mut extended = Vec::with_capacity(extended_stride * (count + 8));
    for y in top - 4..top + count as i32 + 4 {
        let row = plane.row(y.clamp(0, last_row) as u32);
        extended.extend([row[0]; APRON]);
        extended.extend(row);
        extended.extend([row[row.len() - 1]; APRON]);
    }
    for (y, codes) in (0..).zip(rows.chunks_mut(stride)) {
        let pixels = |[dx, dy]: [i32; 2]| {
            &extended[(y + 4 + dy) as usize * extended_stride + (4 + dx) as usize..]
        };
        for (bit, offset) in PATTERN.into_iter().enumerate() {
            let mask = 1 << bit;
            for ((code, centre), other) in codes.iter_mut().zip(pixels([0, 0])).zip(pixels(offset))
            {
                *code |= if other > centre { mask } else { 0 };
            }
        }
    }
}

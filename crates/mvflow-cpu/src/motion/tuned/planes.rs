//! Numbers for each cell, with a border, so that a batch reads the cells around it without a test.

use mvflow_core::Size;

use super::batch::Batch;
use crate::motion::field::fill_rows;
use crate::motion::xy::Xy;
use crate::simd::{Ints, LANES, Simd};

/// `N` numbers for each cell of a grid, and of `BORDER` more cells on each side. A row has all of its
/// first numbers, then all of its second, and so on.
pub(super) struct Planes<const N: usize, const BORDER: usize> {
    grid: Size,
    /// The numbers of one kind in a row.
    stride: u32,
    values: Vec<i32>,
}

impl<const N: usize, const BORDER: usize> Planes<N, BORDER> {
    /// The border is zero.
    #[inline(always)]
    pub fn from_batches(simd: Simd, grid: Size, each: impl Fn(Batch) -> [Ints; N] + Sync) -> Self {
        let width = grid.width as usize;
        let stride = width.next_multiple_of(LANES) + 2 * BORDER;
        let size = Size::new((N * stride) as u32, grid.height + 2 * BORDER as u32);
        let values = fill_rows(size, |row, values: &mut [i32]| {
            let y = row - BORDER as i32;
            if !Xy::new(0, y).is_inside(grid) {
                return;
            }
            simd.run(
                #[inline(always)]
                || {
                    for x in (0..width).step_by(LANES) {
                        let first = Xy::new(x as i32, y);
                        for (plane, lanes) in each(Batch { simd, first }).iter().enumerate() {
                            values[plane * stride + BORDER + x..][..LANES]
                                .copy_from_slice(&lanes.to_array());
                        }
                    }
                },
            );
            for plane in values.chunks_mut(stride) {
                plane[BORDER + width..].fill(0);
            }
        });
        Self {
            grid,
            stride: stride as u32,
            values,
        }
    }

    /// Gives each cell of the border the numbers of the nearest cell of the grid.
    pub fn with_edges_repeated(mut self) -> Self {
        let (stride, row) = (self.stride as usize, N * self.stride as usize);
        let (right, bottom) = (
            BORDER + self.grid.width as usize,
            BORDER + self.grid.height as usize,
        );
        for plane in self.values[BORDER * row..bottom * row].chunks_mut(stride) {
            let (first, last) = (plane[BORDER], plane[right - 1]);
            plane[..BORDER].fill(first);
            plane[right..].fill(last);
        }
        for y in 0..BORDER {
            self.values
                .copy_within(BORDER * row..(BORDER + 1) * row, y * row);
            self.values
                .copy_within((bottom - 1) * row..bottom * row, (bottom + y) * row);
        }
        self
    }

    #[inline(always)]
    fn index_of(&self, cell: Xy) -> u32 {
        let Xy { x, y } = cell + Xy::new(BORDER as i32, BORDER as i32);
        (y as u32)
            .wrapping_mul(N as u32 * self.stride)
            .wrapping_add(x as u32)
    }

    /// The numbers of the cells that are `offset` away from a batch's.
    #[inline(always)]
    pub fn read(&self, batch: Batch, offset: Xy) -> [Ints; N] {
        let (first, stride) = (
            self.index_of(batch.first + offset) as usize,
            self.stride as usize,
        );
        let values = &self.values[first..first + (N - 1) * stride + LANES];
        let mut planes = [batch.simd.splat(0); N];
        for (plane, ints) in planes.iter_mut().enumerate() {
            let mut lanes = [0; LANES];
            lanes.copy_from_slice(&values[plane * stride..plane * stride + LANES]);
            *ints = batch.simd.ints(lanes);
        }
        planes
    }

    /// One cell's numbers.
    #[inline(always)]
    pub fn at(&self, cell: Xy) -> [i32; N] {
        std::array::from_fn(|plane| {
            self.values[self.index_of(cell) as usize + plane * self.stride as usize]
        })
    }
}

//! Eight neighbouring cells of a row, and what they read of a field.

use bytemuck::{Zeroable, cast};
use mvflow_core::motion::schedule::Stage;

use super::affines::middles;
use super::xys::Xys;
use crate::motion::field::{Field, fill_rows};
use crate::motion::xy::Xy;
use crate::simd::{Ints, LANES, ShortPairs, Simd};

/// The cells from `first` on. Lanes past the row's end are worked out too, and thrown away.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub simd: Simd,
    pub first: Xy,
}

impl Batch {
    #[inline(always)]
    pub fn cells(self) -> Xys {
        Xys::row_from(self.simd, self.first)
    }

    /// Each cell's [`centre`](crate::motion::field::centre).
    #[inline(always)]
    pub fn centres(self, stage: &Stage) -> Xys {
        middles(self.cells(), stage.cell).within(stage.size)
    }

    /// The whole-pixel vectors of the cells that are `offset` away.
    #[inline(always)]
    pub fn vectors(self, field: &Field<Xy>, offset: Xy) -> ShortPairs {
        self.simd.short_pairs(cast(self.values(field, offset)))
    }

    /// The numbers of the cells that are `offset` away.
    #[inline(always)]
    pub fn numbers(self, field: &Field<u32>, offset: Xy) -> Ints {
        self.simd.ints(cast(self.values(field, offset)))
    }

    #[inline(always)]
    fn values<T: Copy + Send>(self, field: &Field<T>, offset: Xy) -> [T; LANES] {
        let first = self.first + offset;
        let width = field.grid.width as usize;
        let row = &field.values[Xy::new(0, first.y).index_in(field.grid)..][..width];
        nearest_values(row, first.x)
    }
}

/// The values of a row that are nearest to the eight columns from `first` on.
#[inline(always)]
pub(crate) fn nearest_values<T: Copy>(row: &[T], first: i32) -> [T; LANES] {
    #[cold]
    fn clamped<T: Copy>(row: &[T], first: i32) -> [T; LANES] {
        std::array::from_fn(|lane| row[((first + lane as i32).max(0) as usize).min(row.len() - 1)])
    }
    match row.get(first as usize..).and_then(<[T]>::first_chunk) {
        Some(values) => *values,
        None => clamped(row, first),
    }
}

/// Fills `values`, of which there are eight except at a row's end, from the first lanes.
#[inline(always)]
pub(crate) fn store_first<T: Copy>(lanes: [T; LANES], values: &mut [T]) {
    match values.first_chunk_mut() {
        Some(values) => *values = lanes,
        None => values.copy_from_slice(&lanes[..values.len()]),
    }
}

impl<T: Copy + Send + Zeroable> Field<T> {
    #[inline(always)]
    pub(super) fn from_batches(
        simd: Simd,
        stage: &Stage,
        each: impl Fn(Batch) -> [T; LANES] + Sync,
    ) -> Self {
        let values = fill_rows(stage.grid(), |y, row: &mut [T]| {
            simd.run(
                #[inline(always)]
                || {
                    for (x, values) in (0..).step_by(LANES).zip(row.chunks_mut(LANES)) {
                        let first = Xy::new(x, y);
                        store_first(each(Batch { simd, first }), values);
                    }
                },
            );
        });
        Self {
            stage: *stage,
            grid: stage.grid(),
            values,
        }
    }
}

impl Field<Xy> {
    /// The whole-pixel vector [`at_pixel`](Self::at_pixel), for each of `pixels`.
    #[inline(always)]
    pub(super) fn at_pixels(&self, pixels: Xys) -> ShortPairs {
        let indices = (pixels >> self.stage.cell.trailing_zeros()).index_in(self.grid);
        let mut vectors = [Xy::default(); LANES];
        for (vector, &index) in vectors.iter_mut().zip(indices.indices()) {
            *vector = self.values[index as usize];
        }
        pixels.simd().short_pairs(cast(vectors))
    }
}

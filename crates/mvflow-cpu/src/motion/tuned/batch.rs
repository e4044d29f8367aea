//! Eight neighbouring cells of a row, and what they read of a field.

use bytemuck::{Zeroable, cast};
use mvflow_core::motion::schedule::Stage;

use super::affines::middles;
use super::xys::Xys;
use crate::motion::field::{Field, View, fill_rows};
use crate::motion::xy::Xy;
use crate::simd::{LANES, ShortPairs, Simd};

/// The cells from `first` on. Lanes past the row's end are worked out too, and thrown away.
#[derive(Clone, Copy)]
pub(crate) struct Batch {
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

    /// The cells' whole-pixel vectors.
    #[inline(always)]
    pub fn vectors(self, field: &Field<Xy>) -> ShortPairs {
        let width = field.grid.width as usize;
        let row = &field.values[self.first.y as usize * width..][..width];
        (self.simd).short_pairs(cast(nearest_values(row, self.first.x)))
    }

    /// The opposite direction's vectors, where the cells' own `vectors` lead.
    #[inline(always)]
    pub(super) fn ways_back(self, view: &View, vectors: ShortPairs) -> ShortPairs {
        let Field {
            stage,
            grid,
            values,
        } = view.opposite;
        let there = self.centres(stage) + Xys::widen(vectors);
        let indices = (there >> stage.cell.trailing_zeros()).index_in(*grid);
        let mut ways_back = [Xy::default(); LANES];
        for (vector, &index) in ways_back.iter_mut().zip(indices.indices()) {
            *vector = values[index as usize];
        }
        self.simd.short_pairs(cast(ways_back))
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
    // Inlined, this would be merged with the other arm into one call of `memcpy`.
    #[cold]
    #[inline(never)]
    fn partial<T: Copy>(lanes: [T; LANES], values: &mut [T]) {
        values.copy_from_slice(&lanes[..values.len()]);
    }
    match values.first_chunk_mut() {
        Some(values) => *values = lanes,
        None => partial(lanes, values),
    }
}

impl<T: Copy + Send + Zeroable> Field<T> {
    #[inline(always)]
    pub fn from_batches(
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

//! A value for each cell of a level, and what a pass sees of the search.

use bytemuck::Zeroable;
use mvflow_core::Size;
use mvflow_core::motion::schedule::Stage;
use rayon::prelude::*;

use super::affine::Affine;
use super::census::Census;
use super::xy::Xy;

/// Cells in one parallel task, at least. Fewer spend more time waking threads than matching.
const CELLS_PER_TASK: usize = 128;

/// `each` of every cell, row after row.
pub(crate) fn map_cells<T: Send>(grid: Size, each: impl Fn(Xy) -> T + Sync) -> Vec<T> {
    (0..grid.area() as u32)
        .into_par_iter()
        .with_min_len(CELLS_PER_TASK)
        .map(|index| {
            each(Xy::new(
                (index % grid.width) as i32,
                (index / grid.width) as i32,
            ))
        })
        .collect()
}

/// A value for every cell, row after row. `fill` is given a row's number, and writes its values.
pub(crate) fn fill_rows<T: Zeroable + Send>(
    grid: Size,
    fill: impl Fn(i32, &mut [T]) + Sync,
) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(grid.area());
    (values.par_chunks_mut(grid.width as usize).enumerate())
        .with_min_len(CELLS_PER_TASK.div_ceil(grid.width as usize))
        .for_each(|(y, row)| fill(y as i32, row));
    values
}

/// The pixel that a cell's window is centred on, which is always inside the level.
#[inline(always)]
pub(super) fn centre(stage: &Stage, cell: Xy) -> Xy {
    let side = stage.cell as i32;
    (cell * side + Xy::new(side / 2, side / 2)).within(stage.size)
}

/// One value for each cell of a stage.
pub(crate) struct Field<T> {
    pub stage: Stage,
    pub grid: Size,
    pub values: Vec<T>,
}

impl<T: Copy + Send> Field<T> {
    pub fn from_fn(stage: &Stage, value: impl Fn(Xy) -> T + Sync) -> Self {
        Self {
            stage: *stage,
            grid: stage.grid(),
            values: map_cells(stage.grid(), value),
        }
    }

    /// The value of the nearest cell of the grid.
    #[inline(always)]
    pub fn at(&self, cell: Xy) -> T {
        self.values[cell.index_in(self.grid)]
    }

    /// The value of the cell nearest to `pixel`.
    #[inline(always)]
    pub fn at_pixel(&self, pixel: Xy) -> T {
        self.at(pixel.map(|at| at >> self.stage.cell.trailing_zeros()))
    }
}

impl Field<Xy> {
    /// The same motion on the next finer level.
    pub fn descend(&self, finer: &Stage) -> Self {
        let (shift, grid) = (finer.shift_to(&self.stage), finer.grid());
        let values = fill_rows(grid, |y, row| {
            for (x, vector) in (0..).zip(row) {
                *vector = self.at(Xy::new(x >> shift, y >> shift)) * 2;
            }
        });
        Self {
            stage: *finer,
            grid,
            values,
        }
    }
}

/// The state of the search as one direction sees it.
pub(super) struct View<'a> {
    /// Both frames' codes, by the stage's height.
    pub codes: &'a [[Census; 2]],
    /// The frame whose cells these are.
    pub source: &'a Census,
    pub target: &'a Census,
    /// Whole-pixel vectors.
    pub field: &'a Field<Xy>,
    pub opposite: &'a Field<Xy>,
    /// The latest fit, which may be of a coarser stage.
    pub models: &'a Field<Affine>,
    /// 0 from the first frame to the second, and 1 for the reverse.
    pub direction: usize,
}

impl<'a> View<'a> {
    pub fn new(
        codes: &'a [[Census; 2]],
        [field, opposite]: [&'a Field<Xy>; 2],
        models: &'a Field<Affine>,
        direction: usize,
    ) -> Self {
        let frames = &codes[field.stage.height as usize];
        Self {
            codes,
            source: &frames[direction],
            target: &frames[1 - direction],
            field,
            opposite,
            models,
            direction,
        }
    }

    /// How far from its start a cell ends, going there and back.
    #[inline(always)]
    pub fn round_trip(&self, cell: Xy) -> u32 {
        let vector = self.field.at(cell);
        (vector
            + self
                .opposite
                .at_pixel(centre(&self.field.stage, cell) + vector))
        .length()
    }

    /// A vector of the first frame's, as this direction would have it.
    #[inline(always)]
    pub fn oriented(&self, vector: Xy) -> Xy {
        if self.direction == 0 {
            vector
        } else {
            vector * -1
        }
    }
}

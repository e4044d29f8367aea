//! Whole-pixel vectors on one level, and what a pass sees of them.

use std::ops::{Add, Mul, Sub};

use mvflow_core::Size;
use rayon::prelude::*;

use super::census::Census;
use super::schedule::{MAX_ROUND_TRIP, OUTSIDE_COST, Stage};

/// A pixel, a cell or a vector. Components stay far below 2^20, so the operators wrap only to spare
/// checked builds the checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Xy {
    pub x: i32,
    pub y: i32,
}

/// The eight neighbours, in the order that breaks ties.
pub(super) const AROUND: [Xy; 8] = [
    Xy::new(1, 0),
    Xy::new(-1, 0),
    Xy::new(0, 1),
    Xy::new(0, -1),
    Xy::new(1, 1),
    Xy::new(-1, -1),
    Xy::new(1, -1),
    Xy::new(-1, 1),
];

impl Xy {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub fn map(self, each: impl Fn(i32) -> i32) -> Self {
        Self::new(each(self.x), each(self.y))
    }

    /// The city-block length.
    pub fn length(self) -> u32 {
        self.x.unsigned_abs().wrapping_add(self.y.unsigned_abs())
    }

    /// The nearest position inside `size`.
    pub fn within(self, size: Size) -> Self {
        let nearest = |at: i32, side: u32| at.min(side as i32 - 1).max(0);
        Self::new(nearest(self.x, size.width), nearest(self.y, size.height))
    }

    /// The row-major index of the nearest position inside `size`.
    pub fn index_in(self, size: Size) -> usize {
        let Self { x, y } = self.within(size);
        y as usize * size.width as usize + x as usize
    }
}

impl Add for Xy {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x.wrapping_add(other.x), self.y.wrapping_add(other.y))
    }
}

impl Sub for Xy {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x.wrapping_sub(other.x), self.y.wrapping_sub(other.y))
    }
}

impl Mul<i32> for Xy {
    type Output = Self;
    fn mul(self, factor: i32) -> Self {
        self.map(|at| at.wrapping_mul(factor))
    }
}

/// Cells in one parallel task, at least. Fewer spend more time waking threads than matching.
const CELLS_PER_TASK: usize = 128;

/// `each` of every cell, row after row.
pub(super) fn map_cells<T: Send>(grid: Size, each: impl Fn(Xy) -> T + Sync) -> Vec<T> {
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

/// The pixel that a cell's window is centred on, which is always inside the level.
pub(super) fn centre(stage: &Stage, cell: Xy) -> Xy {
    let side = stage.cell as i32;
    cell.map(|at| at * side + side / 2).within(stage.size)
}

/// How badly the window around `centre` matches where `vector` takes it.
#[inline(always)]
pub(super) fn mismatch(
    stage: &Stage,
    [source, target]: [&Census; 2],
    centre: Xy,
    vector: Xy,
) -> u32 {
    let there = centre + vector;
    if !target.contains(there) {
        OUTSIDE_COST
    } else if stage.window() == 8 {
        source.distance::<8>(centre, target, there)
    } else {
        source.distance::<16>(centre, target, there)
    }
}

/// One vector for each cell of a stage.
pub(super) struct Field {
    pub stage: Stage,
    grid: Size,
    vectors: Vec<Xy>,
}

impl Field {
    pub fn from_fn(stage: &Stage, vector: impl Fn(Xy) -> Xy + Sync) -> Self {
        Self {
            stage: *stage,
            grid: stage.grid(),
            vectors: map_cells(stage.grid(), vector),
        }
    }

    /// The vector of the nearest cell of the grid.
    pub fn at(&self, cell: Xy) -> Xy {
        self.vectors[cell.index_in(self.grid)]
    }

    /// The vector of the cell nearest to `pixel`.
    pub fn at_pixel(&self, pixel: Xy) -> Xy {
        self.at(pixel.map(|at| at >> self.stage.cell.trailing_zeros()))
    }

    /// The same motion on the next finer level.
    pub fn descend(&self, finer: &Stage) -> Self {
        let shift = finer.shift_to(&self.stage);
        Self::from_fn(finer, |cell| self.at(cell.map(|at| at >> shift)) * 2)
    }
}

/// The state of the search as one direction sees it.
pub(super) struct View<'a> {
    /// The frame whose cells these are, and the other one.
    pub codes: [&'a Census; 2],
    pub field: &'a Field,
    pub opposite: &'a Field,
    /// Whether this is the direction from the second frame to the first.
    pub reversed: bool,
    round_trips: Vec<u32>,
}

impl<'a> View<'a> {
    pub fn new(codes: &'a [Census; 2], fields: &'a [Field; 2], from: usize) -> Self {
        let (field, opposite) = (&fields[from], &fields[1 - from]);
        let round_trips = map_cells(field.grid, |cell| {
            let vector = field.at(cell);
            (vector + opposite.at_pixel(centre(&field.stage, cell) + vector)).length()
        });
        Self {
            codes: [&codes[from], &codes[1 - from]],
            field,
            opposite,
            reversed: from == 1,
            round_trips,
        }
    }

    /// How far from its start the nearest cell ends, going there and back.
    pub fn round_trip(&self, cell: Xy) -> u32 {
        self.round_trips[cell.index_in(self.field.grid)]
    }

    pub fn confirmed(&self, cell: Xy) -> bool {
        self.round_trip(cell) <= MAX_ROUND_TRIP
    }
}

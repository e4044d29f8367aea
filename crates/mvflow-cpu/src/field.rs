//! Values on a grid of cells, read at any place between them. It is the twin of
//! `wgsl/common/cells.wgsl` and `wgsl/field/smooth_field.wgsl`.

use mvflow_core::Size;
use mvflow_core::field::{BETWEEN_BITS, FIELD_BITS, FIELD_CELL_BITS, search_settings};
use mvflow_core::frame::{POSITION_BITS, PlaneLayout};

use crate::motion;
use crate::motion::field::map_cells;
use crate::motion::xy::Xy;
use crate::pyramid::Pyramid;

/// From one cell to the next.
const WHOLE: i32 = 1 << BETWEEN_BITS;

/// A value for each cell of a frame.
pub(crate) struct Cells<T> {
    pub grid: Size,
    /// The cells' side is two to this power.
    pub bits: u32,
    pub values: Vec<T>,
}

impl<T: Copy + Send> Cells<T> {
    pub fn from_fn(frame: Size, bits: u32, value: impl Fn(Xy) -> T + Sync) -> Self {
        let grid = frame.cells(1 << bits);
        Self {
            grid,
            bits,
            values: map_cells(grid, value),
        }
    }

    /// The value of the nearest cell of the grid.
    #[inline(always)]
    pub fn at(&self, cell: Xy) -> T {
        self.values[cell.index_in(self.grid)]
    }
}

/// The cell whose centre is at or before `position`, and how far that is towards the next.
#[inline(always)]
fn place(position: i32, bits: u32) -> (i32, i32) {
    let half = 1 << (POSITION_BITS - 1);
    let at = (position + half - (half << bits)) >> (POSITION_BITS + bits - BETWEEN_BITS);
    (at >> BETWEEN_BITS, at & (WHOLE - 1))
}

/// One direction's motion between two frames, with [`FIELD_BITS`].
pub struct Field(pub(crate) Cells<Xy>);

impl Field {
    /// From the first frame to the second, and the reverse. Along each axis, a vector's two neighbours
    /// each weigh `smoothing` sixteenths.
    pub fn between([first, second]: [&Pyramid; 2], smoothing: u32) -> [Self; 2] {
        let tap = |step: i32| if step == 0 { 16 - 2 * smoothing } else { smoothing } as i32;
        motion::estimate(first, second, &search_settings(), None).map(|found| {
            Self(Cells::from_fn(first.size(), FIELD_CELL_BITS, |cell| {
                let weighted = around().map(|step| {
                    let vector = found.vectors[(cell + step).index_in(found.grid)];
                    Xy::new(vector.x.into(), vector.y.into()) * (tap(step.x) * tap(step.y))
                });
                // Quarter pixels, under taps that sum to 256.
                let sum = weighted.fold(Xy::default(), |sum, vector| sum + vector);
                sum.round_off(2 + 8 - FIELD_BITS).limited(i16::MAX.into())
            }))
        })
    }

    /// The bilinear vector at a position in the frame.
    pub(crate) fn at(&self, position: Xy) -> Xy {
        let [(x, right), (y, down)] = [position.x, position.y].map(|at| place(at, self.0.bits));
        let across =
            |y| self.0.at(Xy::new(x, y)) * (WHOLE - right) + self.0.at(Xy::new(x + 1, y)) * right;
        (across(y) * (WHOLE - down) + across(y + 1) * down).round_off(2 * BETWEEN_BITS)
    }

    /// The vector of the cell that holds a position.
    pub(crate) fn nearest(&self, position: Xy) -> Xy {
        self.0
            .at(position.map(|at| at >> (POSITION_BITS + FIELD_CELL_BITS)))
    }
}

/// The steps to a cell's eight neighbours and to itself.
pub(crate) fn around() -> impl Iterator<Item = Xy> {
    (0..9).map(|index| Xy::new(index % 3 - 1, index / 3 - 1))
}

/// Reads cells bilinearly under each sample of a plane's rows.
pub(crate) struct RowReader {
    plane: PlaneLayout,
    bits: u32,
    /// Each sample's place in `columns`, and its fraction.
    places: Vec<(usize, i32)>,
    /// One row's values, from the column before the grid to the one after it.
    columns: Vec<i32>,
}

impl RowReader {
    pub fn new<T>(plane: &PlaneLayout, cells: &Cells<T>) -> Self {
        let places = (0..plane.size.width).map(|x| {
            let (column, right) = place(plane.luma_position([x, 0])[0], cells.bits);
            ((column + 1) as usize, right)
        });
        Self {
            plane: *plane,
            bits: cells.bits,
            places: places.collect(),
            columns: vec![0; cells.grid.width as usize + 2],
        }
    }

    /// Fills `row` with the cells' `value`s under the samples from `first` on, with twice
    /// [`BETWEEN_BITS`] more bits.
    #[inline(always)]
    pub fn read(&mut self, first: [u32; 2], value: impl Fn(Xy) -> i32, row: &mut [i32]) {
        let (top, down) = place(self.plane.luma_position(first)[1], self.bits);
        let places = &self.places[first[0] as usize..][..row.len()];
        for column in places[0].0..places[row.len() - 1].0 + 2 {
            let at = |y| value(Xy::new(column as i32 - 1, y));
            self.columns[column] = at(top) * (WHOLE - down) + at(top + 1) * down;
        }
        for (sample, &(left, right)) in row.iter_mut().zip(places) {
            *sample = self.columns[left] * (WHOLE - right) + self.columns[left + 1] * right;
        }
    }

    /// Where in the plane the cells' `vector`s take the samples from `first` on.
    #[inline(always)]
    pub fn positions(
        &mut self,
        first: [u32; 2],
        vector: impl Fn(Xy) -> Xy,
        xs: &mut [i32],
        ys: &mut [i32],
    ) {
        self.read(first, |cell| vector(cell).x, xs);
        self.read(first, |cell| vector(cell).y, ys);
        let [across, down] = (self.plane.subsampling)
            .map(|halvings| FIELD_BITS + 2 * BETWEEN_BITS - POSITION_BITS + halvings);
        let [left, y] = first.map(|at| at as i32);
        for (x, (at_x, at_y)) in (left..).zip(xs.iter_mut().zip(ys)) {
            *at_x = (x << POSITION_BITS) + ((*at_x + (1 << (across - 1))) >> across);
            *at_y = (y << POSITION_BITS) + ((*at_y + (1 << (down - 1))) >> down);
        }
    }
}

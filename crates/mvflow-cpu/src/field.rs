//! Values on a grid of cells, read at any place between them. It is the twin of
//! `wgsl/common/cells.wgsl` and `wgsl/field/smooth_field.wgsl`.

use mvflow_core::Size;
use mvflow_core::field::{BETWEEN_BITS, FIELD_BITS, FIELD_CELL_BITS, search_settings};
use mvflow_core::frame::{POSITION_BITS, PlaneLayout};
use mvflow_core::motion::schedule::Effort;

use crate::motion::field::map_cells;
use crate::motion::xy::Xy;
use crate::motion::{self, Fitted};
use crate::pyramid::Pyramid;
use crate::simd::Simd;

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

/// The true motion between two frames, which fields are made from.
pub fn search(frames: [&Pyramid; 2]) -> Fitted {
    motion::search(
        Simd::detect(),
        frames,
        &search_settings(),
        Effort::Blocks,
        None,
    )
}

/// One direction's motion between two frames, with [`FIELD_BITS`].
pub struct Field(pub(crate) Cells<Xy>);

impl Field {
    /// From the first frame of `size` to the second, and the reverse, out of their [`search`]. Along each
    /// axis, a vector's two neighbours each weigh `smoothing` sixteenths.
    pub fn both_ways(size: Size, motion: &Fitted, smoothing: u32) -> [Self; 2] {
        let tap = |step: i32| if step == 0 { 16 - 2 * smoothing } else { smoothing } as i32;
        motion.fields(search_settings().subpel).map(|found| {
            Self(Cells::from_fn(size, FIELD_CELL_BITS, |cell| {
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

/// Samples of a row that are read side by side. It is a whole number of cells in every plane.
pub(crate) const RUN: usize = crate::sample::LANES;

/// A value for each sample of a run.
pub(crate) type Lanes = [i32; RUN];

/// Reads cells bilinearly under runs of a plane's samples, which start at multiples of [`RUN`].
///
/// Every run lies alike on its cells, so one table of taps serves them all, and nothing is gathered.
pub(crate) struct RunReader {
    plane: PlaneLayout,
    bits: u32,
    /// For each column of cells under a run, its share in each sample.
    taps: Vec<Lanes>,
}

impl RunReader {
    pub fn new<T>(plane: &PlaneLayout, cells: &Cells<T>) -> Self {
        let place_of = |x: usize| place(plane.luma_position([x as u32, 0])[0], cells.bits);
        let column_of = |x: usize| (place_of(x).0 - place_of(0).0) as usize;
        let mut taps = vec![[0; RUN]; column_of(RUN - 1) + 2];
        for (x, left, right) in (0..RUN).map(|x| (x, column_of(x), place_of(x).1)) {
            (taps[left][x], taps[left + 1][x]) = (WHOLE - right, right);
        }
        Self {
            plane: *plane,
            bits: cells.bits,
            taps,
        }
    }

    /// Each of the cells' `values` under the run from `first`, with twice [`BETWEEN_BITS`] more bits.
    #[inline(always)]
    pub fn read<const N: usize>(
        &self,
        first: [u32; 2],
        values: impl Fn(Xy) -> [i32; N],
    ) -> [Lanes; N] {
        let [x, y] = self.plane.luma_position(first);
        let ((left, _), (top, down)) = (place(x, self.bits), place(y, self.bits));
        let mut runs = [[0; RUN]; N];
        for (column, taps) in (left..).zip(&self.taps) {
            let above = values(Xy::new(column, top));
            let below = values(Xy::new(column, top + 1));
            for index in 0..N {
                let value = above[index] * (WHOLE - down) + below[index] * down;
                for (sum, tap) in runs[index].iter_mut().zip(taps) {
                    *sum += value * tap;
                }
            }
        }
        runs
    }

    /// Where in the plane the run from `first` is taken by vectors that [`read`](Self::read) gave.
    #[inline(always)]
    pub fn positions(&self, first: [u32; 2], [mut xs, mut ys]: [Lanes; 2]) -> [Lanes; 2] {
        let shift = |halvings| FIELD_BITS + 2 * BETWEEN_BITS - POSITION_BITS + halvings;
        let [across, down] = self.plane.subsampling;
        let (across, down) = (shift(across), shift(down));
        let (left, y) = (first[0] as i32, first[1] as i32);
        for at in 0..RUN {
            let x = left + at as i32;
            xs[at] = (x << POSITION_BITS) + ((xs[at] + (1 << (across - 1))) >> across);
            ys[at] = (y << POSITION_BITS) + ((ys[at] + (1 << (down - 1))) >> down);
        }
        [xs, ys]
    }
}

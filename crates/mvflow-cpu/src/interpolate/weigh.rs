//! How well each candidate's two ends agree around each cell, and the weight that it gets for that.

use mvflow_core::frame::{POSITION_BITS, PlanarFrame};
use mvflow_core::interpolate::{
    CANDIDATES, CELL_BITS, ERROR_FLOOR, LEAST_WEIGHT, LEAVING_ERROR, SAME_PATH, compared_plane,
};
use rayon::prelude::*;

use super::is_inside;
use super::paths::{POSITIONS, Paths};
use crate::field::Cells;
use crate::motion::xy::Xy;
use crate::sample::{LANES, sample_lanes};

/// A value for each candidate.
pub(super) type Each = [u32; CANDIDATES as usize];

/// The pixels of a cell that are compared: one in each row and column.
const PROBES: [Xy; 4] = [Xy::new(0, 1), Xy::new(1, 3), Xy::new(2, 0), Xy::new(3, 2)];

/// Errors are smoothed by these along each axis: a Gaussian of one cell.
const TAPS: [u32; 5] = [1, 4, 6, 4, 1];

/// Each cell's best candidate weighs 256, and may hand that on.
pub(super) fn weights(frames: [&PlanarFrame; 2], paths: &Paths) -> Cells<Each> {
    let size = frames[0].layout().size();
    let smooth = |cells: Cells<Each>, step: Xy| {
        Cells::from_fn(size, CELL_BITS, |cell| {
            let mut sums = Each::default();
            for (steps, tap) in (-2..).zip(TAPS) {
                for (sum, error) in sums.iter_mut().zip(cells.at(cell + step * steps)) {
                    *sum += tap * error;
                }
            }
            sums
        })
    };
    let errors = smooth(smooth(errors(frames, paths), Xy::new(1, 0)), Xy::new(0, 1));
    Cells::from_fn(size, CELL_BITS, |cell| {
        let doubts = errors.at(cell).map(|error| ERROR_FLOOR + (error >> 8));
        let least = doubts.into_iter().fold(u32::MAX, u32::min);
        thinned(
            doubts.map(|doubt| ((least << 8) / doubt).pow(2) >> 8),
            paths,
            cell,
        )
    })
}

/// The weights, with none left on candidates that would add little.
fn thinned(mut weights: Each, paths: &Paths, cell: Xy) -> Each {
    for candidate in 1..weights.len() {
        let apart = |own: usize, end: usize| {
            (paths.ends(candidate, cell)[end] - paths.ends(own, cell)[end]).length()
        };
        if let Some(own) =
            (0..candidate.min(2)).find(|&own| apart(own, 0) + apart(own, 1) <= SAME_PATH)
        {
            weights[own] += std::mem::take(&mut weights[candidate]);
        }
    }
    weights.map(|weight| if weight < LEAST_WEIGHT { 0 } else { weight })
}

/// In sixteenths of a grey.
fn errors(frames: [&PlanarFrame; 2], paths: &Paths) -> Cells<Each> {
    let grid = paths.0.grid;
    let mut values = vec![Each::default(); grid.area()];
    let rows = values.par_chunks_mut(grid.width as usize).enumerate();
    rows.for_each(|(y, row)| compare_row(frames, paths, y as i32, row));
    Cells {
        grid,
        bits: CELL_BITS,
        values,
    }
}

/// The errors of one row of cells, with a lane for each probe of a few cells at a time.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn compare_row(frames: [&PlanarFrame; 2], paths: &Paths, y: i32, row: &mut [Each]) {
    const CELLS: usize = LANES / PROBES.len();
    let (index, span) = compared_plane(frames[0].layout().format());
    let (size, planes) = (
        frames[0].layout().size(),
        frames.map(|frame| frame.plane(index)),
    );
    // To quarters of a grey, with 16 further fraction bits.
    let gain = (1020 << 16) / span;
    for (left, cells) in (0..).step_by(CELLS).zip(row.chunks_mut(CELLS)) {
        let cell_of = |lane: usize| Xy::new(left + (lane / PROBES.len()) as i32, y);
        let probes: [Xy; LANES] = std::array::from_fn(|lane| {
            let pixel = cell_of(lane) * (1 << CELL_BITS) + PROBES[lane % PROBES.len()];
            pixel.within(size) * (1 << POSITION_BITS)
        });
        for candidate in 0..CANDIDATES as usize {
            let (mut ends, mut is_seen) = ([[0; LANES]; 2], [true; LANES]);
            for (end, plane) in planes.iter().enumerate() {
                let (mut xs, mut ys) = ([0; LANES], [0; LANES]);
                for first in (0..LANES).step_by(PROBES.len()) {
                    let moved = paths.ends(candidate, cell_of(first))[end] * POSITIONS;
                    for lane in first..first + PROBES.len() {
                        (xs[lane], ys[lane]) = (probes[lane].x + moved.x, probes[lane].y + moved.y);
                    }
                }
                for lane in 0..LANES {
                    is_seen[lane] &= is_inside(xs[lane], ys[lane], size);
                }
                ends[end] = sample_lanes(plane, &xs, &ys);
            }
            let mut errors = [LEAVING_ERROR; LANES];
            for lane in 0..LANES {
                let difference = u32::from(ends[0][lane].abs_diff(ends[1][lane])).min(span);
                if is_seen[lane] {
                    errors[lane] = (difference * gain) >> 16;
                }
            }
            for (cell, errors) in cells.iter_mut().zip(errors.chunks(PROBES.len())) {
                cell[candidate] = errors.iter().sum();
            }
        }
    }
}

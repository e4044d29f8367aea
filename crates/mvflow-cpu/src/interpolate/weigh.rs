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
use crate::sample::sample_row;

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
    let (index, span) = compared_plane(frames[0].layout().format());
    let (size, grid) = (frames[0].layout().size(), paths.0.grid);
    // To quarters of a grey, with 16 further fraction bits.
    let gain = (1020 << 16) / span;
    let mut values = vec![Each::default(); grid.area()];
    let rows = values.par_chunks_mut(grid.width as usize).enumerate();
    rows.for_each(|(y, row)| {
        let count = PROBES.len() * row.len();
        let mut ends = [(); 2].map(|()| (vec![0; count], vec![0; count], vec![0; count]));
        for candidate in 0..CANDIDATES as usize {
            for (end, (xs, ys, samples)) in ends.iter_mut().enumerate() {
                for (x, (xs, ys)) in
                    (0..).zip(xs.chunks_mut(PROBES.len()).zip(ys.chunks_mut(PROBES.len())))
                {
                    let cell = Xy::new(x, y as i32);
                    let moved = paths.ends(candidate, cell)[end] * POSITIONS;
                    for (at, probe) in PROBES.into_iter().enumerate() {
                        let pixel = (cell * (1 << CELL_BITS) + probe).within(size);
                        Xy {
                            x: xs[at],
                            y: ys[at],
                        } = pixel * (1 << POSITION_BITS) + moved;
                    }
                }
                sample_row(&frames[end].plane(index), xs, ys, samples);
            }
            let error = |at: usize| {
                let is_seen = (ends.iter()).all(|(xs, ys, _)| is_inside(xs[at], ys[at], size));
                let difference = u32::from(ends[0].2[at].abs_diff(ends[1].2[at])).min(span);
                if is_seen {
                    (difference * gain) >> 16
                } else {
                    LEAVING_ERROR
                }
            };
            for (first, errors) in (0..).step_by(PROBES.len()).zip(&mut *row) {
                errors[candidate] = (first..first + PROBES.len()).map(error).sum();
            }
        }
    });
    Cells {
        grid,
        bits: CELL_BITS,
        values,
    }
}

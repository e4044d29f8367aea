//! Every sample as the weighted mean of its candidates' ends.

use mvflow_core::field::BETWEEN_BITS;
use mvflow_core::frame::{PlanarFrame, PlaneView};
use mvflow_core::interpolate::{CANDIDATES, PHASE_BITS};

use super::is_inside;
use super::paths::Paths;
use super::weigh::Each;
use crate::field::{Cells, RowReader};
use crate::motion::xy::Xy;
use crate::sample::{fill_plane, sample_row};

pub(super) fn blend(
    frames: [&PlanarFrame; 2],
    paths: &Paths,
    weights: &Cells<Each>,
    phase: u32,
) -> PlanarFrame {
    let mut blended = PlanarFrame::zeroed(*frames[0].layout());
    for (index, layout) in frames[0].layout().planes().iter().enumerate() {
        let sources = Sources {
            planes: frames.map(|frame| frame.plane(index)),
            paths,
            weights,
            phase,
        };
        let width = layout.size.width as usize;
        let scratch = || Row {
            reader: RowReader::new(layout, weights),
            weights: vec![0; width],
            sums: vec![[0; 2]; width],
        };
        fill_plane(&mut blended, index, scratch, |row, y, samples| {
            blend_row(&sources, row, y, samples)
        });
    }
    blended
}

/// Samples that are skipped together where a candidate has no weight.
const RUN: usize = 16;

struct Sources<'a> {
    planes: [PlaneView<'a>; 2],
    paths: &'a Paths,
    weights: &'a Cells<Each>,
    phase: u32,
}

/// Room for one row of one candidate, and the sums over all of them.
struct Row {
    reader: RowReader,
    weights: Vec<i32>,
    /// Of the weighted samples in sixteenths, and of the weights. Eleven 16-bit samples just fit.
    sums: Vec<[u32; 2]>,
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn blend_row(sources: &Sources, row: &mut Row, y: u32, samples: &mut [u16]) {
    row.sums.fill([0; 2]);
    for candidate in 0..CANDIDATES as usize {
        let weights = sources.weights;
        let weight = |cell: Xy| weights.values[cell.index_in(weights.grid)][candidate] as i32;
        row.reader.read([0, y], weight, &mut row.weights);
        let runs = row.weights.chunks(RUN).zip(row.sums.chunks_mut(RUN));
        for (x, (weights, sums)) in (0..).step_by(RUN).zip(runs) {
            if weights
                .iter()
                .any(|&weight| weight >> (2 * BETWEEN_BITS) != 0)
            {
                add_run(sources, &mut row.reader, candidate, [x, y], weights, sums);
            }
        }
    }
    for (sample, [sum, total]) in samples.iter_mut().zip(&row.sums) {
        *sample = ((sum + 8 * total) / (16 * total)) as u16;
    }
}

#[inline(always)]
fn add_run(
    sources: &Sources,
    reader: &mut RowReader,
    candidate: usize,
    first: [u32; 2],
    weights: &[i32],
    sums: &mut [[u32; 2]],
) {
    let (mut ends, mut are_inside) = ([[0; RUN]; 2], [[false; RUN]; 2]);
    for (end, plane) in sources.planes.iter().enumerate() {
        let (mut xs, mut ys) = ([0; RUN], [0; RUN]);
        let vector = |cell| sources.paths.end(candidate, cell, end);
        reader.positions(first, vector, &mut xs[..sums.len()], &mut ys[..sums.len()]);
        sample_row(plane, &xs, &ys, &mut ends[end]);
        for at in 0..RUN {
            are_inside[end][at] = is_inside(xs[at], ys[at], plane.layout.size);
        }
    }
    for (at, ([sum, total], weight)) in sums.iter_mut().zip(weights).enumerate() {
        // What only one frame shows is taken from that frame alone.
        let share = match [are_inside[0][at], are_inside[1][at]] {
            [true, false] => 0,
            [false, true] => 256,
            _ => sources.phase >> (PHASE_BITS - 8),
        };
        let mixed = u32::from(ends[0][at]) * (256 - share) + u32::from(ends[1][at]) * share;
        let weight = *weight as u32 >> (2 * BETWEEN_BITS);
        (*sum, *total) = (*sum + weight * ((mixed + 8) >> 4), *total + weight);
    }
}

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
            positions: [(); 2].map(|()| [vec![0; width], vec![0; width]]),
            ends: [vec![0; width], vec![0; width]],
            weights: vec![0; width],
            sums: vec![[0; 2]; width],
        };
        fill_plane(&mut blended, index, scratch, |row, y, samples| {
            blend_row(&sources, row, y, samples)
        });
    }
    blended
}

struct Sources<'a> {
    planes: [PlaneView<'a>; 2],
    paths: &'a Paths,
    weights: &'a Cells<Each>,
    phase: u32,
}

/// Room for one row of one candidate, and the sums over all of them.
struct Row {
    reader: RowReader,
    positions: [[Vec<i32>; 2]; 2],
    ends: [Vec<u16>; 2],
    weights: Vec<i32>,
    /// Of the weighted samples in sixteenths, and of the weights. Eleven 16-bit samples just fit.
    sums: Vec<[u32; 2]>,
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn blend_row(sources: &Sources, row: &mut Row, y: u32, samples: &mut [u16]) {
    let (size, later_share) = (
        sources.planes[0].layout.size,
        sources.phase >> (PHASE_BITS - 8),
    );
    row.sums.fill([0; 2]);
    for candidate in 0..CANDIDATES as usize {
        let weights = sources.weights;
        let weight = |cell: Xy| weights.values[cell.index_in(weights.grid)][candidate] as i32;
        row.reader.read(y, weight, &mut row.weights);
        for (end, positions) in row.positions.iter_mut().enumerate() {
            (row.reader).positions(y, |cell| sources.paths.end(candidate, cell, end), positions);
            sample_row(
                &sources.planes[end],
                &positions[0],
                &positions[1],
                &mut row.ends[end],
            );
        }
        let [[early_xs, early_ys], [late_xs, late_ys]] = &row.positions;
        for (x, [sum, total]) in row.sums.iter_mut().enumerate() {
            // What only one frame shows is taken from that frame alone.
            let share = match (
                is_inside(early_xs[x], early_ys[x], size),
                is_inside(late_xs[x], late_ys[x], size),
            ) {
                (true, false) => 0,
                (false, true) => 256,
                _ => later_share,
            };
            let mixed =
                u32::from(row.ends[0][x]) * (256 - share) + u32::from(row.ends[1][x]) * share;
            let weight = row.weights[x] as u32 >> (2 * BETWEEN_BITS);
            (*sum, *total) = (*sum + weight * ((mixed + 8) >> 4), *total + weight);
        }
    }
    for (sample, [sum, total]) in samples.iter_mut().zip(&row.sums) {
        *sample = ((sum + 8 * total) / (16 * total)) as u16;
    }
}

//! Every sample as the weighted mean of its candidates' ends.

use mvflow_core::field::BETWEEN_BITS;
use mvflow_core::frame::{PlanarFrame, PlaneView};
use mvflow_core::interpolate::{CANDIDATES, PHASE_BITS};

use super::is_inside;
use super::paths::Paths;
use super::weigh::Each;
use crate::field::{Cells, Lanes, RUN, RunReader};
use crate::sample::{fill_plane, sample_lanes};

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
            reader: RunReader::new(layout, weights),
            paths,
            weights,
            phase,
        };
        let row = |(): &mut (), y, samples: &mut [u16]| blend_row(&sources, y, samples);
        fill_plane(&mut blended, index, || (), row);
    }
    blended
}

struct Sources<'a> {
    planes: [PlaneView<'a>; 2],
    reader: RunReader,
    paths: &'a Paths,
    weights: &'a Cells<Each>,
    phase: u32,
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn blend_row(sources: &Sources, y: u32, samples: &mut [u16]) {
    for (x, samples) in (0..).step_by(RUN).zip(samples.chunks_mut(RUN)) {
        // Of the weighted samples in sixteenths, and of the weights. Eleven 16-bit samples just fit.
        let (mut sums, mut totals) = ([0; RUN], [0; RUN]);
        let weights_of = |cell| bytemuck::cast(sources.weights.at(cell));
        let weights: [Lanes; CANDIDATES as usize] = sources.reader.read([x, y], weights_of);
        for (candidate, weights) in weights.iter().enumerate() {
            if weights.iter().fold(0, |all, weight| all | weight) >> (2 * BETWEEN_BITS) == 0 {
                continue;
            }
            let mixed = mix_ends(sources, candidate, [x, y]);
            for at in 0..RUN {
                let weight = weights[at] as u32 >> (2 * BETWEEN_BITS);
                sums[at] += weight * mixed[at];
                totals[at] += weight;
            }
        }
        for (sample, (sum, total)) in samples.iter_mut().zip(sums.into_iter().zip(totals)) {
            *sample = ((sum + 8 * total) / (16 * total)) as u16;
        }
    }
}

/// What one candidate makes of the run from `first`, in sixteenths.
#[inline(always)]
fn mix_ends(sources: &Sources, candidate: usize, first: [u32; 2]) -> [u32; RUN] {
    let vectors = sources.reader.read(first, |cell| {
        let [early, late] = sources.paths.ends(candidate, cell);
        [early.x, early.y, late.x, late.y]
    });
    let (mut ends, mut are_inside) = ([[0; RUN]; 2], [[false; RUN]; 2]);
    for (end, plane) in sources.planes.iter().enumerate() {
        let [xs, ys] = (sources.reader).positions(first, [vectors[2 * end], vectors[2 * end + 1]]);
        ends[end] = sample_lanes(plane, &xs, &ys);
        for at in 0..RUN {
            are_inside[end][at] = is_inside(xs[at], ys[at], plane.layout.size);
        }
    }
    let mut mixed = [0; RUN];
    for at in 0..RUN {
        // What only one frame shows is taken from that frame alone.
        let share = match are_inside[0][at] == are_inside[1][at] {
            true => sources.phase >> (PHASE_BITS - 8),
            false => 256 * u32::from(are_inside[1][at]),
        };
        let sum = u32::from(ends[0][at]) * (256 - share) + u32::from(ends[1][at]) * share;
        mixed[at] = (sum + 8) >> 4;
    }
    mixed
}

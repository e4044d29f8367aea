//! The weighted mean of a plane and its aligned neighbours.

use mvflow_core::denoise::noise::Scales;
use mvflow_core::denoise::tuning::{
    EXPECTED_DIFFERENCE, FULL_WEIGHT, INNER_TAP, MIDDLE_TAP, OUTER_TAP, STEEPNESS,
};
use mvflow_core::frame::{PlanarFrame, PlaneView};
use rayon::prelude::*;

use crate::field::{Cells, Field, RUN, RunReader};
use crate::motion::xy::Xy;
use crate::sample::sample_lanes;

/// How far the filter over differences reaches.
const REACH: usize = 2;

/// From this excess on, in sixteenths of the variance, a neighbour weighs nothing.
const MAX_EXCESS: usize = 255;

/// One sample of the mean.
#[derive(Clone, Copy)]
pub(super) struct Average {
    /// On the scale of 16-bit samples.
    pub value: u16,
    /// The share of the noise's variance that is left in it, in 256ths.
    pub variance: u16,
}

/// Plane `index`, row after row.
pub(super) fn average(
    frame: &PlanarFrame,
    neighbours: &[(&PlanarFrame, &Field)],
    index: usize,
    scales: &Scales,
) -> Vec<Average> {
    let plane = frame.plane(index);
    let (size, largest) = (plane.layout.size, plane.layout.largest);
    let mut own = vec![0; size.area()];
    (0..)
        .zip(own.chunks_mut(size.width as usize))
        .for_each(|(y, row)| plane.read_row(y, row));
    own.iter_mut()
        .for_each(|sample| *sample = (*sample).min(largest as u16));
    // Of the weighted samples, of the weights, and of their squares.
    let start = |&sample: &u16| {
        [
            FULL_WEIGHT * u32::from(sample),
            FULL_WEIGHT,
            FULL_WEIGHT.pow(2),
        ]
    };
    let mut sums: Vec<_> = own.iter().map(start).collect();
    for (neighbour, field) in neighbours {
        add(
            &own,
            &aligned(&neighbour.plane(index), field),
            size.width as usize,
            scales,
            &mut sums,
        );
    }
    let spare_bits = 16 - largest.count_ones();
    let mean = |[sum, total, squares]: [u32; 3]| Average {
        value: (((sum << spare_bits) + total / 2) / total) as u16,
        variance: ((squares << 8) / total.pow(2)) as u16,
    };
    sums.into_par_iter().map(mean).collect()
}

/// `plane` at the ends of a field's vectors, row after row.
pub(super) fn aligned(plane: &PlaneView<'_>, Field(cells): &Field) -> Vec<u16> {
    let width = plane.layout.size.width as usize;
    let mut samples = vec![0; plane.layout.size.area()];
    let reader = RunReader::new(&plane.layout, cells);
    let rows = samples.par_chunks_mut(width).enumerate().with_min_len(16);
    rows.for_each(|(y, row)| align_row(plane, cells, &reader, y as u32, row));
    samples
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn align_row(plane: &PlaneView, cells: &Cells<Xy>, reader: &RunReader, y: u32, row: &mut [u16]) {
    for (x, run) in (0..).step_by(RUN).zip(row.chunks_mut(RUN)) {
        let vectors = reader.read([x, y], |cell| [cells.at(cell).x, cells.at(cell).y]);
        let [xs, ys] = reader.positions([x, y], vectors);
        run.copy_from_slice(&sample_lanes(plane, &xs, &ys)[..run.len()]);
    }
}

fn add(own: &[u16], aligned: &[u16], width: usize, scales: &Scales, sums: &mut [[u32; 3]]) {
    // In 256ths of the noise's variance.
    let square = |(own, &other): (&u16, &u16)| {
        let difference = u32::from(own.abs_diff(other)).min(scales.difference_limit);
        ((difference * scales.difference_gain) >> 16).pow(2)
    };
    let squares: Vec<_> = own.iter().zip(aligned).map(square).collect();
    let weights: [u32; MAX_EXCESS + 1] = std::array::from_fn(|excess| {
        512 * FULL_WEIGHT / (512 + STEEPNESS * (excess as u32).pow(2))
    });
    let filter =
        |[a, b, c, d, e]: [u32; 5]| OUTER_TAP * (a + e) + INNER_TAP * (b + d) + MIDDLE_TAP * c;
    let last_row = own.len() / width - 1;
    let rows = sums.par_chunks_mut(width).enumerate().with_min_len(16);
    rows.for_each(|(y, sums)| {
        let rows = [0, 1, 2, 3, 4].map(|step| {
            &squares[(y + step).saturating_sub(REACH).min(last_row) * width..][..width]
        });
        let column =
            |x: usize| filter([rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x]]);
        let mut columns = vec![column(0); REACH];
        columns.extend((0..width).map(column));
        columns.extend([column(width - 1); REACH]);
        for ((sums, &sample), near) in sums
            .iter_mut()
            .zip(&aligned[y * width..])
            .zip(columns.windows(5))
        {
            // The taps sum to 256, so this is in sixteenths of the variance.
            let difference = filter([near[0], near[1], near[2], near[3], near[4]]) >> 12;
            let weight =
                weights[(difference.saturating_sub(EXPECTED_DIFFERENCE) as usize).min(MAX_EXCESS)];
            *sums = [
                sums[0] + weight * u32::from(sample),
                sums[1] + weight,
                sums[2] + weight * weight,
            ];
        }
    });
}

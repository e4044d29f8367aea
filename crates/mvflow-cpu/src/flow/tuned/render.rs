//! The output of one row of cells, a cell at a time.

use std::ops::Range;

use mvflow_core::flow::tuning::{CELL, HALF_CONFIDENCE, OCCLUDED_ROUND_TRIP, OCCLUDED_SHARE};
use mvflow_core::motion::tuning::VECTOR_BITS;

use super::cell::{cells_of, destinations, vectors_at};
use super::median::median;
use crate::flow::cell::{Cells, SIDE, cell_of};
use crate::flow::render::{Rows, Sources};
use crate::motion::tuned::affines::Affines;
use crate::motion::tuned::batch::store_first;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::simd::{LANES, Simd};

pub(in crate::flow) fn render_rows(simd: Simd, sources: &Sources, top: i32, mut rows: Rows) {
    let width = sources.grey.size().width as usize;
    let height = rows.vectors.len() / width;
    simd.run(
        #[inline(always)]
        || {
            for left in (0..width).step_by(SIDE) {
                let corner = Xy::new(left as i32, top);
                let cell = sources.own.at(cell_of(corner));
                let mut vectors = [Xys::splat(simd, Xy::default()); SIDE];
                if cell.is_contested() {
                    median(simd, sources, corner, &mut vectors[..height]);
                } else {
                    blend(simd, sources.own, corner, &mut vectors);
                }
                for (y, &vectors) in vectors[..height].iter().enumerate() {
                    let pixels = Xys::row_from(simd, corner + Xy::new(0, y as i32));
                    let places = y * width + left..y * width + width.min(left + SIDE);
                    write(sources, pixels, vectors, cell.doubt, &mut rows, places);
                }
            }
        },
    );
}

/// Fills `places` of the `rows` from the first lanes.
#[inline(always)]
fn write(
    sources: &Sources,
    pixels: Xys,
    vectors: Xys,
    doubt: u16,
    rows: &mut Rows,
    places: Range<usize>,
) {
    const { assert!(OCCLUDED_SHARE.is_power_of_two()) };
    let round_trips = sources.opposite.round_trips(pixels, vectors);
    let doubts = round_trips + u32::from(doubt);
    let confidences =
        pixels.simd().splat(255 * HALF_CONFIDENCE as i32) / (doubts + HALF_CONFIDENCE);
    let leaves = !destinations(pixels, vectors).is_inside(sources.grey.size());
    let is_lost =
        round_trips.above((vectors.length() >> OCCLUDED_SHARE.ilog2()) + OCCLUDED_ROUND_TRIP);
    let occlusions = (leaves | is_lost).select(-1, 0);

    let mut floats = [[0.0; 2]; LANES];
    for (float, vector) in floats.iter_mut().zip(vectors.to_array()) {
        let scale = (1 << VECTOR_BITS) as f32;
        *float = [vector.x as f32 / scale, vector.y as f32 / scale];
    }
    store_first(floats, &mut rows.vectors[places.clone()]);
    store_first(
        confidences.to_array().map(|at| at as u8),
        &mut rows.confidences[places.clone()],
    );
    store_first(
        occlusions.to_array().map(|at| at as u8),
        &mut rows.occlusions[places],
    );
}

/// Adds to `sums`, which are zero, each row's mix of the four nearest cells' models. The rows of the
/// cell's upper half share those, and so do the rows of its lower half.
#[inline(always)]
fn blend(simd: Simd, cells: &Cells, corner: Xy, sums: &mut [Xys; SIDE]) {
    const HALF: usize = SIDE / 2;
    for (top, sums) in [0, HALF as i32]
        .into_iter()
        .zip(sums.as_chunks_mut::<HALF>().0)
    {
        let first = corner + Xy::new(0, top);
        let top_left = cell_of(first - Xy::new(1, 1) * HALF as i32);
        for step in [Xy::new(0, 0), Xy::new(1, 0), Xy::new(0, 1), Xy::new(1, 1)] {
            let sides = [0, 1].map(|side| &cells.at(top_left + step + Xy::new(side, 0)).models[0]);
            let models = Affines::gather(
                simd,
                #[inline(always)]
                |lane| sides[lane / HALF],
            );
            let places = cells_of(Xys::row_from(simd, first - Xy::new(1, 1) * HALF as i32)) + step;
            for (y, sum) in (0..HALF as i32).zip(sums.iter_mut()) {
                let pixels = Xys::row_from(simd, first + Xy::new(0, y));
                let halves_away = (pixels - places * CELL) * 2 - Xy::new(7, 7);
                let shares = Xys::splat(simd, Xy::new(16, 16)) - halves_away.abs();
                let vectors = vectors_at(&models, places.within(cells.0.grid), pixels);
                *sum = *sum + vectors * (shares.x * shares.y);
            }
        }
        for sum in sums {
            *sum = sum.round_off(8);
        }
    }
}

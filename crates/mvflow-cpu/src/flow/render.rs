//! Every pixel's vector, confidence and occlusion flag.

use mvflow_core::flow::Flow;
use mvflow_core::flow::tuning::{CELL, HALF_CONFIDENCE, OCCLUDED_ROUND_TRIP, OCCLUDED_SHARE};
use mvflow_core::motion::tuning::VECTOR_BITS;
use mvflow_core::{Plane, Result};
use rayon::prelude::*;

use super::cell::{Cells, SIDE, cell_of, destination, vector_at};
use super::confirm::Confirmed;
use super::median::{Lanes, median};
use super::tuned;
use crate::motion::xy::Xy;
use crate::simd::Simd;

/// What the pixels of one direction are made from.
pub(super) struct Sources<'a> {
    pub grey: Plane<'a>,
    pub own: &'a Cells,
    pub opposite: &'a Cells,
    pub confirmed: &'a Confirmed,
}

/// The output for the pixels of one row of cells.
pub(super) struct Rows<'a> {
    pub vectors: &'a mut [[f32; 2]],
    pub confidences: &'a mut [u8],
    pub occlusions: &'a mut [u8],
}

pub(super) fn render(simd: Option<Simd>, sources: &Sources) -> Result<Flow> {
    let size = sources.grey.size();
    let pixels = size.width as usize * SIDE;
    let mut vectors = bytemuck::zeroed_vec(size.area());
    let (mut confidences, mut occlusions) = (vec![0; size.area()], vec![0; size.area()]);
    (
        vectors.par_chunks_mut(pixels),
        confidences.par_chunks_mut(pixels),
        occlusions.par_chunks_mut(pixels),
    )
        .into_par_iter()
        .enumerate()
        .for_each(|(row, (vectors, confidences, occlusions))| {
            let top = (row * SIDE) as i32;
            let rows = Rows {
                vectors,
                confidences,
                occlusions,
            };
            match simd {
                Some(simd) => tuned::render_rows(simd, sources, top, rows),
                None => render_rows(sources, top, rows),
            }
        });
    Flow::new(size, vectors, confidences, occlusions)
}

fn render_rows(sources: &Sources, top: i32, rows: Rows) {
    let width = sources.grey.size().width as usize;
    let flags = rows
        .confidences
        .chunks_mut(width)
        .zip(rows.occlusions.chunks_mut(width));
    for ((y, vectors), (confidences, occlusions)) in
        (top..).zip(rows.vectors.chunks_mut(width)).zip(flags)
    {
        render_row(sources, y, vectors, confidences, occlusions);
    }
}

fn render_row(
    sources: &Sources,
    y: i32,
    vectors: &mut [[f32; 2]],
    confidences: &mut [u8],
    occlusions: &mut [u8],
) {
    let &Sources {
        grey,
        own,
        opposite,
        confirmed,
    } = sources;
    for left in (0..vectors.len()).step_by(SIDE) {
        let start = Xy::new(left as i32, y);
        let cell = own.at(cell_of(start));
        let lanes = match cell.is_contested() {
            true => median(grey, own, confirmed, start),
            false => blend(own, start),
        };
        for (lane, x) in (0..SIDE).zip(left..vectors.len()) {
            let (pixel, vector) = (Xy::new(x as i32, y), lanes.get(lane));
            let round_trip = opposite.round_trip(pixel, vector);
            // Components are under 2^20, so these floats are exact.
            vectors[x] = [vector.x, vector.y].map(|at| at as f32 / (1 << VECTOR_BITS) as f32);
            let doubt = round_trip + u32::from(cell.doubt);
            confidences[x] = (255 * HALF_CONFIDENCE / (HALF_CONFIDENCE + doubt)) as u8;
            let leaves = !destination(pixel, vector).is_inside(grey.size());
            let is_lost = round_trip > OCCLUDED_ROUND_TRIP + vector.length() / OCCLUDED_SHARE;
            occlusions[x] = if leaves || is_lost { u8::MAX } else { 0 };
        }
    }
}

/// Where the cells around agree, a pixel takes a bilinear mix of the four nearest ones' models, so
/// that no step shows between them.
#[inline(always)]
fn blend(cells: &Cells, start: Xy) -> Lanes {
    const HALF: usize = SIDE / 2;
    let mut lanes = Lanes::default();
    for left in [0, HALF] {
        let first = start + Xy::new(left as i32, 0);
        let top_left = cell_of(first - Xy::new(1, 1) * HALF as i32);
        let mut sums = [Xy::default(); HALF];
        for corner in [Xy::new(0, 0), Xy::new(1, 0), Xy::new(0, 1), Xy::new(1, 1)] {
            let place = (top_left + corner).within(cells.0.grid);
            let model = &cells.at(place).models[0];
            for (lane, sum) in (0..HALF as i32).zip(&mut sums) {
                let pixel = first + Xy::new(lane, 0);
                // The shares are in 1/16 and their product in 1/256, so a sum is under 2^28.
                let halves_away = (pixel - (top_left + corner) * CELL as i32) * 2 - Xy::new(7, 7);
                let shares = Xy::new(16, 16) - halves_away.map(i32::wrapping_abs);
                *sum = *sum + vector_at(model, place, pixel) * shares.x.wrapping_mul(shares.y);
            }
        }
        for (lane, sum) in (left..left + HALF).zip(sums) {
            lanes.set(lane, sum.round_off(8));
        }
    }
    lanes
}

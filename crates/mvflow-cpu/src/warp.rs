//! A frame resampled along a flow, or under an affine map.

use mvflow_core::frame::{POSITION_BITS, PlanarFrame, PlaneLayout};
use mvflow_core::warp::{AffineMap, MAP_BITS, UNKNOWN_PIXELS};

use crate::sample::{fill_plane, sample_row};

/// Warps every plane. `vectors` has one entry for each pixel of the frame, and a subsampled plane
/// takes that of the top left pixel under each sample.
pub fn warp(frame: &PlanarFrame, vectors: &[[f32; 2]]) -> PlanarFrame {
    let width = frame.layout().size().width as usize;
    resample(frame, |index, y, xs, ys| {
        let layout = &frame.layout().planes()[index];
        let row = &vectors[(y << layout.subsampling[1]) as usize * width..][..width];
        positions(layout, y, row, xs, ys);
    })
}

/// Resamples each plane under its own of `maps`.
pub fn transform(frame: &PlanarFrame, maps: &[AffineMap]) -> PlanarFrame {
    const SURPLUS: u32 = MAP_BITS - POSITION_BITS;
    resample(frame, |index, y, xs, ys| {
        for (positions, [across, down, first]) in [xs, ys].into_iter().zip(maps[index]) {
            // A product may wrap, but their sum lies about the frame.
            let start = (down.wrapping_mul(y as i32)).wrapping_add(first + (1 << (SURPLUS - 1)));
            for (x, position) in (0..).zip(positions) {
                *position = across.wrapping_mul(x).wrapping_add(start) >> SURPLUS;
            }
        }
    })
}

/// `place` is given a plane's index and a row's number, and says where each of its samples is read.
fn resample(
    frame: &PlanarFrame,
    place: impl Fn(usize, u32, &mut [i32], &mut [i32]) + Sync,
) -> PlanarFrame {
    let mut warped = PlanarFrame::zeroed(*frame.layout());
    for (index, layout) in frame.layout().planes().iter().enumerate() {
        let source = frame.plane(index);
        let scratch = || [(); 2].map(|()| vec![0; layout.size.width as usize]);
        fill_plane(&mut warped, index, scratch, |[xs, ys], y, samples| {
            place(index, y, xs, ys);
            sample_row(&source, xs, ys, samples);
        });
    }
    warped
}

/// Where in its plane each sample of row `y` is read.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn positions(layout: &PlaneLayout, y: u32, vectors: &[[f32; 2]], xs: &mut [i32], ys: &mut [i32]) {
    // In halves of a position's step. A power of two scales a float exactly.
    let scales = (layout.subsampling).map(|halvings| (2 << (POSITION_BITS - halvings)) as f32);
    let vectors = vectors.iter().step_by(1 << layout.subsampling[0]);
    for ((x, vector), (across, down)) in (0..).zip(vectors).zip(xs.iter_mut().zip(ys)) {
        let is_known = vector.iter().all(|part| part.abs() < UNKNOWN_PIXELS as f32);
        let position = |sample: i32, axis: usize| {
            let halves = if is_known {
                vector[axis] * scales[axis]
            } else {
                0.0
            };
            (sample << POSITION_BITS) + ((halves.floor() as i32 + 1) >> 1)
        };
        (*across, *down) = (position(x, 0), position(y as i32, 1));
    }
}

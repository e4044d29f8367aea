//! A frame resampled along a flow: each pixel takes what lies at the end of its vector.

use mvflow_core::frame::{POSITION_BITS, PlanarFrame, PlaneLayout};
use mvflow_core::warp::UNKNOWN_PIXELS;

use crate::sample::{fill_plane, sample_row};

/// Warps every plane. `vectors` has one entry for each pixel of the frame, and a subsampled plane
/// takes that of the top left pixel under each sample.
pub fn warp(frame: &PlanarFrame, vectors: &[[f32; 2]]) -> PlanarFrame {
    let mut warped = PlanarFrame::zeroed(*frame.layout());
    let width = frame.layout().size().width as usize;
    for (index, layout) in frame.layout().planes().iter().enumerate() {
        let source = frame.plane(index);
        let scratch = || [(); 2].map(|()| vec![0; layout.size.width as usize]);
        fill_plane(&mut warped, index, scratch, |[xs, ys], y, samples| {
            let row = &vectors[(y << layout.subsampling[1]) as usize * width..][..width];
            positions(layout, y, row, xs, ys);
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

//! A frame without its noise.
//!
//! Each neighbouring frame is aligned with it along the motion, and joins an `average` wherever the two
//! differ by no more than noise does. Then `shrink` takes what noise is left out of that, in shifted
//! blocks of the cosine transform: more where few neighbours matched. `measure` is for estimating noise.

mod average;
mod measure;
mod shrink;

use mvflow_core::denoise::noise::Scales;
use mvflow_core::frame::PlanarFrame;

pub use measure::measure;

use crate::field::Field;

/// Denoises `frame`. Each neighbour comes with the field from `frame` to it, and each plane has scales.
pub fn denoise(
    frame: &PlanarFrame,
    neighbours: &[(&PlanarFrame, &Field)],
    scales: &[Scales],
) -> PlanarFrame {
    let mut denoised = PlanarFrame::zeroed(*frame.layout());
    for (index, scales) in scales.iter().enumerate() {
        let averages = average::average(frame, neighbours, index, scales);
        shrink::shrink(&averages, scales, &mut denoised, index);
    }
    denoised
}

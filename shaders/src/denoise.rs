//! The shaders of denoising. The CPU twins of the same names explain the method.

use mvflow_core::denoise::noise::{self, Scales};
use mvflow_core::denoise::tuning::{self, COSINES};
use mvflow_core::frame::MAX_CHANNELS;

use crate::Binding::{Read, Write};
use crate::Shader;
use crate::common::{TWO_FRAMES, constants};
use crate::field::reading_cells;
use crate::frame::sampling;

const SCALES_WORDS: u32 = size_of::<Scales>() as u32 / 4;

/// The words before the sums in their buffer: each plane's [`Scales`]. Then each sample of one plane
/// has two: its neighbours' weighted samples, and their weights under the weights' squares.
pub const HEADER_WORDS: u32 = MAX_CHANNELS as u32 * SCALES_WORDS;

/// The side of the square of samples that a workgroup of [`average`] adds to.
pub const AVERAGE_SIDE: u32 = 16;

/// The side of the square that a workgroup of [`shrink`] makes: three blocks, from the 4x4 around it.
pub const SHRINK_SIDE: u32 = 24;

const HEADER: [(&str, u32); 2] = [
    ("HEADER_WORDS", HEADER_WORDS),
    ("SCALES_WORDS", SCALES_WORDS),
];
const SUMS: &str = include_str!("../wgsl/denoise/sums.wgsl");
const ALIGN: &str = include_str!("../wgsl/denoise/align.wgsl");

/// From a frame, the one before and their fields, into two words for each probe. Its parameters have
/// the probes' grid and spacing, and in `index` the first probe's place in the results.
pub fn measure() -> Shader {
    let files = [
        TWO_FRAMES,
        ALIGN,
        include_str!("../wgsl/denoise/measure.wgsl"),
    ];
    reading_cells(
        "denoise_measure",
        &constants![noise: PROBE_SIDE],
        &files,
        &[Read, Read, Read, Write],
    )
}

/// From a frame, a neighbour and their fields, into the sums. The first of its parameters' `spacing`
/// is the direction that leads to the neighbour.
pub fn average() -> Shader {
    let tuning = constants![tuning:
        EXPECTED_DIFFERENCE, FULL_WEIGHT, INNER_TAP, MIDDLE_TAP, OUTER_TAP, STEEPNESS
    ];
    let constants = [&tuning[..], &HEADER, &[("SIDE", AVERAGE_SIDE)]].concat();
    let files = [
        SUMS,
        TWO_FRAMES,
        ALIGN,
        include_str!("../wgsl/denoise/average.wgsl"),
    ];
    reading_cells(
        "denoise_average",
        &constants,
        &files,
        &[Read, Read, Read, Write],
    )
}

/// From a frame and the sums, into the result.
pub fn shrink() -> Shader {
    let mut constants = constants![tuning: BASIS_BITS, FULL_WEIGHT, SHIFTS].to_vec();
    constants.extend(HEADER.into_iter().chain([("SIDE", SHRINK_SIDE)]));
    constants.extend(
        ["C1", "C2", "C3", "C4", "C5", "C6", "C7"]
            .into_iter()
            .zip(COSINES),
    );
    let files = [
        SUMS,
        include_str!("../wgsl/denoise/cosine.wgsl"),
        include_str!("../wgsl/denoise/shrink.wgsl"),
    ];
    sampling("denoise_shrink", &constants, &files, &[Read, Read, Write])
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![measure(), average(), shrink()]
}

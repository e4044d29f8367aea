//! How much noise a plane has: its estimate from sampled blocks, and the scales that kernels need.

use super::tuning::{CHROMA_THRESHOLD, LUMA_THRESHOLD};
use crate::Size;
use crate::frame::{FrameLayout, PixelLayout};

/// The most noise, on the 8-bit scale.
pub const MAX_SIGMA: f32 = 100.0;

/// The side of the blocks that noise is measured in.
pub const PROBE_SIDE: u32 = 8;

/// The most such blocks along each axis of a plane.
const MAX_PROBES: u32 = 48;

/// Noise is read at the lowest quarter of the blocks, where motion and texture add least. There, for
/// Gaussian noise of one grey, a block's absolute differences from the frame before sum to this.
const TEMPORAL_SUM: f32 = 64.0;
/// And its sixteen 2x2 checkerboard differences sum to this.
const SPATIAL_SUM: f32 = 22.2;

/// Compression smooths noise, so a frame by itself shows too little of it. But more than this many
/// times as much in time is motion that was not followed, as in water or fire.
const MAX_TEMPORAL_EXCESS: f32 = 2.0;

/// The columns and rows of blocks that are measured in a plane, and the samples between them.
pub fn probes(plane: Size) -> (Size, [u32; 2]) {
    let count = |length: u32| (length / PROBE_SIDE).clamp(1, MAX_PROBES);
    let grid = Size::new(count(plane.width), count(plane.height));
    (grid, [plane.width / grid.width, plane.height / grid.height])
}

/// One plane's noise on the 8-bit scale, as one frame shows it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// From the frame alone.
    pub spatial: f32,
    /// From its difference from the frame before, which means nothing at the start of a shot.
    pub temporal: f32,
}

impl Estimate {
    /// From each block's temporal and spatial sum, of samples with so many `bits`.
    pub fn new(sums: &[[u32; 2]], bits: u32) -> Self {
        let quartile = |kind: usize| {
            // Bars and clipped highlights have no noise, whatever the picture has.
            let textured = sums.iter().filter(|[_, spatial]| *spatial > 0);
            let mut values: Vec<_> = textured.map(|sums| sums[kind]).collect();
            let rank = values.len() / 4;
            match values.is_empty() {
                true => 0.0,
                false => *values.select_nth_unstable(rank).1 as f32 / (1 << (bits - 8)) as f32,
            }
        };
        let spatial = (quartile(1) / SPATIAL_SUM).min(MAX_SIGMA);
        let most = (MAX_TEMPORAL_EXCESS * spatial).min(MAX_SIGMA);
        Self {
            spatial,
            temporal: (quartile(0) / TEMPORAL_SUM).min(most),
        }
    }
}

/// One plane's noise, as the kernels take it. Each gain turns a value that has been cut off at its
/// limit, 16 sigma, into units of sigma with 16 further fraction bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Scales {
    /// In the plane's samples.
    pub difference_limit: u32,
    /// To sixteenths of sigma.
    pub difference_gain: u32,
    /// On the scale of 16-bit samples.
    pub coefficient_limit: u32,
    /// To 32nds of sigma.
    pub coefficient_gain: u32,
    /// Over the variance left in 256ths, this takes a squared coefficient to sixteenths of its
    /// threshold, with 14 further fraction bits.
    pub threshold_gain: u32,
}

impl Scales {
    /// For plane `index`, whose noise on the 8-bit scale is `sigma`.
    pub fn new(layout: &FrameLayout, index: usize, sigma: f32) -> Self {
        use PixelLayout::{Nv12, P010, Yuv420, Yuv422, Yuv444};

        let limit = |bits: u32| ((sigma * (16 << (bits - 8)) as f32).round() as u32).max(1);
        let (difference_limit, coefficient_limit) = (limit(layout.format().bits()), limit(16));
        let is_yuv = matches!(
            layout.format().layout(),
            Yuv420 | Yuv422 | Yuv444 | Nv12 | P010
        );
        let tenths = if is_yuv && index > 0 {
            CHROMA_THRESHOLD
        } else {
            LUMA_THRESHOLD
        };
        Self {
            difference_limit,
            difference_gain: (1 << 24) / difference_limit,
            coefficient_limit,
            coefficient_gain: (1 << 25) / coefficient_limit,
            threshold_gain: (10 << 16) / tenths,
        }
    }
}

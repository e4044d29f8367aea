//! The robust method's window: weighted towards its centre, and blind to gain and offset.
//!
//! Taking the weighted mean out of the gradients makes the window's sums blind to an offset. The
//! gain is the ratio of the two windows' contrasts where the descent starts, which hardly depends on
//! how well they are aligned. Both change only the sums that are wanted and the length of a step,
//! so the descent itself is the classic one.

use mvflow_core::Size;
use mvflow_core::track::fixed::axis_weight;

use super::patch::{Gradients, Pixels, on_frame};
use super::position::Pair;
use super::solver::{GAIN_BITS, Template, Tensor};

/// Fractional bits of a mean grey value, and of a residual.
const GREY_BITS: u32 = 4;

/// The gain that is undone lies between this and its inverse. More would let noise in a flat target
/// pass for texture.
const MAX_GAIN: u32 = 4;

/// Windows are alike while their error is under this many eighths of the source's contrast; a flat
/// target would give eight. More keeps points that were covered; less drops those on moving edges.
const MAX_ERROR_EIGHTHS: u32 = 7;

/// One of the two windows that are matched.
#[derive(Clone, Copy, Default)]
struct Tone {
    /// The weighted mean, with [`GREY_BITS`] fractional bits.
    mean: i32,
    /// The weighted mean distance from that, with two more, plus half a grey level for noise.
    contrast: u32,
}

/// How the windows of the level at hand relate.
#[derive(Default)]
pub(super) struct Exposure {
    /// The index and the weight, at most 256, of each pixel of the window that lies on the frame.
    weights: Vec<(usize, i32)>,
    /// Under 2^18.2, so that no weighted sum of 13-bit values overflows.
    total_weight: u32,
    source: Tone,
    target: Tone,
}

impl Exposure {
    /// Weights the window whose top-left sample is `corner`, in a level of `size`.
    pub fn weigh(&mut self, window: Size, stride: usize, corner: Pair, size: Size) {
        let [columns, rows] = on_frame(window, corner, size);
        let weight =
            |x, y| axis_weight(x as u32, window.width) * axis_weight(y as u32, window.height);
        self.weights.clear();
        for y in rows {
            self.weights.extend(
                columns
                    .clone()
                    .map(|x| (y * stride + x, weight(x, y) as i32)),
            );
        }
        self.total_weight = self.weights.iter().map(|&(_, weight)| weight as u32).sum();
    }

    /// Centres and weights `gradients`, and gives the system that matches `source` to the exposure
    /// of `target`. Both windows lie on whole pixels.
    pub fn template(
        &mut self,
        gradients: &mut Gradients,
        [source, target]: [&Pixels; 2],
        min_eigenvalue: i64,
    ) -> Option<Template> {
        (self.source, self.target) = (self.tone(source), self.tone(target));
        let [along_x, along_y] = gradients.components();
        // Offset so that no negative number is divided.
        let mean = |values: &[i16]| self.mean(|at| i32::from(values[at]) + 4096) as i32 - 4096;
        let mean = Pair::new(mean(along_x), mean(along_y));
        let (mut tensor, mut leftover) = (Tensor::default(), Pair::default());
        for &(at, weight) in &self.weights {
            let centred = Pair::new(along_x[at].into(), along_y[at].into()) - mean;
            let weighted = centred.map(|gradient| (gradient * weight + 128) >> 8);
            (along_x[at], along_y[at]) = (weighted.x as i16, weighted.y as i16);
            tensor.xx += i64::from(weighted.x * centred.x);
            tensor.yy += i64::from(weighted.y * centred.y);
            tensor.xy += i64::from(weighted.x * centred.y);
            leftover = leftover + weighted;
        }

        // Rounding leaves the gradients a small sum, through which a window's mean still counts.
        let of_mean = |tone: Tone| leftover.map(|sum| (sum * tone.mean) >> (GREY_BITS + 1));
        let centred = gradients.cell_sums(source).0[0] - of_mean(self.source);
        let gain = ratio(self.target, self.source);
        let scaled = centred.map(|sum| {
            (sum >> GAIN_BITS) * gain + (((sum & ((1 << GAIN_BITS) - 1)) * gain) >> GAIN_BITS)
        });
        let template = Template::new(tensor, min_eigenvalue, scaled + of_mean(self.target))?;
        Some(template.with_steps_scaled(ratio(self.source, self.target)))
    }

    /// The weighted mean absolute difference between `source` and the window of `target` whose
    /// top-left sample is `corner`, in the source's grey levels; and whether they are alike.
    pub fn compare(&self, [source, target]: [&Pixels; 2], corner: Pair) -> (f32, bool) {
        let (pixels, sample) = (source.window(), target.sampler(corner));
        let gain = ratio(self.source, self.target);
        let error = self.mean(|at| {
            let matched = (((sample(at) >> 10) - self.target.mean) * gain) >> GAIN_BITS;
            let original = (i32::from(pixels[at]) << GREY_BITS) - self.source.mean;
            (matched - original).abs().min(255 << GREY_BITS)
        });
        (
            error as f32 / (1 << GREY_BITS) as f32,
            32 * error < MAX_ERROR_EIGHTHS * self.source.contrast,
        )
    }

    fn tone(&self, pixels: &Pixels) -> Tone {
        let window = pixels.window();
        let grey = |at: usize| i32::from(window[at]) << GREY_BITS;
        let mean = self.mean(grey) as i32;
        let contrast = self.mean(|at| 4 * (grey(at) - mean).abs()) + (2 << GREY_BITS);
        Tone { mean, contrast }
    }

    /// The rounded weighted mean of a value that is never negative.
    fn mean(&self, value: impl Fn(usize) -> i32) -> u32 {
        let weighted = self
            .weights
            .iter()
            .map(|&(at, weight)| (weight * value(at)) as u32);
        (weighted.sum::<u32>() + self.total_weight / 2) / self.total_weight
    }
}

/// The ratio of two contrasts, with [`GAIN_BITS`] fractional bits.
fn ratio(above: Tone, below: Tone) -> i32 {
    let one = 1 << GAIN_BITS;
    (above.contrast * one / below.contrast).clamp(one / MAX_GAIN, one * MAX_GAIN) as i32
}

//! The robust method's window: weighted towards its centre, and blind to gain and offset.
//!
//! Taking the weighted mean out of the gradients makes the window's sums blind to an offset. The
//! gain is the ratio of the two windows' contrasts. Both change only the sums that are wanted and
//! the length of a step, so the descent itself is the classic one.

use multiversion::multiversion;
use mvflow_core::Size;
use mvflow_core::track::fixed::{
    FRACTION_BITS, GAIN_BITS, GREY_BITS, MAX_GAIN, MISMATCH_UNIT, axis_weight,
};

use super::patch::{Gradients, Pixels, on_frame};
use super::position::Pair;
use super::solver::{Template, Tensor, scaled};

const _: () = assert!(GAIN_BITS == FRACTION_BITS, "`scaled` applies gains");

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
    /// At most 256, laid out as the window's pixels are. Those off the frame or between rows have none.
    weights: Vec<i32>,
    /// Under 2^18.2, so that no weighted sum of 13-bit values overflows.
    total_weight: u32,
    /// The sum of the gradients, which rounding leaves short of zero.
    leftover: Pair,
    source: Tone,
    target: Tone,
}

impl Exposure {
    /// Weights the window whose top-left sample is `corner`, in a level of `size`.
    pub fn weigh(&mut self, window: Size, stride: usize, corner: Pair, size: Size) {
        let [columns, rows] = on_frame(window, corner, size);
        self.weights.clear();
        self.weights.resize(stride * window.height as usize, 0);
        let across = Vec::from_iter(columns.clone().map(|x| axis_weight(x as u32, window.width)));
        for y in rows {
            let down = axis_weight(y as u32, window.height);
            let row = &mut self.weights[y * stride..][columns.clone()];
            (row.iter_mut().zip(&across))
                .for_each(|(weight, across)| *weight = (across * down) as i32);
        }
        self.total_weight = self.weights.iter().sum::<i32>() as u32;
    }

    /// Centres and weights `gradients`, and gives the system of the window of `source` whose top-left
    /// sample is `corner`. The sums that it wants are those of the window less its mean.
    pub fn template(
        &mut self,
        gradients: &mut Gradients,
        source: &Pixels,
        corner: Pair,
        min_eigenvalue: i64,
    ) -> Option<Template> {
        self.source = tone(self, source, corner);
        let [along_x, along_y] = gradients.components();
        let (tensor, leftover) = centre_and_weigh(self, along_x, along_y);
        self.leftover = leftover;
        let sums = gradients.cell_sums(source).at(corner.fraction());
        Template::new(
            tensor,
            min_eigenvalue,
            sums - self.sums_of_mean(self.source),
        )
    }

    /// Matches `template` to the exposure of the window of `target` whose top-left sample is `corner`.
    pub fn expose(&mut self, template: Template, target: &Pixels, corner: Pair) -> Template {
        self.target = tone(self, target, corner);
        let centred = scaled(template.wanted, ratio(self.target, self.source));
        let wanted = centred + self.sums_of_mean(self.target);
        template.exposed(wanted, ratio(self.source, self.target))
    }

    /// The weighted mean absolute difference between two windows, each given as its pixels and its
    /// corner, in the source's grey levels with [`FRACTION_BITS`]; and the mismatch that this is.
    pub fn compare(&self, windows: [(&Pixels, Pair); 2]) -> (u32, u32) {
        let error = mean_difference(self, windows);
        (
            error << (FRACTION_BITS - GREY_BITS),
            4 * MISMATCH_UNIT * error / self.source.contrast,
        )
    }

    /// What a window's mean adds to its halved sums.
    fn sums_of_mean(&self, tone: Tone) -> Pair {
        self.leftover
            .map(|sum| (sum * tone.mean) >> (GREY_BITS + 1))
    }

    /// The rounded weighted mean of a value that is never negative.
    #[inline(always)]
    fn mean(&self, value: impl Fn(usize) -> i32) -> u32 {
        let mut sum = self.total_weight / 2;
        for at in 0..self.weights.len() {
            sum = sum.wrapping_add(self.weights[at].wrapping_mul(value(at)) as u32);
        }
        sum / self.total_weight
    }
}

/// Gives the tensor of the gradients, and their sum afterwards.
#[multiversion(targets("x86_64+avx2"))]
fn centre_and_weigh(
    exposure: &Exposure,
    along_x: &mut [i16],
    along_y: &mut [i16],
) -> (Tensor, Pair) {
    let length = exposure.weights.len();
    let (along_x, along_y) = (&mut along_x[..length], &mut along_y[..length]);
    // Offset so that no negative number is divided.
    let mean = Pair::new(
        exposure.mean(|at| i32::from(along_x[at]) + 4096) as i32 - 4096,
        exposure.mean(|at| i32::from(along_y[at]) + 4096) as i32 - 4096,
    );
    let (mut tensor, mut leftover) = (Tensor::default(), Pair::default());
    for ((x, y), weight) in along_x.iter_mut().zip(along_y).zip(&exposure.weights) {
        let centred = Pair::new((*x).into(), (*y).into()) - mean;
        let weighted = centred.map(|gradient| (gradient * weight + 128) >> 8);
        (*x, *y) = (weighted.x as i16, weighted.y as i16);
        tensor.xx += i64::from(weighted.x * centred.x);
        tensor.yy += i64::from(weighted.y * centred.y);
        tensor.xy += i64::from(weighted.x * centred.y);
        leftover = leftover + weighted;
    }
    (tensor, leftover)
}

#[multiversion(targets("x86_64+avx2"))]
fn tone(exposure: &Exposure, pixels: &Pixels, corner: Pair) -> Tone {
    let grey = pixels.sampler(corner, exposure.weights.len());
    let mean = exposure.mean(grey) as i32;
    let contrast = exposure.mean(|at| 4 * (grey(at) - mean).abs()) + (2 << GREY_BITS);
    Tone { mean, contrast }
}

/// In the source's greys, with [`GREY_BITS`].
#[multiversion(targets("x86_64+avx2"))]
fn mean_difference(exposure: &Exposure, windows: [(&Pixels, Pair); 2]) -> u32 {
    let length = exposure.weights.len();
    let source = windows[0].0.sampler(windows[0].1, length);
    let target = windows[1].0.sampler(windows[1].1, length);
    let gain = ratio(exposure.source, exposure.target);
    exposure.mean(|at| {
        let matched = ((target(at) - exposure.target.mean) * gain) >> GAIN_BITS;
        (matched - (source(at) - exposure.source.mean))
            .abs()
            .min(255 << GREY_BITS)
    })
}

/// The ratio of two contrasts, with [`GAIN_BITS`] fractional bits.
fn ratio(above: Tone, below: Tone) -> i32 {
    let one = 1 << GAIN_BITS;
    let rounded = (above.contrast * one + below.contrast / 2) / below.contrast;
    rounded.clamp(one / MAX_GAIN, one * MAX_GAIN) as i32
}

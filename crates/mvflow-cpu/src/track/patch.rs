//! The per-pixel work on one window: gradients, weighted sums and differences.
//!
//! Pixels and gradients are flat arrays with one stride, so that a neighbour is a fixed offset away
//! and every loop is one long run that the compiler vectorises. Gradients are zero beside the
//! window. Arithmetic wraps only so that builds with overflow checks still vectorise.

use std::num::Wrapping;
use std::ops::Range;

use multiversion::multiversion;
use mvflow_core::track::fixed::{GREY_BITS, SAMPLE_FRACTION_BITS, SOURCE_FRACTION_BITS};
use mvflow_core::{Plane, Size};

use super::position::Pair;
use super::solver::{CellSums, Tensor};

/// The length of every run is a multiple of this, which leaves vector loops no remainder.
const RUN: usize = 32;

/// The pixels from one before a window to two past it, on both axes.
pub(super) struct Pixels {
    values: Vec<u8>,
    stride: usize,
    rows: usize,
}

impl Pixels {
    pub fn new(window: Size) -> Self {
        let stride = window.width as usize + 3;
        let rows = window.height as usize + 3;
        Self {
            values: vec![0; stride * rows + 3 * RUN],
            stride,
            rows,
        }
    }

    /// Reads the surroundings of the window whose top-left pixel is `corner`.
    pub fn load(&mut self, plane: Plane<'_>, corner: Pair) {
        let Size { width, height } = plane.size();
        let left = corner.x - 1;
        let inside = left >= 0 && left as usize + self.stride <= width as usize;
        let rows = self.values.chunks_exact_mut(self.stride).take(self.rows);
        for (y, row) in (corner.y - 1..).zip(rows) {
            let source = plane.row(mirror(y, height));
            if inside {
                row.copy_from_slice(&source[left as usize..][..self.stride]);
            } else {
                for (x, value) in (left..).zip(row) {
                    *value = source[mirror(x, width) as usize];
                }
            }
        }
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The pixels from the window's top-left one on.
    fn window(&self) -> &[u8] {
        &self.values[self.stride + 1..]
    }

    /// Samples the first `length` places of the window whose top-left sample is `corner`, with
    /// [`GREY_BITS`] fractional bits. Knowing the length lets a loop over them vectorise.
    #[inline(always)]
    pub fn sampler(&self, corner: Pair, length: usize) -> impl Fn(usize) -> i32 + Copy {
        let [a, b, c, d] = self.shifts(length);
        let weights = bilinear_weights(corner);
        move |at| {
            filter([a[at], b[at], c[at], d[at]], weights) >> (2 * SAMPLE_FRACTION_BITS - GREY_BITS)
        }
    }

    /// The length of a run over the window.
    fn length(&self) -> usize {
        (self.stride * (self.rows - 3)).next_multiple_of(RUN)
    }

    /// Runs over the window and its shifts, in the order of [`CellSums`].
    #[inline(always)]
    fn shifts(&self, length: usize) -> [&[u8]; 4] {
        runs(self.window(), [0, 1, self.stride, self.stride + 1], length)
    }
}

/// Mirrors about the edge pixels, once: beyond a whole length from the frame, an edge repeats.
#[inline(always)]
fn mirror(index: i32, length: u32) -> u32 {
    let last = length as i32 - 1;
    (last - (last - index.abs()).abs()).max(0) as u32
}

#[inline(always)]
fn runs<T>(values: &[T], starts: [usize; 4], length: usize) -> [&[T]; 4] {
    let run = |index: usize| &values[starts[index]..][..length];
    [run(0), run(1), run(2), run(3)]
}

#[inline(always)]
fn product(a: impl Into<i32>, b: impl Into<i32>) -> Wrapping<i32> {
    Wrapping(a.into()) * Wrapping(b.into())
}

/// The columns and rows of a window, with its top-left sample at `corner`, that lie on a level.
pub(super) fn on_frame(window: Size, corner: Pair, level: Size) -> [Range<usize>; 2] {
    let first = corner.nearest();
    let range = |start: i32, side: u32, length: u32| {
        let index = |edge: i32| (edge - start).clamp(0, side as i32) as usize;
        index(0)..index(length as i32)
    };
    [
        range(first.x, window.width, level.width),
        range(first.y, window.height, level.height),
    ]
}

/// In the order of [`CellSums`].
#[inline(always)]
fn bilinear_weights(corner: Pair) -> [i16; 4] {
    let far = corner.rounded_fraction(SAMPLE_FRACTION_BITS);
    let near = far.map(|far| (1 << SAMPLE_FRACTION_BITS) - far);
    [
        near.x * near.y,
        far.x * near.y,
        near.x * far.y,
        far.x * far.y,
    ]
    .map(|weight| weight as i16)
}

/// The Scharr gradients of a window, 32 times the slope, so at most 4,080 in magnitude.
pub(super) struct Gradients {
    x: Vec<i16>,
    y: Vec<i16>,
    window: Size,
    /// Each row after the horizontal half of each filter.
    differenced: Vec<i16>,
    smoothed: Vec<u16>,
    /// All ones on the window, and zero beside it.
    mask: Vec<i16>,
}

impl Gradients {
    pub fn new(window: Size) -> Self {
        let pixels = Pixels::new(window);
        let filtered = (pixels.length() + 3 * pixels.stride).next_multiple_of(RUN);
        let on_window = |index: usize| {
            index % pixels.stride < window.width as usize
                && index / pixels.stride < window.height as usize
        };
        Self {
            x: vec![0; pixels.length()],
            y: vec![0; pixels.length()],
            window,
            differenced: vec![0; filtered],
            smoothed: vec![0; filtered],
            mask: (0..pixels.length())
                .map(|index| -i16::from(on_window(index)))
                .collect(),
        }
    }

    /// Takes the gradients of the window whose top-left sample is at `corner`, from the `pixels`
    /// around it. They are zero outside a level of `size`.
    pub fn take(&mut self, pixels: &Pixels, corner: Pair, size: Size) {
        scharr(self, pixels, corner.rounded_fraction(SOURCE_FRACTION_BITS));
        let [columns, rows] = on_frame(self.window, corner, size);
        if columns.len() * rows.len() == self.window.area() {
            return;
        }
        for gradient in [&mut self.x, &mut self.y] {
            for (y, row) in gradient.chunks_exact_mut(pixels.stride).enumerate() {
                let kept = if rows.contains(&y) { &columns } else { &(0..0) };
                row[..kept.start].fill(0);
                row[kept.end..].fill(0);
            }
        }
    }

    /// The gradients along x and along y.
    pub fn components(&mut self) -> [&mut [i16]; 2] {
        [&mut self.x, &mut self.y]
    }

    pub fn tensor(&self) -> Tensor {
        tensor(&self.x, &self.y)
    }

    pub fn cell_sums(&self, pixels: &Pixels) -> CellSums {
        cell_sums(&self.x, &self.y, pixels)
    }

    /// The mean absolute difference between two windows, each given as its pixels and its corner,
    /// in grey levels with 12 fractional bits.
    pub fn mean_difference(&self, windows: [(&Pixels, Pair); 2]) -> u32 {
        let area = self.window.area() as u32;
        (sum_of_differences(&self.mask, windows) * 128 + area / 2) / area
    }
}

/// Bilinear sampling followed by Scharr's filter is one separable filter of four taps.
#[multiversion(targets("x86_64+avx2"))]
fn scharr(gradients: &mut Gradients, pixels: &Pixels, fraction: Pair) {
    let taps = |far: i32| {
        let (near, far) = ((1 << SOURCE_FRACTION_BITS) - far as i16, far as i16);
        let smooth = [3 * near, 10 * near + 3 * far, 3 * near + 10 * far, 3 * far];
        (smooth, [-near, -far, near, far])
    };
    let (smooth, difference) = taps(fraction.x);
    let length = gradients.smoothed.len();
    let [a, b, c, d] = runs(&pixels.values, [0, 1, 2, 3], length);
    let differenced = &mut gradients.differenced[..length];
    let smoothed = &mut gradients.smoothed[..length];
    for i in 0..length {
        let row = [a[i], b[i], c[i], d[i]];
        differenced[i] = filter(row, difference) as i16;
        smoothed[i] = filter(row, smooth) as u16;
    }

    let (smooth, difference) = taps(fraction.y);
    let starts = [0, 1, 2, 3].map(|row| row * pixels.stride);
    filter_columns(
        differenced,
        starts,
        smooth,
        &gradients.mask,
        &mut gradients.x,
    );
    filter_columns(
        smoothed,
        starts,
        difference,
        &gradients.mask,
        &mut gradients.y,
    );
}

#[inline(always)]
fn filter<T: Into<i32>>([a, b, c, d]: [T; 4], taps: [i16; 4]) -> i32 {
    (product(a, taps[0]) + product(b, taps[1]) + product(c, taps[2]) + product(d, taps[3])).0
}

#[inline(always)]
fn filter_columns<T: Into<i32> + Copy>(
    rows: &[T],
    starts: [usize; 4],
    taps: [i16; 4],
    mask: &[i16],
    gradient: &mut [i16],
) {
    let [a, b, c, d] = runs(rows, starts, mask.len());
    let gradient = &mut gradient[..mask.len()];
    for i in 0..mask.len() {
        let sum = filter([a[i], b[i], c[i], d[i]], taps);
        gradient[i] = (sum.wrapping_add(128) >> (2 * SOURCE_FRACTION_BITS)) as i16 & mask[i];
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn tensor(x: &[i16], y: &[i16]) -> Tensor {
    /// The most products of two gradients that an `i32` can sum.
    const EXACT: usize = 128;
    let mut tensor = Tensor::default();
    for (x, y) in x.chunks(EXACT).zip(y.chunks(EXACT)) {
        let [mut xx, mut yy, mut xy] = [Wrapping(0); 3];
        for (&x, &y) in x.iter().zip(y) {
            xx += product(x, x);
            yy += product(y, y);
            xy += product(x, y);
        }
        tensor.xx += i64::from(xx.0);
        tensor.yy += i64::from(yy.0);
        tensor.xy += i64::from(xy.0);
    }
    tensor
}

/// The gradients of a row sum to little more than its ends, so the largest window's total is under
/// 128 * 4080 * 63 * 65, which fits. Halved, so does the difference of two.
#[multiversion(targets("x86_64+avx2"))]
fn cell_sums(x: &[i16], y: &[i16], pixels: &Pixels) -> CellSums {
    let mut sums = [Pair::default(); 4];
    for (sum, shifted) in sums.iter_mut().zip(pixels.shifts(pixels.length())) {
        let [mut along_x, mut along_y] = [Wrapping(0); 2];
        for ((&pixel, &x), &y) in shifted.iter().zip(x).zip(y) {
            along_x += product(pixel, x);
            along_y += product(pixel, y);
        }
        *sum = Pair::new(along_x.0, along_y.0) >> 1;
    }
    CellSums(sums)
}

/// In grey levels with 5 fractional bits.
#[multiversion(targets("x86_64+avx2"))]
fn sum_of_differences(mask: &[i16], windows: [(&Pixels, Pair); 2]) -> u32 {
    let [(first, first_corner), (second, second_corner)] = windows;
    let (first_weights, second_weights) = (
        bilinear_weights(first_corner),
        bilinear_weights(second_corner),
    );
    let [a, b, c, d] = first.shifts(mask.len());
    let [e, f, g, h] = second.shifts(mask.len());
    let mut sum = Wrapping(0);
    for i in 0..mask.len() {
        let difference = filter([a[i], b[i], c[i], d[i]], first_weights)
            .wrapping_sub(filter([e[i], f[i], g[i], h[i]], second_weights));
        sum += (difference.unsigned_abs().wrapping_add(256) >> 9) & mask[i] as u32;
    }
    sum.0
}

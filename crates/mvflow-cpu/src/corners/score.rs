//! The score of every pixel, and the local maxima among them.
//!
//! With A, B and C the sums of dx², dx dy and dy² over 3x3 pixels of Sobel gradients, the score is
//! `A + C - ceil(sqrt((A - C)² + 4 B²))`: twice the smaller eigenvalue, rounded down, and under 2^24.
//! As in OpenCV, first the pixels and then the products are mirrored about the edge.
//!
//! Nothing here can overflow. Arithmetic wraps only so that builds with overflow checks vectorise.

use std::ops::Range;

use mvflow_core::Plane;
use mvflow_core::pyramid::Border;
use rayon::prelude::*;

use super::Candidate;

/// Rows in one parallel task; even, so that no 2x2 square is split. Each task works out four rows
/// more than it keeps, and more rows make fewer tasks to share.
const BAND_ROWS: u32 = 64;

/// Rows of dx², dx dy and dy², each summed over three columns.
type ProductSums = [Vec<i32>; 3];

/// The candidates under the mask and clear of the margin, and the best score of any pixel there.
pub(super) fn score(frame: Plane, mask: Option<Plane>, margin: u32) -> (Vec<Candidate>, u32) {
    let size = frame.size();
    if size.width < 3 || size.height < 3 {
        return (Vec::new(), 0);
    }
    let (candidates, bests): (Vec<_>, Vec<_>) = (0..size.height.div_ceil(BAND_ROWS))
        .into_par_iter()
        .map(|band| band * BAND_ROWS..((band + 1) * BAND_ROWS).min(size.height))
        .map(|rows| score_band(frame, mask, margin, rows))
        .unzip();
    (candidates.concat(), bests.into_iter().max().unwrap_or(0))
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn score_band(
    frame: Plane,
    mask: Option<Plane>,
    margin: u32,
    rows: Range<u32>,
) -> (Vec<Candidate>, u32) {
    let (width, height) = (frame.size().width as usize, frame.size().height);
    let mut shown = vec![0; width];
    let inset = (margin as usize).min(width);
    let columns = inset..(width - inset).max(inset);
    let mut gradients = Gradients::new(width);
    let mut sums: [ProductSums; 3] = std::array::from_fn(|_| [0; 3].map(|_| vec![0; width]));
    let mut scores = [0; 3].map(|_| vec![0; width]);
    let mut peaks = vec![0; width];
    let mut candidates = Vec::new();
    let mut best = 0;

    // Sums run two rows ahead of the row judged, and scores one.
    for y in rows.start as i32 - 4..rows.end as i32 {
        sums.rotate_left(1);
        gradients.sum_products(frame, mirror(y + 2, height), &mut sums[2]);
        if y + 2 < rows.start as i32 {
            continue;
        }
        scores.rotate_left(1);
        score_row(&sums, &mut scores[2]);
        if y < rows.start as i32 {
            continue;
        }
        let y = y as u32;
        match mask {
            _ if y < margin || y + margin >= height => shown.fill(0),
            Some(mask) => shown[columns.clone()].copy_from_slice(&mask.row(y)[columns.clone()]),
            None => shown[columns.clone()].fill(1),
        }
        let visible = |(&score, &shown): (&i32, &u8)| if shown != 0 { score } else { 0 };
        best = scores[1]
            .iter()
            .zip(&shown)
            .map(visible)
            .fold(best, i32::max);
        if (1..height - 1).contains(&y) {
            mark_peaks(&scores, &shown, y % 2, &mut peaks);
        }
        if y % 2 == 1 {
            take_squares(&mut peaks, y / 2, &mut candidates);
        }
    }
    (candidates, best as u32)
}

fn mirror(index: i32, length: u32) -> u32 {
    Border::Reflect101.resolve(index, length)
}

/// Working rows, each with a mirrored column at either end.
struct Gradients {
    /// Three rows of pixels weighted 1 2 1, and weighted -1 0 1.
    columns: [Vec<i16>; 2],
    products: [Vec<i32>; 3],
}

impl Gradients {
    fn new(width: usize) -> Self {
        Self {
            columns: [0; 2].map(|_| vec![0; width + 2]),
            products: [0; 3].map(|_| vec![0; width + 2]),
        }
    }

    #[inline(always)]
    fn sum_products(&mut self, frame: Plane, y: u32, sums: &mut ProductSums) {
        let (width, height) = (frame.size().width as usize, frame.size().height);
        let [above, middle, below] = [-1, 0, 1].map(|dy| frame.row(mirror(y as i32 + dy, height)));
        let [smooth, slope] = &mut self.columns;
        let columns = smooth[1..].iter_mut().zip(&mut slope[1..]);
        for ((smooth, slope), ((&a, &b), &c)) in columns.zip(above.iter().zip(middle).zip(below)) {
            *smooth = smoothed([a.into(), b.into(), c.into()]);
            *slope = i16::from(c).wrapping_sub(a.into());
        }
        mirror_ends(smooth);
        mirror_ends(slope);

        let [xx, xy, yy] = self.products.each_mut().map(|row| &mut row[1..=width]);
        let products = xx.iter_mut().zip(xy).zip(yy);
        for (((xx, xy), yy), (smooth, slope)) in products.zip(triples(smooth).zip(triples(slope))) {
            let dx = i32::from(smooth[2].wrapping_sub(smooth[0]));
            let dy = i32::from(smoothed(slope));
            (*xx, *xy, *yy) = (
                dx.wrapping_mul(dx),
                dx.wrapping_mul(dy),
                dy.wrapping_mul(dy),
            );
        }
        for (products, sums) in self.products.iter_mut().zip(sums) {
            mirror_ends(products);
            for (sum, triple) in sums.iter_mut().zip(triples(products)) {
                *sum = total(triple);
            }
        }
    }
}

#[inline(always)]
fn score_row(sums: &[ProductSums; 3], scores: &mut [i32]) {
    let window = |product: usize| {
        let [above, middle, below] = sums.each_ref().map(|row| &row[product][..]);
        zip3(above, middle, below).map(total)
    };
    for (score, ((a, b), c)) in scores
        .iter_mut()
        .zip(window(0).zip(window(1)).zip(window(2)))
    {
        let (difference, cross) = (f64::from(a.wrapping_sub(c)), 2.0 * f64::from(b));
        // Exact: the sum is under 2^48, so its root cannot round to a whole number that it is not.
        let root = (difference * difference + cross * cross).sqrt().ceil();
        // Adding 2^52 leaves a whole number in the low bits; unlike a cast, it vectorises.
        let root = (root + (1u64 << 52) as f64).to_bits() as i32;
        *score = a.wrapping_add(c).wrapping_sub(root);
    }
}

/// Raises `peaks[x]` to `score << 2 | place in its 2x2 square` where the middle row has a maximum.
#[inline(always)]
fn mark_peaks(scores: &[Vec<i32>; 3], shown: &[u8], square_row: u32, peaks: &mut [i32]) {
    let highest = |[a, b, c]: [i32; 3]| a.max(b).max(c);
    let windows = triples(&scores[0])
        .zip(triples(&scores[1]))
        .zip(triples(&scores[2]));
    for ((peak, &shown), ((above, middle), below)) in
        peaks[1..].iter_mut().zip(&shown[1..]).zip(windows)
    {
        let highest = highest([highest(above), highest(middle), highest(below)]);
        let is_peak = (middle[1] == highest) & (shown != 0);
        let marked = if is_peak { middle[1] << 2 } else { 0 };
        *peak = (*peak).max(marked | (square_row << 1) as i32);
    }
}

/// Takes one candidate from each square that has any, and clears `peaks`. Maxima in one square are
/// neighbours, so they tie: the last in reading order stands for them.
#[inline(always)]
fn take_squares(peaks: &mut [i32], row: u32, candidates: &mut Vec<Candidate>) {
    for (column, &[left, right]) in peaks.as_chunks::<2>().0.iter().enumerate() {
        let peak = left.max(right | 1) as u32;
        if peak >> 2 != 0 {
            candidates.push(Candidate {
                score: peak >> 2,
                x: 2 * column as u32 + (peak & 1),
                y: 2 * row + (peak >> 1 & 1),
            });
        }
    }
    peaks.fill(0);
}

#[inline(always)]
fn mirror_ends<T: Copy>(row: &mut [T]) {
    let last = row.len() - 1;
    (row[0], row[last]) = (row[2], row[last - 2]);
}

#[inline(always)]
fn triples<T: Copy>(row: &[T]) -> impl Iterator<Item = [T; 3]> {
    zip3(row, &row[1..], &row[2..])
}

#[inline(always)]
fn zip3<T: Copy>(a: &[T], b: &[T], c: &[T]) -> impl Iterator<Item = [T; 3]> {
    a.iter().zip(b).zip(c).map(|((&a, &b), &c)| [a, b, c])
}

#[inline(always)]
fn smoothed([a, b, c]: [i16; 3]) -> i16 {
    a.wrapping_add(b << 1).wrapping_add(c)
}

#[inline(always)]
fn total([a, b, c]: [i32; 3]) -> i32 {
    a.wrapping_add(b).wrapping_add(c)
}

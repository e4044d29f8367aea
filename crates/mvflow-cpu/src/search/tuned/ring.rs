//! The SADs at all eight steps of the diamond's [`RING`], which share their loads.
//!
//! A square of `N` pixels, 8 or 16, is `N * N / 32` *parts* of 32 bytes. Part p holds row p and every
//! such count of rows after it, so the square one row further down shares all parts but one.

use mvflow_core::search::pattern::RING;

use super::batch::Batch;
use crate::search::Pair;
use crate::search::patch::Padded;
use crate::simd::{Area, Bytes, Distances, LANES, Simd};

/// A part of the reference one step to the left, in the middle, and one step to the right.
type Columns = [Bytes; 3];

/// Whether there is code here for blocks of this side.
pub(super) const fn suits(side: usize) -> bool {
    side == 8 || side == 16
}

/// One lane's SADs at whole pixels around the square whose top left pixel is `corner`.
#[inline(always)]
pub(super) fn whole_steps<const N: usize>(batch: &Batch<N>, lane: usize, corner: Pair) -> [u32; 8] {
    let (simd, source) = (batch.simd(), batch.sources[lane].as_flattened());
    match N {
        8 => whole::<8>(simd, source, &batch.scene.reference, corner),
        _ => whole::<16>(simd, source, &batch.scene.reference, corner),
    }
}

/// The same at half pixels.
#[inline(always)]
pub(super) fn half_steps<const N: usize>(batch: &Batch<N>, lane: usize, corner: Pair) -> [u32; 8] {
    let (simd, source) = (batch.simd(), batch.sources[lane].as_flattened());
    match N {
        8 => half::<8>(simd, source, &batch.scene.reference, corner),
        _ => half::<16>(simd, source, &batch.scene.reference, corner),
    }
}

#[inline(always)]
fn whole<const N: usize>(simd: Simd, source: &[u8], reference: &Padded, corner: Pair) -> [u32; 8] {
    let area = surroundings::<N>(simd, reference, corner);
    let mut sums = Sums::<N>::new(simd, source);
    let (mut above, mut level) = (columns::<N>(area, 0), columns::<N>(area, 1));
    for part in 0..parts(N) {
        let below = columns::<N>(area, part + 2);
        sums.add(part, [above, level, below]);
        (above, level) = (level, below);
    }
    sums.totals()
}

#[inline(always)]
fn half<const N: usize>(simd: Simd, source: &[u8], reference: &Padded, corner: Pair) -> [u32; 8] {
    let area = surroundings::<N>(simd, reference, corner);
    let mut sums = Sums::<N>::new(simd, source);
    let mut level = Halves::of(columns::<N>(area, 1));
    let mut above = Halves::of(columns::<N>(area, 0)).halfway_to(&level);
    for part in 0..parts(N) {
        let next = Halves::of(columns::<N>(area, part + 2));
        let below = level.halfway_to(&next);
        sums.add(part, [above, level.means, below]);
        (above, level) = (below, next);
    }
    sums.totals()
}

const fn parts(side: usize) -> u8 {
    (side * side / 32) as u8
}

/// The square with a rim of one pixel.
#[inline(always)]
fn surroundings<const N: usize>(simd: Simd, reference: &Padded, [x, y]: Pair) -> Area<'_> {
    let (pixels, stride) = reference.readable(N + 2, N + 2);
    let first = reference.start([x - 1, y - 1]);
    simd.area(pixels, first, stride as u32, [N as u8 + 2; 2])
}

#[inline(always)]
fn columns<const N: usize>(area: Area, row: u8) -> Columns {
    [
        area.runs::<N>([0, row], parts(N)),
        area.runs::<N>([1, row], parts(N)),
        area.runs::<N>([2, row], parts(N)),
    ]
}

/// A part at half steps across.
struct Halves {
    means: Columns,
    /// The lowest bit is set where the left or the right mean was rounded up.
    roundings: [Bytes; 2],
}

impl Halves {
    #[inline(always)]
    fn of([left, middle, right]: Columns) -> Self {
        Self {
            means: [left.mean(middle), middle, right.mean(middle)],
            roundings: [left ^ middle, right ^ middle],
        }
    }

    /// A sample is rounded only once. The mean of two means is one too many where it was rounded up,
    /// and so was either of them.
    #[inline(always)]
    fn halfway_to(&self, other: &Self) -> Columns {
        let mut means = self.means;
        for (mean, &theirs) in means.iter_mut().zip(&other.means) {
            *mean = mean.mean(theirs);
        }
        for (side, column) in [(0, 0), (1, 2)] {
            let either = self.roundings[side] | other.roundings[side];
            let excess = either & (self.means[column] ^ other.means[column]);
            means[column] = means[column] - excess.lowest_bits();
        }
        means
    }
}

struct Sums<'a, const N: usize> {
    simd: Simd,
    source: Area<'a>,
    steps: [Distances; LANES],
}

impl<'a, const N: usize> Sums<'a, N> {
    #[inline(always)]
    fn new(simd: Simd, source: &'a [u8]) -> Self {
        Self {
            simd,
            source: simd.area(source, 0, N as u32, [N as u8; 2]),
            steps: [simd.no_distances(); LANES],
        }
    }

    /// `rows` are of the reference one step up, level with the part, and one step down.
    #[inline(always)]
    fn add(&mut self, part: u8, rows: [Columns; 3]) {
        let own = self.source.runs::<N>([0, part], parts(N));
        for (sum, [x, y]) in self.steps.iter_mut().zip(RING) {
            *sum = *sum + own.distances(rows[(y + 1) as usize][(x + 1) as usize]);
        }
    }

    #[inline(always)]
    fn totals(&self) -> [u32; LANES] {
        *self.simd.sums(&self.steps).indices()
    }
}

//! A square of codes that is matched against the other frame.

use mvflow_core::motion::tuning::OUTSIDE_COST;

use super::affine::Gradient;
use super::census::Census;
use super::xy::Xy;

/// The codes around a pixel, in runs of eight: 8 runs for a side of 8 pixels, and 32 for 16.
pub(super) struct Window<const RUNS: usize> {
    centre: Xy,
    runs: [u64; RUNS],
}

impl<const RUNS: usize> Window<RUNS> {
    const SIDE: i32 = (8 * RUNS).isqrt() as i32;

    /// Reads the window as it will look in the other frame: each word of four codes comes from where
    /// the [`slant`](Gradient::slant) puts it. Every candidate is then matched as a plain square.
    #[inline(always)]
    pub fn new(codes: &Census, centre: Xy, slant: Gradient) -> Self {
        // Near the right edge, `readable` moves the last words even without a slant.
        let last_word = centre + Xy::new(Self::SIDE / 2 - 4, 0);
        let is_plain = slant == Gradient::ZERO && codes.readable(last_word) == last_word;
        let mut runs = [0; RUNS];
        for (index, run) in runs.iter_mut().enumerate() {
            let start = Self::start_of(index);
            if is_plain {
                *run = codes.run(centre + start);
                continue;
            }
            for column in [0, 4] {
                let place = start + Xy::new(column, 0);
                let word = codes.word(codes.readable(centre + slant.displace(place, 4)));
                *run |= u64::from(word) << (8 * column);
            }
        }
        Self { centre, runs }
    }

    /// How badly the window matches where `vector` takes it, scaled to a 16x16 window.
    #[inline(always)]
    pub fn mismatch(&self, target: &Census, vector: Xy) -> u32 {
        let there = self.centre + vector;
        if !target.contains(there) {
            return OUTSIDE_COST;
        }
        let mut bits = 0u32;
        for (index, run) in self.runs.iter().enumerate() {
            let theirs = target.run(there + Self::start_of(index));
            bits = bits.wrapping_add((run ^ theirs).count_ones());
        }
        bits.wrapping_mul(32 / RUNS as u32)
    }

    #[inline(always)]
    fn start_of(run: usize) -> Xy {
        let pixel = 8 * run as i32;
        Xy::new(pixel % Self::SIDE, pixel / Self::SIDE).map(|at| at - Self::SIDE / 2)
    }
}

//! Finding the range that frames fill.

use super::{Frame, GreyRange};

/// One in this many samples may lie beyond each end of a measured range, so that hot and dead pixels
/// do not set it. Lowering it would clip the highlights of sparse scenes, such as particles on black.
const SAMPLES_PER_OUTLIER: u64 = 10_000;

impl GreyRange {
    /// The range that the samples of `frames` fill, apart from the darkest and brightest 0.01%.
    /// It is `None` if they are flat.
    pub fn measure(frames: &[Frame<'_>]) -> Option<Self> {
        let mut counts = vec![0_u64; 1 << 16];
        for frame in frames {
            let map = frame.format().grey_map();
            let brightest = u16::MAX >> (16 - frame.format().bits());
            for sample in frame.rows(0).flat_map(|row| map.samples(row)) {
                counts[usize::from(sample.min(brightest))] += 1;
            }
        }
        let without = |outliers: u64| {
            let passes_outliers = || {
                let mut seen = 0;
                move |count: &u64| {
                    seen += count;
                    seen > outliers
                }
            };
            let black = counts.iter().position(passes_outliers())?;
            let white = counts.iter().rposition(passes_outliers())?;
            Self::new(black as u16, white as u16).ok()
        };
        // On a flat ground, the outliers are the whole picture.
        without(counts.iter().sum::<u64>() / SAMPLES_PER_OUTLIER).or_else(|| without(0))
    }
}

//! Black and white levels, for cameras whose samples fill little of their range.

use super::Frame;
use crate::{Error, Result};

/// One in this many samples may lie beyond each end of a measured range, so that hot and dead pixels
/// do not set it. Lowering it would clip the highlights of sparse scenes, such as particles on black.
const SAMPLES_PER_OUTLIER: u64 = 10_000;

/// A deep frame whose samples span fewer 8-bit levels than this loses detail that matching needs.
const FEWEST_LEVELS: u32 = 64;

/// The samples that become grey 0 and grey 255. Those between are spread evenly, and the rest clip.
///
/// Give every frame of a job the same range, or their brightness will differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GreyRange {
    black: u16,
    white: u16,
}

impl GreyRange {
    /// Keeps zero black and makes every other sample white, which is how a mask is read.
    pub const MASK: Self = Self { black: 0, white: 1 };

    /// The range from `black` up to `white`, both at the frame's depth.
    pub fn new(black: u16, white: u16) -> Result<Self> {
        if white <= black {
            let accepted = format!("above the black level, {black}");
            return Err(Error::invalid("the white level", white, accepted));
        }
        Ok(Self { black, white })
    }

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

    /// The sample that becomes 0.
    pub const fn black(self) -> u16 {
        self.black
    }

    /// The sample that becomes 255.
    pub const fn white(self) -> u16 {
        self.white
    }

    /// Whether samples of `bits` that fill only this range would lose most of their detail if they
    /// were shifted to 8 bits and not stretched, as 12-bit samples in a 16-bit file do.
    pub fn loses_detail(self, bits: u32) -> bool {
        let span = u32::from(self.white - self.black);
        (9..=16).contains(&bits) && span >> (bits - 8) < FEWEST_LEVELS
    }
}

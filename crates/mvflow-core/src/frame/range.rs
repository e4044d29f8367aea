//! Black and white levels, for cameras whose samples fill little of their range.

use crate::{Error, Result};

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

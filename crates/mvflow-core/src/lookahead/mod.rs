//! An encoder's lookahead: what each block would cost to code, from its own frame or from others.

mod costs;
mod intra;
mod settings;

pub use costs::{FrameCosts, PairCosts, Prediction, ReferenceCosts};
pub use intra::IntraMode;
pub use settings::{LookaheadScale, LookaheadSettings};

/// The side of a block on the scaled frame.
pub const BLOCK_SIDE: u32 = 8;

/// The bits that an intra block pays, on top of its distortion. They stand for its mode, and for an
/// encoder predicting from quantised neighbours where we have the original ones. Fewer make frames
/// of fast motion look cheaper than they code, and more make them look dearer.
pub const INTRA_BITS: u32 = 24;

/// The places of each two of `count` references in their list: 0 and 1, 0 and 2, 1 and 2, 0 and 3...
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|second| (0..second).map(move |first| [first, second]))
}

//! Anchoring: what it reports, and the constants that its twin and its shader share.
//!
//! Warps, correlations and other ratios have the [fractional bits](crate::track::fixed::FRACTION_BITS)
//! of a position.

use crate::track::fixed::ONE;

/// How a point compares with its *anchor*: the patch that it had when it first appeared, or that it
/// took later because the old one no longer served.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnchorMatch {
    /// Row by row, the matrix that takes an offset from the point in the anchor to one in this frame.
    /// Without a match, it is that of the last match.
    pub warp: [[f32; 2]; 2],
    /// The normalised correlation with the anchor, from -1 to 1, under the best warp found.
    pub correlation: f32,
    /// Frames since the anchor was taken. It is the point's age while the point has its first one.
    pub age: u32,
    /// Whether the anchor corrected the point. If not, the point is where tracking from the frame
    /// before put it.
    pub is_matched: bool,
}

impl AnchorMatch {
    /// A result from the kernels' integers.
    #[doc(hidden)]
    pub fn from_fixed(warp: [i32; 4], correlation: i32, age: u32, is_matched: bool) -> Self {
        let real = |value: i32| value as f32 / ONE as f32;
        let [a, b, c, d] = warp.map(real);
        Self {
            warp: [[a, b], [c, d]],
            correlation: real(correlation),
            age,
            is_matched,
        }
    }
}

/// Pixels from a patch's centre to its edge. A larger patch is less often flat in the world, and a
/// row of it would no longer be four lanes of four pixels.
pub const RADIUS: u32 = 7;

/// Gauss-Newton steps in a frame. One is nearly as good in smooth motion; three also follow a jolt.
pub const STEPS: u32 = 3;

/// A match needs this correlation, 0.9. With less, a patch that is partly covered drags its point.
pub const MIN_CORRELATION: u32 = 9 * ONE as u32 / 10;

/// A match lies at most this far from where tracking put the point. With more, it could be a
/// neighbouring repeat of a pattern.
pub const MAX_JUMP: u32 = 3 * ONE as u32 / 2;

/// The error that tracking adds in a frame while the view keeps its shape, as a shortfall of the
/// correlation from 1: a fit that falls short by this much, 0.003, moves its point half-way. With more,
/// points jitter with their fits; with less, they trail further behind them.
pub const STEADY_TRACKING_ERROR: u32 = 12;

/// Tracking's error grows by the square of the warp's change over this many frames. With fewer, points
/// trail in a roll or a zoom; with more, the warp's noise passes for a change of view.
pub const CHANGE_FRAMES: u32 = 16;

/// The warp's change is taken to have needed at least this many frames. With fewer, the noise in a
/// young anchor's warp passes for a quick turn.
pub const MIN_CHANGE_AGE: u32 = 32;

/// A matched point ends at most this far from its fit, on each axis. With more, a point that tracking
/// drags along gets past [`MAX_JUMP`] and loses its anchor; with less, a stray fit throws its point.
pub const MAX_LAG: u32 = ONE as u32 / 2;

/// A matched patch reaches at most this far past the frame's edge, where that edge is repeated.
pub const MAX_OVERHANG: u32 = 2 * ONE as u32;

/// A point takes a new anchor after this many frames in a row without a match. With fewer, a burst
/// of blur makes a blurred anchor; with more, a point whose look has changed creeps for longer.
pub const MAX_MISSES: u32 = 5;

/// A point takes a new anchor when the warp stretches or shrinks any direction by more than this.
pub const MAX_STRETCH: u32 = 2;

/// The normal equations' diagonal gains the mean of its first two entries, shifted down by this many
/// bits. That keeps a straight edge, which says nothing along itself, from making them singular.
pub const SHIFT_DAMPING_BITS: u32 = 8;

/// The same for the warp's four entries. With fewer bits, the warp lags behind a quick turn; with
/// more, it follows noise and passes that on to the position.
pub const WARP_DAMPING_BITS: u32 = 4;

/// The warp's entries are solved for as movements 2^this pixels from the centre, so that all six
/// unknowns are of one size.
pub const LEVER_BITS: u32 = 3;

/// No step moves any of the six unknowns by more than this.
pub const MAX_STEP: u32 = 2 * ONE as u32;

/// No entry of a warp grows past this, which keeps its products within 32 bits.
pub const MAX_WARP_ENTRY: u32 = 4 * ONE as u32 - 1;

/// The least pivot of the scaled normal equations. Damping ensures twice this, but for rounding.
pub const MIN_PIVOT: u32 = 16;

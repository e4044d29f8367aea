//! The tracker's settings as the integers that its twin and its shaders compute with.

use super::{TrackMethod, TrackSettings};
use crate::search::BlockSize;

/// Fractional bits of a position. With more, interpolating a window sum would overflow 32 bits.
pub const FRACTION_BITS: u32 = 12;

/// One pixel.
pub const ONE: i32 = 1 << FRACTION_BITS;

/// Positions and displacements are kept within this of zero: twice the largest frame.
pub const REACH: i32 = 32_768 * ONE;

/// The fractional bits of the position at which a source window is sampled. Motion is thus measured
/// up to 1/32 pixel from the point. With more bits, a filter tap would not fit the shader's bytes.
pub const SOURCE_FRACTION_BITS: u32 = 4;

/// The fractional bits of each bilinear weight. With more, a weight would not fit a byte.
pub const SAMPLE_FRACTION_BITS: u32 = 7;

/// Fractional bits of an interpolated grey value, and of a mean of them.
pub const GREY_BITS: u32 = 4;

/// The bits of each entry of a scaled tensor, and of its inverse. Two such make a 30-bit product.
pub const ENTRY_BITS: u32 = 15;

/// The leading bits of a shortfall that a step is made from, so that two products with entries add.
pub const SHORTFALL_BITS: u32 = 14;

/// The tracker's tensor over its sums, as a power of two: a Scharr gradient is 2^5 slopes, and the
/// sums are halved.
pub const SUM_SCALE_BITS: u32 = 5 + 1;

/// No step is longer than 128 pixels on either axis.
pub const MAX_STEP_BITS: u32 = 7 + FRACTION_BITS;

/// Two steps in a row that cancel to within 0.01 pixels are an oscillation.
pub const OSCILLATION: u32 = ONE as u32 / 100;

/// Fractional bits of a gain. Its rounding error is the same in every frame of a steady video, so
/// with fewer bits points would creep.
pub const GAIN_BITS: u32 = 12;

/// The gain that is undone lies between this and its inverse. More would let noise in a flat target
/// pass for texture.
pub const MAX_GAIN: u32 = 4;

/// A *mismatch* is a match's error in units of this share of the source's contrast. A flat target
/// would give this many.
pub const MISMATCH_UNIT: u32 = 32;

/// The mismatch of a window without texture: more than any limit.
pub const NO_MATCH: u32 = 1 << 16;

/// The mismatches of a round trip's two legs must add up to less than this. More keeps points that
/// were covered; less drops those on surfaces that change their shape.
pub const MAX_TOTAL_MISMATCH: u32 = 60;

/// Where the vectors of neighbouring blocks differ by this many pixels, one object hides another.
pub const OCCLUDING_STEP: u32 = 12;

/// The limit of each leg's mismatch there. More keeps points that follow the wrong object.
pub const MAX_OCCLUDING_MISMATCH: u32 = 20;

/// A match is *close* with less mismatch than this. Only a close one may end more than
/// [`MAX_REFINEMENT`] from its guess; with more, guesses bring back points that were rightly lost.
pub const CLOSE_MISMATCH: u32 = 8;

/// Where neighbouring blocks differ by this many pixels, only close matches are polished. The window
/// of any other holds two motions, and polishing takes it further from the truth.
pub const UNEVEN_STEP: u32 = 2;

/// The descents that polish a match. Each measures the gain anew, where the last one ended. With
/// one, the worst points of a pan drift twice as far; a third gains nothing.
pub const POLISH_PASSES: u32 = 2;

/// How far polishing may move a match. It removes a bias of hundredths of a pixel; a longer way is
/// a slide that no check has seen.
pub const MAX_POLISH: u32 = ONE as u32 / 2;

/// A guess, or the match found from it, that is this near to the match found without it means the
/// same place. Less tracks more points twice; more overlooks a guess among fine repeats.
pub const SAME_PLACE: u32 = 2 * ONE as u32;

/// A guess's match wins unless its error exceeds the other match's by more than this many eighths,
/// plus as many eighths of a grey level. Repeats of a pattern differ by noise, and with less the
/// guess would not choose among them; with more, a wrong guess displaces right matches.
pub const GUESS_ALLOWANCE_EIGHTHS: u32 = 2;

/// The blocks whose vectors the robust method starts from. Larger ones straddle more edges of
/// objects; smaller ones take longer, and are no more often right.
pub const SEED_BLOCK: BlockSize = BlockSize::B8;

/// How far a point may end from where its block's vector put it. More keeps points that slid along
/// an edge or onto another object; less drops those on surfaces that turn or come closer.
pub const MAX_REFINEMENT: u32 = 3 * ONE as u32;

/// The robust method's weight for sample `index` of `side`: 16 in the middle, falling evenly towards
/// the ends, so that an object at the window's rim has little say.
pub fn axis_weight(index: u32, side: u32) -> u32 {
    (16 * (index + 1).min(side - index)).div_ceil(side.div_ceil(2))
}

/// The thresholds of [`TrackSettings`], in fixed point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thresholds {
    /// The squared length of a step that ends a level.
    pub epsilon_squared: u32,
    /// The least smaller eigenvalue of a window's sums of Scharr products. Under 2^36.
    pub min_eigenvalue: i64,
    /// The squared distance by which a round trip may miss, if there is one.
    pub round_trip_squared: Option<u32>,
}

impl Thresholds {
    /// Converts settings that have been validated.
    pub fn new(settings: &TrackSettings) -> Self {
        let squared = |pixels: f32| (f64::from(pixels) * f64::from(ONE)).powi(2) as u32;
        let axis =
            |side| f64::from((0..side).map(|index| axis_weight(index, side)).sum::<u32>()) / 16.0;
        let area = match settings.method {
            TrackMethod::Classic => settings.window.area() as f64,
            TrackMethod::Robust => axis(settings.window.width) * axis(settings.window.height),
        };
        // OpenCV scales the sums by 2^-20, and divides by the window's area.
        let eigenvalue_unit = area * f64::from(1 << 20);
        Self {
            epsilon_squared: squared(settings.epsilon),
            min_eigenvalue: (f64::from(settings.min_eigenvalue) * eigenvalue_unit).ceil() as i64,
            round_trip_squared: settings.max_round_trip.map(squared),
        }
    }
}

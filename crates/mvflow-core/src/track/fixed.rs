//! The tracker's settings as the integers that its twin and its shaders compute with.

use super::{TrackMethod, TrackSettings};
use crate::search::BlockSize;

/// Fractional bits of a position. With more, interpolating a window sum would overflow 32 bits.
pub const FRACTION_BITS: u32 = 12;

/// One pixel.
pub const ONE: i32 = 1 << FRACTION_BITS;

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

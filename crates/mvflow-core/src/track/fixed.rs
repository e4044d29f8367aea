//! The tracker's settings as the integers that its twin and its shaders compute with.

use super::TrackSettings;

/// Fractional bits of a position. With more, interpolating a window sum would overflow 32 bits.
pub const FRACTION_BITS: u32 = 12;

/// One pixel.
pub const ONE: i32 = 1 << FRACTION_BITS;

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
        // OpenCV scales the sums by 2^-20, and divides by the window's area.
        let eigenvalue_unit = settings.window.area() as f64 * f64::from(1 << 20);
        Self {
            epsilon_squared: squared(settings.epsilon),
            min_eigenvalue: (f64::from(settings.min_eigenvalue) * eigenvalue_unit).ceil() as i64,
            round_trip_squared: settings.max_round_trip.map(squared),
        }
    }
}

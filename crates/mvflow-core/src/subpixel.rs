//! How corners are moved to their sub-pixel places.

use crate::track::fixed::{ONE, SAMPLE_FRACTION_BITS};
use crate::{Result, Size, check_range};

/// Settings for refining corners, with the meanings of OpenCV's `cornerSubPix`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SubpixelSettings {
    /// The pixels that the window reaches to each side of its centre, as `winSize`: 1 to
    /// [`MAX_RADIUS`](Self::MAX_RADIUS). Default 5 by 5.
    pub radius: Size,
    /// The same for a middle part that is left out, as `zeroZone`. It must be less than the radius on
    /// both axes. Default none.
    pub zero_zone: Option<Size>,
    /// The most times that the window is moved, from 1 to 100. Default 30.
    pub iterations: u32,
    /// The search ends with a step no longer than this, from 0 to 10 pixels; default 0.01. Windows are
    /// placed to 1/128 pixel, so less acts as that.
    pub epsilon: f32,
}

impl Default for SubpixelSettings {
    fn default() -> Self {
        Self {
            radius: Size::new(5, 5),
            zero_zone: None,
            iterations: 30,
            epsilon: 0.01,
        }
    }
}

impl SubpixelSettings {
    /// The largest radius. With more, the window's sums could pass 32 bits.
    pub const MAX_RADIUS: u32 = 11;

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        let Size { width, height } = self.radius;
        check_range("the radius's width", width, 1..=Self::MAX_RADIUS)?;
        check_range("the radius's height", height, 1..=Self::MAX_RADIUS)?;
        if let Some(zone) = self.zero_zone {
            check_range("the zero zone's width", zone.width, 0..=width - 1)?;
            check_range("the zero zone's height", zone.height, 0..=height - 1)?;
        }
        check_range("iterations", self.iterations, 1..=100)?;
        check_range("epsilon", self.epsilon, 0.0..=10.0)
    }
}

/// Valid settings, as the integers that the shader and its twin both work from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SubpixelRules {
    /// Pixels to each side of the centre.
    pub radius: Size,
    /// A sample that is nearer to the centre than this on both axes has no weight.
    pub hole: Size,
    /// For x and for y, the weight at each distance: a Gaussian that falls to 1/e at the radius.
    pub weights: [[u32; SubpixelSettings::MAX_RADIUS as usize + 1]; 2],
    /// The most steps.
    pub iterations: u32,
    /// The squared length of a step that ends the search, in the tracker's fixed point.
    pub settled_squared: u32,
}

impl SubpixelRules {
    /// Fractional bits of a weight.
    pub const WEIGHT_BITS: u32 = 8;
    /// Bits dropped from each product of gradients, so that the window's moments fit 32 bits.
    pub const DROPPED_BITS: u32 = 5;

    /// Validates `settings`.
    pub fn new(settings: &SubpixelSettings) -> Result<Self> {
        settings.validate()?;
        // No weight is near enough to a half for a platform's `exp` to change its rounding.
        let weights = |radius: u32| {
            std::array::from_fn(|distance| {
                let share = (-(distance as f64 / f64::from(radius)).powi(2)).exp();
                (share * f64::from(1 << Self::WEIGHT_BITS)).round() as u32
            })
        };
        let settled = (settings.epsilon * ONE as f32) as u32;
        Ok(Self {
            radius: settings.radius,
            hole: (settings.zero_zone).map_or(Size::new(0, 0), |zone| {
                Size::new(zone.width + 1, zone.height + 1)
            }),
            weights: [settings.radius.width, settings.radius.height].map(weights),
            iterations: settings.iterations,
            settled_squared: settled.max(ONE as u32 >> SAMPLE_FRACTION_BITS).pow(2),
        })
    }
}

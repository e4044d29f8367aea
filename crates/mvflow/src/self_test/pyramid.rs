//! The pyramids' checks.

use mvflow_core::pyramid::{Border, Image, PyramidSettings};
use mvflow_core::{PlaneBuf, Result};

use super::checks::{Checks, SIZE};
use crate::context::Context;

/// What one `f32` reduction of values up to 1 may differ by.
const FLOAT_TOLERANCE: f32 = 2e-6;

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    // A plane's `Debug` hides its pixels, and with them the difference.
    checks.compare("pyramid", |on, a, _| {
        let levels = on.reduce_frame(a, 6)?.into_iter();
        Ok(levels.map(PlaneBuf::into_pixels).collect::<Vec<_>>())
    });
    let settings = PyramidSettings::default();
    checks.compare("8-bit pyramid that wraps", |on, a, _| {
        let mut settings = settings;
        settings.border = Border::Wrap;
        on.reduce(Image::new(a.pixels(), SIZE, 1)?, &settings)
    });
    checks.compare("16-bit colour pyramid", |on, a, b| {
        let colour = |(&a, &b): (&u8, &u8)| [[a, b], [b, a], [a, a]].map(u16::from_le_bytes);
        let samples: Vec<_> = a.pixels().iter().zip(b.pixels()).flat_map(colour).collect();
        on.reduce(Image::new(&samples, SIZE, 3)?, &settings)
    });

    let floats: Vec<_> = (checks.frames[0].pixels().iter())
        .map(|&grey| f32::from(grey) / 255.0)
        .collect();
    let halve = |on: &Context| {
        Ok(on
            .reduce(Image::new(&floats, SIZE, 1)?, &settings)?
            .remove(0)
            .into_samples())
    };
    let expected = halve(&checks.twin)?;
    let found = halve(&checks.device).map(|found: Vec<f32>| {
        let forgive = |(found, &expected): (f32, &f32)| {
            if (found - expected).abs() <= FLOAT_TOLERANCE {
                expected
            } else {
                found
            }
        };
        found.into_iter().zip(&expected).map(forgive).collect()
    });
    checks.expect("f32 pyramid", found, Ok(expected));
    Ok(())
}

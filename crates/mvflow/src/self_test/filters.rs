//! The checks of the jobs that turn video into video.

use mvflow_core::Result;
use mvflow_core::denoise::DenoiseSettings;
use mvflow_core::frame::FrameFormat;

use super::checks::{Checks, SIZE};

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    let format = FrameFormat::GREY;
    checks.compare_stream("stabilise", |on| {
        on.stabilise_stream(SIZE, format, &Default::default())
    });
    checks.compare_stream("interpolate", |on| {
        on.interpolation_stream(SIZE, format, &Default::default())
    });
    checks.compare_stream("denoise, measuring", |on| {
        on.denoise_stream(SIZE, format, &Default::default())
    });
    let mut settings = DenoiseSettings::default();
    settings.sigma = Some(12.0);
    checks.compare_stream("denoise", |on| on.denoise_stream(SIZE, format, &settings));
    Ok(())
}

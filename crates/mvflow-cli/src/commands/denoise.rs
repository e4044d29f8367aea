//! `mvflow denoise`.

use anyhow::Result;
use clap::Args;
use mvflow::{DenoiseSettings, DenoisedFrame, FrameBuf};

use crate::args::set;
use crate::filter::{Filter, FilterArgs, Retiming};

const EXAMPLES: &str = "\
Examples:
  mvflow denoise night.mp4 --out clean.mp4
  mvflow denoise scan.mkv --sigma 4 --radius 3 --codec ffv1 --out clean.mkv";

/// Nanoseconds for each pixel and each frame of the radius, on one core.
const PIXEL_TIME: f64 = 200.0;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Denoise {
    /// The noise's standard deviation, on the 8-bit scale whatever the depth [default: estimated for
    /// each plane of each frame]
    #[arg(long, value_name = "S")]
    sigma: Option<f32>,
    /// Borrow from this many frames each way, 1 to 7. The time grows in proportion [default: 5]
    #[arg(long, value_name = "N")]
    radius: Option<u32>,
    #[command(flatten)]
    video: FilterArgs,
}

impl Denoise {
    pub fn run(self) -> Result<()> {
        let mut settings = DenoiseSettings::default();
        settings.sigma = self.sigma;
        set(&mut settings.radius, self.radius);
        settings.validate()?;
        let pipeline =
            (self.video).open(PIXEL_TIME * f64::from(settings.radius), Retiming::NONE)?;
        let (size, format) = (pipeline.size(), pipeline.frame_format());
        let stream = pipeline.context().denoise_stream(size, format, &settings)?;
        let mut noise = MeanNoise::default();
        let finished = pipeline.run(stream, &mut noise)?;
        finished.report(&format!("sigma {:.1}", noise.sum / noise.frames.max(1.0)));
        Ok(())
    }
}

/// Of the first plane.
#[derive(Default)]
struct MeanNoise {
    sum: f64,
    frames: f64,
}

impl Filter<DenoisedFrame> for MeanNoise {
    fn frames(&mut self, result: DenoisedFrame) -> impl IntoIterator<Item = FrameBuf> {
        self.sum += f64::from(result.sigmas[0]);
        self.frames += 1.0;
        [result.picture]
    }
}

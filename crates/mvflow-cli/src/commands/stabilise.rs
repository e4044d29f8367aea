//! `mvflow stabilise`.

use anyhow::Result;
use clap::Args;
use mvflow::{FrameBuf, StabiliseSettings, StabilisedFrame};

use crate::args::set;
use crate::filter::{Filter, FilterArgs, Retiming};

const EXAMPLES: &str = "\
Examples:
  mvflow stabilise walk.mp4 --out steady.mp4
  mvflow stabilise interview.mov --tripod --max-zoom 1.2 --out still.mov";

/// Nanoseconds for each pixel, on one core.
const PIXEL_TIME: f64 = 130.0;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Stabilise {
    /// The most magnification that may hide the edges, 1 to 2. Shake that needs more is only lessened
    /// [default: 1.1]
    #[arg(long, value_name = "Z")]
    max_zoom: Option<f32>,
    /// Hold the view still for as long as the zoom allows, instead of following the camera
    #[arg(long)]
    tripod: bool,
    /// See this many frames ahead, 1 to 300. They are all held in memory [default: 60]
    #[arg(long, value_name = "N")]
    look_ahead: Option<u32>,
    #[command(flatten)]
    video: FilterArgs,
}

impl Stabilise {
    pub fn run(self) -> Result<()> {
        let mut settings = StabiliseSettings::default();
        set(&mut settings.max_zoom, self.max_zoom);
        set(&mut settings.look_ahead, self.look_ahead);
        settings.tripod = self.tripod;
        settings.validate()?;
        let pipeline = self.video.open(PIXEL_TIME, Retiming::NONE)?;
        settings.frame_rate = pipeline.frame_rate() as f32;
        (settings.pixel_aspect, settings.siting) = (pipeline.pixel_aspect(), pipeline.siting());
        let (size, format) = (pipeline.size(), pipeline.frame_format());
        let stream = (pipeline.context()).stabilise_stream(size, format, &settings)?;
        let mut zoom = LargestZoom(1.0);
        let finished = pipeline.run(stream, &mut zoom)?;
        finished.report(&format!("zoomed by up to {:.3}", zoom.0));
        Ok(())
    }
}

struct LargestZoom(f32);

impl Filter<StabilisedFrame> for LargestZoom {
    fn frames(&mut self, result: StabilisedFrame) -> impl IntoIterator<Item = FrameBuf> {
        self.0 = self.0.max(result.zoom);
        [result.picture]
    }
}

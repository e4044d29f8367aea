//! `mvflow interpolate`.

use anyhow::Result;
use clap::{ArgGroup, Args};
use mvflow::{FrameBuf, InterpolatedFrames, IntoFrame, Stream};

use crate::filter::{Filter, FilterArgs, Rate, Retiming, parse_rate};
use crate::report::count;
use crate::video_format::Ratio;

const EXAMPLES: &str = "\
Examples:
  mvflow interpolate clip.mp4 --fps 60 --out smooth.mp4
  mvflow interpolate clip.mp4 --factor 4 --slow --out slow.mp4
  ffmpeg -i clip.mp4 -f yuv4mpegpipe - | mvflow interpolate - --factor 2 --out - | ffplay -";

/// Nanoseconds for each pixel of the input, on one core, at a factor of 2.
const PIXEL_TIME: f64 = 600.0;

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("rate").required(true))]
pub struct Interpolate {
    /// Make N frames of each step: 2 turns n frames into 2n - 1, with the originals at even places
    #[arg(long, value_name = "N", group = "rate")]
    factor: Option<u32>,
    /// Make this many frames for each second of the input, such as 60, 59.94 or 60000/1001
    #[arg(long, value_name = "RATE", group = "rate", value_parser = parse_rate)]
    fps: Option<Ratio>,
    /// Play the frames at the input's rate, as slow motion. The sound is slowed too
    #[arg(long)]
    slow: bool,
    #[command(flatten)]
    video: FilterArgs,
}

impl Interpolate {
    pub fn run(self) -> Result<()> {
        let retiming = Retiming {
            rate: (self.fps).map_or(Rate::Factor(self.factor.unwrap_or(1)), Rate::Fps),
            is_slow: self.slow,
        };
        let pipeline = self.video.open(PIXEL_TIME, retiming)?;
        let (size, format) = (pipeline.size(), pipeline.frame_format());
        let stream =
            (pipeline.context()).interpolation_stream(size, format, &Default::default())?;
        let mut cuts = Cuts(0);
        pipeline
            .run(stream, &mut cuts)?
            .report(&count(cuts.0, "cut"));
        Ok(())
    }
}

struct Cuts(u64);

impl Filter<InterpolatedFrames> for Cuts {
    fn push<'a>(
        &mut self,
        stream: &mut Stream<InterpolatedFrames>,
        frame: impl IntoFrame<'a>,
        phases: &[f64],
    ) -> Result<Option<InterpolatedFrames>> {
        Ok(stream.push_phases(frame, phases)?)
    }

    fn frames(&mut self, result: InterpolatedFrames) -> impl IntoIterator<Item = FrameBuf> {
        self.0 += u64::from(result.cut);
        result.pictures
    }
}

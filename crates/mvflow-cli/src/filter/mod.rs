//! Video in, video out: what every command that makes a new video from an old one shares.
//!
//! A command opens a [`Pipeline`], makes one of the library's streams for its frames, and runs it.

mod retime;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use mvflow::{ChromaSiting, Context, FrameBuf, FrameFormat, IntoFrame, Size, Stream};

use crate::args::{DeviceArgs, VideoArgs};
use crate::input::{Consumer, SourceFrame, Video};
use crate::output::{EncodingArgs, Format, Outputs, VideoWriter};
use crate::report::{self, count, note};
use crate::video_format::VideoFormat;
use crate::workload::Workload;
use retime::Schedule;
pub use retime::{Rate, Retiming, parse_rate};

const INTERLACED: &str = "the video is interlaced, and moving its frames would mix their fields. \
    Deinterlace it first, as with `ffmpeg -i VIDEO -vf bwdif -c:v ffv1 -c:a copy progressive.mkv`; \
    or add --progressive if it is only marked so";

#[derive(Args)]
pub struct FilterArgs {
    /// Y4M, - for Y4M on standard input, a TIFF stack, a sequence such as %04d.png, or anything that
    /// ffmpeg decodes
    video: PathBuf,
    /// Write .y4m, .mp4, .mkv or .mov, or - for Y4M on standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    encoding: EncodingArgs,
    /// Take the frames as whole pictures, though the video is marked as interlaced
    #[arg(long)]
    progressive: bool,
    #[command(flatten)]
    reading: VideoArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl FilterArgs {
    /// `pixel_time` is the job's nanoseconds for each pixel of the input, on one core.
    pub fn open(&self, pixel_time: f64, retiming: Retiming) -> Result<Pipeline> {
        let start = Instant::now();
        let paths = std::slice::from_ref(&self.out);
        let outputs = Outputs::create(paths, &[Format::Overlay], &[&self.video])?;
        let file = outputs.get(Format::Overlay);
        ensure!(
            file.is_some() || !std::io::stdout().is_terminal(),
            "--out is -, but standard output is a terminal; pipe it to a program, or name a file"
        );
        self.encoding.check(file)?;
        let video = self.reading.open_whole(&self.video)?;
        ensure!(
            video.format().interlacing.is_none() || self.progressive,
            INTERLACED
        );
        let mut format = VideoFormat {
            interlacing: None,
            states_defaults: true,
            ..video.format().clone()
        };
        let schedule = Schedule::new(retiming, &mut format)?;
        let gain = retiming.gain(video.format().frame_rate);
        let work = Workload::of_frame(format.size, pixel_time * (gain - 1.0).max(1.0));
        let context = self.device.open_for(work.times(video.expected_frames()))?;
        Ok(Pipeline {
            frame_format: format.frame_format()?,
            encoding: self.encoding.clone(),
            start,
            context,
            video,
            format,
            schedule,
            outputs,
        })
    }
}

/// What a command does between the pipeline and its stream, which gives one `T` for each frame.
pub trait Filter<T> {
    /// Pushes one frame. `phases` are where output frames are due, between the frame before (0) and
    /// this one (1): rising, and above 0. Without [`Retiming`], and for the
    /// first frame, that is 1 alone.
    fn push<'a>(
        &mut self,
        stream: &mut Stream<T>,
        frame: impl IntoFrame<'a>,
        _phases: &[f64],
    ) -> Result<Option<T>> {
        Ok(stream.push(frame)?)
    }

    /// The frames in a result. All results together have one for each phase, in order.
    fn frames(&mut self, result: T) -> impl IntoIterator<Item = FrameBuf>;
}

/// An open video, a device, and a place for the result.
pub struct Pipeline {
    start: Instant,
    context: Context,
    video: Video,
    frame_format: FrameFormat,
    /// The output's.
    format: VideoFormat,
    schedule: Schedule,
    encoding: EncodingArgs,
    outputs: Outputs,
}

impl Pipeline {
    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn size(&self) -> Size {
        self.format.size
    }

    pub fn frame_format(&self) -> FrameFormat {
        self.frame_format
    }

    pub fn siting(&self) -> ChromaSiting {
        self.format.colour.siting.unwrap_or_default()
    }

    pub fn pixel_aspect(&self) -> f32 {
        self.format.pixel_aspect.to_f64() as f32
    }

    /// The input's frames a second.
    pub fn frame_rate(&self) -> f64 {
        self.video.format().frame_rate.to_f64()
    }

    /// Takes the whole video through `stream`, and puts the output in its place.
    pub fn run<T>(mut self, stream: Stream<T>, filter: &mut impl Filter<T>) -> Result<Finished> {
        let file = self.outputs.get(Format::Overlay);
        let mut run = Run {
            filter,
            schedule: self.schedule,
            phases: Vec::new(),
            writer: VideoWriter::faithful(file, &self.format, &self.encoding)?,
            frames: 0,
        };
        self.video.feed(&self.context, stream, &mut run)?;
        ensure!(run.schedule.is_done(), "the job gave too few frames");
        if let Some(error) = run.writer.timing_error() {
            let (seconds, rate) = (error.as_secs_f64(), self.format.frame_rate.to_f64());
            note!(
                "warning: the frame rate varies, but Y4M has only one: at {rate:.3} a second, \
                 frames are up to {seconds:.2} s out of step. .mkv and .mp4 keep their times"
            );
        }
        run.writer.finish()?;
        self.outputs.commit()?;
        Ok(Finished {
            frames: run.frames,
            size: self.format.size,
            start: self.start,
            context: self.context,
        })
    }
}

/// A pipeline whose output is in its place.
pub struct Finished {
    frames: u64,
    size: Size,
    start: Instant,
    context: Context,
}

impl Finished {
    /// Tells the user what was written, and then what the job `found`, unless that is empty.
    pub fn report(&self, found: &str) {
        let (frames, size) = (count(self.frames, "frame"), self.size);
        let comma = if found.is_empty() { "" } else { ", " };
        let summary = format!("{frames} of {size}{comma}{found}");
        report::summary(&summary, self.start, &self.context);
    }
}

struct Run<'f, F> {
    filter: &'f mut F,
    schedule: Schedule,
    /// Those of the frame that is pushed next.
    phases: Vec<f64>,
    writer: VideoWriter,
    frames: u64,
}

impl<T, F: Filter<T>> Consumer<T> for Run<'_, F> {
    fn expect_frame(&mut self, time: Duration) {
        self.phases = self.schedule.advance(time);
    }

    fn push<'a>(&mut self, stream: &mut Stream<T>, frame: impl IntoFrame<'a>) -> Result<Option<T>> {
        self.filter.push(stream, frame, &self.phases)
    }

    fn result(&mut self, result: T, _: SourceFrame) -> Result<()> {
        for frame in self.filter.frames(result) {
            for time in (self.schedule.take_times()).context("the job gave too many frames")? {
                self.writer.push_frame(time, frame.clone())?;
                self.frames += 1;
            }
        }
        Ok(())
    }
}

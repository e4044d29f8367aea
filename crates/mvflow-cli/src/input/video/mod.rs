//! A video from any source, and its way through one of the library's streams.

pub(super) mod ffmpeg;
mod prefetch;
mod sequence;
mod source;
pub(super) mod y4m;

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use mvflow::{FrameFormat, IntoFrame, PlaneBuf, StagingFrame, Stream};

use super::grey::{GreyConverter, Stretch};
use super::picture::Picture;
use crate::ffmpeg::Failure;
use crate::report::{self, note};
use crate::video_format::VideoFormat;
use prefetch::Prefetch;
pub use sequence::Sequence;
use source::{Decoded, Frames, Source};

/// The frames that `--stretch auto` measures before it starts. With two, a video of two images
/// gives the result of the pair.
const OPENING_FRAMES: usize = 2;

/// How much of each frame a job reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samples {
    /// The grey that motion is found on.
    Grey,
    /// Every plane, as the video's format describes them.
    All,
}

impl Samples {
    /// The planes that are read of a frame of `video`.
    fn of(self, video: &VideoFormat) -> Result<FrameFormat> {
        match self {
            Self::Grey => Ok(video.luma_format()?),
            Self::All => video.frame_format(),
        }
    }
}

/// A video being read, with a progress bar.
pub struct Video {
    name: String,
    samples: Samples,
    source: Source,
    converter: GreyConverter,
    /// What was read ahead of the first frame.
    opening: VecDeque<Result<Option<Decoded>>>,
    accept_damage: bool,
    frames_read: u64,
    progress: ProgressBar,
}

/// The frame that a result belongs to.
pub struct SourceFrame {
    /// When it is shown, as a player counts.
    pub time: Duration,
    /// Present if the consumer [needs it](Consumer::needs_pixels).
    pub grey: Option<PlaneBuf>,
}

/// What a job does with the results of a video's stream.
pub trait Consumer<T> {
    /// Whether it draws on the frames. They are then kept until their results arrive.
    fn needs_pixels(&self) -> bool {
        false
    }

    /// Learns the time of the frame that is pushed next.
    fn expect_frame(&mut self, _time: Duration) {}

    /// Pushes one frame. A job that has more to give with it does so here.
    fn push<'a>(&mut self, stream: &mut Stream<T>, frame: impl IntoFrame<'a>) -> Result<Option<T>> {
        Ok(stream.push(frame)?)
    }

    /// Takes one frame's result.
    fn result(&mut self, result: T, frame: SourceFrame) -> Result<()>;
}

impl Video {
    /// Opens Y4M (on standard input for `-`), a numbered sequence, a TIFF stack, or anything that
    /// ffmpeg decodes. With `accept_damage`, a damaged video is a warning rather than an error.
    pub fn open(
        path: &Path,
        samples: Samples,
        stretch: Option<Stretch>,
        accept_damage: bool,
    ) -> Result<Self> {
        let name = match path.to_str() {
            Some("-") => "the video on standard input".to_owned(),
            _ => format!("the video {}", path.display()),
        };
        let source = Source::open(path, samples, accept_damage)
            .and_then(|source| samples.of(&source.format).map(|_| source));
        Ok(Self {
            source: source.with_context(|| format!("cannot read {name}"))?,
            name,
            samples,
            converter: GreyConverter::new(stretch),
            opening: VecDeque::new(),
            accept_damage,
            frames_read: 0,
            progress: ProgressBar::hidden(),
        })
    }

    pub fn format(&self) -> &VideoFormat {
        &self.source.format
    }

    /// About how many frames there are, if that can be told before they are read.
    pub fn expected_frames(&self) -> Option<u64> {
        self.source.expected_frames
    }

    pub fn frames_read(&self) -> u64 {
        self.frames_read
    }

    /// The next frame's grey and its time, or `None` at the end. Not to be called again after the end or
    /// an error.
    pub fn next_frame(&mut self) -> Result<Option<(PlaneBuf, Duration)>> {
        let Some((picture, time)) = self.next_picture()? else {
            return Ok(None);
        };
        Ok(Some((self.converter.convert(picture)?, time)))
    }

    fn next_picture(&mut self) -> Result<Option<(Picture, Duration)>> {
        if self.frames_read == 0 && self.converter.is_automatic() {
            self.measure_opening();
        }
        let was_measured = !self.opening.is_empty();
        match (self.opening.pop_front()).unwrap_or_else(|| self.source.frames.next(self.samples)) {
            Ok(Some(Decoded { picture, time })) => {
                if !was_measured {
                    self.converter.follow(&picture)?;
                }
                Ok(Some((picture, self.count_frame(time))))
            }
            end => self.end(end.map(drop)).map(|()| None),
        }
    }

    /// Pushes every frame into `stream`, and hands each result to `consumer` in order. The stream
    /// must give one for each frame, however late. If the video is cut short, the frames before the
    /// cut still get theirs.
    pub fn feed<T, C: Consumer<T>>(
        &mut self,
        context: &mvflow::Context,
        mut stream: Stream<T>,
        consumer: &mut C,
    ) -> Result<()> {
        let needs_pixels = consumer.needs_pixels();
        let mut waiting = VecDeque::new();
        let deliver = |consumer: &mut C, result, waiting: &mut VecDeque<SourceFrame>| {
            consumer.result(
                result,
                waiting.pop_front().context("a result has no frame")?,
            )
        };
        let mut prefetch = None;
        let outcome = loop {
            if prefetch.is_none() && !needs_pixels {
                prefetch = self.start_prefetch(context)?;
            }
            let (result, frame) = match &mut prefetch {
                Some(prefetch) => match self.next_staged(prefetch) {
                    Ok(Some((staged, time))) => {
                        consumer.expect_frame(time);
                        let result = consumer.push(&mut stream, staged)?;
                        (result, SourceFrame { time, grey: None })
                    }
                    end => break end.map(drop),
                },
                None if self.samples == Samples::All => match self.next_picture() {
                    Ok(Some((picture, time))) => {
                        consumer.expect_frame(time);
                        let frame = self.converter.stretched(&picture)?;
                        let result = consumer.push(&mut stream, frame)?;
                        (result, SourceFrame { time, grey: None })
                    }
                    end => break end.map(drop),
                },
                None => match self.next_frame() {
                    Ok(Some((grey, time))) => {
                        consumer.expect_frame(time);
                        let result = consumer.push(&mut stream, &grey)?;
                        let grey = needs_pixels.then_some(grey);
                        (result, SourceFrame { time, grey })
                    }
                    end => break end.map(drop),
                },
            };
            waiting.push_back(frame);
            if let Some(result) = result {
                deliver(consumer, result, &mut waiting)?;
            }
        };
        stream.close();
        while let Some(result) = stream.receive()? {
            deliver(consumer, result, &mut waiting)?;
        }
        outcome
    }

    /// Starts reading into staging memory, if the rest of the video need not be looked at here.
    fn start_prefetch(&self, context: &mvflow::Context) -> Result<Option<Prefetch>> {
        if !matches!(self.source.frames, Frames::Stored(_)) || cfg!(target_endian = "big") {
            return Ok(None);
        }
        let format = self.converter.settled(self.samples.of(self.format())?)?;
        Ok(format.map(|format| Prefetch::new(context, format)))
    }

    fn next_staged(&mut self, prefetch: &mut Prefetch) -> Result<Option<(StagingFrame, Duration)>> {
        if let Frames::Stored(file) = &mut self.source.frames {
            prefetch.top_up(file)?;
        }
        match prefetch.next_frame() {
            Ok(Some(frame)) => Ok(Some((frame, self.count_frame(None)))),
            end => self.end(end.map(drop)).map(|()| None),
        }
    }

    fn measure_opening(&mut self) {
        while self.opening.len() < OPENING_FRAMES
            && matches!(self.opening.back(), None | Some(Ok(Some(_))))
        {
            self.opening
                .push_back(self.source.frames.next(self.samples));
        }
        let frames = self.opening.iter().flatten().flatten();
        self.converter.begin(frames.map(|frame| &frame.picture));
    }

    /// Counts a frame, and gives its time.
    fn count_frame(&mut self, stated_time: Option<Duration>) -> Duration {
        if self.frames_read == 0 {
            self.progress = report::progress_bar(self.source.expected_frames);
        }
        let time = stated_time.unwrap_or_else(|| self.format().time_of(self.frames_read));
        self.frames_read += 1;
        self.progress.inc(1);
        time
    }

    /// Decides what the way that the video ended means for the job.
    fn end(&mut self, outcome: Result<()>) -> Result<()> {
        self.progress.finish_and_clear();
        self.converter.report();
        let Err(error) = outcome else { return Ok(()) };
        let place = format!("cannot read frame {} of {}", self.frames_read, self.name);
        if !is_damage(&error) {
            return Err(error.context(place));
        }
        let message = report::describe(&error.context(place));
        anyhow::ensure!(
            self.accept_damage,
            "{message}; --accept-damage keeps the results so far"
        );
        note!("warning: {message}");
        Ok(())
    }
}

/// Whether the fault is in the video's own bytes, and not in the system or the decoder's process.
fn is_damage(error: &anyhow::Error) -> bool {
    !error.chain().any(|cause| {
        let io_error = match (cause.downcast_ref(), cause.downcast_ref()) {
            (Some(image::ImageError::IoError(error)), _) => Some(error),
            (_, Some(tiff::TiffError::IoError(error))) => Some(error),
            _ => cause.downcast_ref::<io::Error>(),
        };
        cause.is::<Failure>() || io_error.is_some_and(|error| error.raw_os_error().is_some())
    })
}

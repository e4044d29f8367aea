//! Video that ffmpeg decodes for us, into a stream of the samples as they are stored.

pub mod events;
pub mod probe;

use std::io::{BufReader, Read};
use std::path::PathBuf;
use std::process::{ChildStdout, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mvflow::{FrameFormat, PixelLayout};

use super::Samples;
use super::source::{Decoded, Source};
use super::y4m::Y4mStream;
use crate::ffmpeg::{Failure, Ffmpeg, file_argument};
use crate::input::picture::Picture;
use crate::report::{count, note};
use crate::video_format::{Audio, Planes, Ratio, VideoFormat};
use events::{Event, FrameInfo, Interpreter};
use probe::Probe;

/// Left to itself, the scaler would stretch the range and dither.
const KEEP_RANGE: &str = "scale=in_range=full:out_range=full:sws_dither=none";
/// One plane, at its own depth.
const GREY_FILTER: &str = "format=gray|gray9le|gray10le|gray12le|gray16le";
/// ffmpeg's statuses when the data was at fault: too many frames failed, or a packet was invalid.
const BAD_DATA: [i32; 2] = [69, 183];

/// What ffmpeg is to read.
pub struct Input {
    pub path: PathBuf,
    /// The first number, if `path` is the pattern of a numbered sequence.
    pub first_number: Option<u64>,
}

impl Input {
    /// Selects the first video stream that is not cover art.
    fn add_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        // Decoders test their padded size against this limit, so it has slack. It only keeps a
        // hostile header from costing memory; the exact limit is checked on the Y4M header.
        let max_pixels = mvflow::limits::MAX_PIXELS / 8 * 9;
        if let Some(number) = self.first_number {
            command.args(["-f", "image2", "-start_number", &number.to_string()]);
        }
        command
            .args(["-copyts", "-max_pixels", &max_pixels.to_string(), "-i"])
            .arg(file_argument(&self.path))
            .args(["-map", "0:V:0"])
    }
}

pub fn open(input: Input, samples: Samples) -> Result<Source> {
    let probe = Probe::run(&input)?;
    let rgb_bits = probe.rgb_bits();
    if samples == Samples::All && probe.has_alpha() {
        note!("note: leaving out the video's alpha");
    }
    // ffmpeg's Y4M drops a byte from each row of deep chroma at odd widths, so whole frames come raw.
    let mut planar = VideoFormat::untagged(probe.size.context("ffmpeg gave no frame size")?);
    (planar.planes, planar.bits) = probe.planar_format();
    let unpack = format!("{KEEP_RANGE},format={}", planar.pixel_format(planar.bits));
    let raw = (samples == Samples::All && rgb_bits.is_none()).then_some(planar);
    let filter = match (rgb_bits, &raw) {
        (Some(bits), _) => rgb_filter(bits),
        (_, Some(raw)) => {
            raw.size.validate_frame()?;
            unpack
        }
        _ if probe.is_planar() => format!("extractplanes=y,{KEEP_RANGE},{GREY_FILTER}"),
        // `extractplanes` takes only planes, which webcams and capture cards do not record.
        _ => format!("{unpack},extractplanes=y,{KEEP_RANGE},{GREY_FILTER}"),
    };
    let muxer = raw.as_ref().map_or("yuv4mpegpipe", |_| "rawvideo");
    let (sender, events) = mpsc::channel();
    let mut interpreter = Interpreter::default();
    let mut ffmpeg = Ffmpeg::spawn(
        "info",
        |command| {
            (input.add_to(command))
                .args(probe.version.keep_timestamps())
                .args(["-vf", &format!("showinfo=checksum=0,{filter}")])
                .args(["-strict", "-1", "-f", muxer, "-"])
        },
        move |line| interpreter.read(line, |event| drop(sender.send(event))),
    )?;
    let (_, frames) = ffmpeg.take_pipes()?;
    let frames = match raw {
        Some(format) => Ok(Pipe::Raw(frames, format)),
        None => Y4mStream::new(BufReader::new(frames)).map(Pipe::Y4m),
    };
    let frames = match frames {
        Ok(frames) => frames,
        // A bad size is our finding. For anything else, ffmpeg knows the cause.
        Err(error) if error.is::<mvflow::Error>() => return Err(error),
        Err(error) => return Err(ffmpeg.wait().err().unwrap_or(error)),
    };

    let origin = probe.origin;
    let expected_seconds = probe.seconds;
    let format = describe(probe, input, frames.format());
    let expected_frames =
        expected_seconds.map(|seconds| (seconds * format.frame_rate.to_f64()).round() as u64);
    let mut decoder = Decoder {
        ffmpeg,
        frames,
        events,
        clock: Clock::new(origin, &format),
        damage: None,
        incomplete_frames: 0,
    };
    let next_frame = move || decoder.next_frame();
    match rgb_bits {
        Some(bits) => {
            let first = FrameFormat::new(PixelLayout::Rgb, bits.into())?;
            Source::of_pictures(format, first, samples, expected_frames, next_frame)
        }
        None => Source::threaded(format, expected_frames, next_frame),
    }
}

/// Relabels the colour planes as YUV, so that RGB video gets the same grey as RGB images.
fn rgb_filter(bits: u8) -> String {
    match bits {
        8 => "format=rgb24,format=gbrp,mergeplanes=0x000102:yuv444p".to_owned(),
        _ => format!("format=gbrp{bits}le,mergeplanes=0x000102:yuv444p{bits}le"),
    }
}

fn describe(probe: Probe, input: Input, piped: &VideoFormat) -> VideoFormat {
    let mut format = VideoFormat::untagged(piped.size);
    if probe.rgb_bits().is_some() {
        // Range, matrix and siting describe YUV alone.
        format.colour.primaries = probe.colour.primaries;
        format.colour.transfer = probe.colour.transfer;
    } else {
        (format.planes, format.bits, format.colour) = (piped.planes, piped.bits, probe.colour);
    }
    format.frame_rate = probe.frame_rate.unwrap_or(VideoFormat::USUAL_RATE);
    format.time_base = probe.time_base.unwrap_or(format.frame_rate.inverse());
    format.pixel_aspect = probe.pixel_aspect.unwrap_or(Ratio::ONE);
    format.interlacing = probe.interlacing;
    format.audio = (!probe.audio_tracks.is_empty()).then_some(Audio {
        file: input.path,
        tracks: probe.audio_tracks,
        origin: probe.origin,
        slowdown: Ratio::ONE,
    });
    format
}

/// ffmpeg's output.
enum Pipe {
    /// Luma, or the planes of RGB.
    Y4m(Y4mStream<BufReader<ChildStdout>>),
    /// Whole frames, with nothing between them.
    Raw(ChildStdout, VideoFormat),
}

impl Pipe {
    fn format(&self) -> &VideoFormat {
        match self {
            Self::Y4m(stream) => &stream.format,
            Self::Raw(_, format) => format,
        }
    }

    fn next_picture(&mut self) -> Result<Option<Picture>> {
        match self {
            Self::Y4m(stream) if stream.format.planes == Planes::Mono => {
                stream.next_picture(Samples::Grey)
            }
            Self::Y4m(stream) => {
                let planes = stream.next_frame(stream.format.frame_bytes())?;
                (planes.map(|planes| Picture::from_gbr_planes(&planes, &stream.format))).transpose()
            }
            Self::Raw(pipe, format) => {
                let mut planes = Vec::with_capacity(format.frame_bytes());
                match (pipe.take(format.frame_bytes() as u64)).read_to_end(&mut planes)? {
                    0 => Ok(None),
                    _ => {
                        Picture::from_planes(planes, format.size, format.frame_format()?).map(Some)
                    }
                }
            }
        }
    }
}

struct Decoder {
    ffmpeg: Ffmpeg,
    frames: Pipe,
    events: Receiver<Event>,
    clock: Clock,
    damage: Option<String>,
    /// Those passed over since the last whole frame.
    incomplete_frames: u64,
}

impl Decoder {
    fn next_frame(&mut self) -> Result<Option<Decoded>> {
        loop {
            let picture = match self.frames.next_picture() {
                Ok(Some(picture)) => picture,
                Ok(None) => return self.check_end().map(|()| None),
                Err(error) => return self.check_end().and(Err(error)),
            };
            let Some(info) = self.next_info()? else {
                self.incomplete_frames += 1;
                continue;
            };
            if let skipped @ 1.. = std::mem::take(&mut self.incomplete_frames) {
                let frames = count(skipped, "incomplete frame");
                note!("note: leaving out {frames} before the video's first key frame");
            }
            // ffmpeg has scaled such a frame to the first one's size.
            super::source::check_size(info.size, picture.size())?;
            let time = Some(self.clock.time_of(info.timestamp));
            return Ok(Some(Decoded { picture, time }));
        }
    }

    /// What the log says of the frame just read, which it said before the frame was written.
    /// `None` marks an incomplete frame.
    fn next_info(&mut self) -> Result<Option<FrameInfo>> {
        loop {
            match self.events.recv_timeout(Duration::from_secs(60)) {
                Ok(Event::Frame(info)) => return Ok(Some(info)),
                Ok(Event::IncompleteFrame) => return Ok(None),
                Ok(Event::Damage(complaint)) => self.damage = Some(complaint),
                Err(_) => bail!("ffmpeg's log does not describe this frame"),
            }
        }
    }

    fn check_end(&mut self) -> Result<()> {
        if let Err(error) = self.ffmpeg.wait() {
            let code = (error.downcast_ref()).and_then(|failure: &Failure| failure.status.code());
            return match code {
                Some(code) if BAD_DATA.contains(&code) => {
                    Err(anyhow!("the video is damaged ({error})"))
                }
                _ => Err(error),
            };
        }
        let late_damage = self.events.try_iter().find_map(|event| match event {
            Event::Damage(complaint) => Some(complaint),
            _ => None,
        });
        if let Some(complaint) = self.damage.take().or(late_damage) {
            bail!("the video is truncated or damaged, here or earlier (ffmpeg: {complaint})");
        }
        ensure!(self.incomplete_frames == 0, "the video has no key frame");
        Ok(())
    }
}

/// Turns timestamps into times that always advance.
struct Clock {
    time_base: Ratio,
    frame_interval: Duration,
    /// A timestamp, as a duration, and the time that it stands for.
    anchor: (Duration, Duration),
    last: Option<Duration>,
}

impl Clock {
    fn new(origin: Duration, format: &VideoFormat) -> Self {
        Self {
            time_base: format.time_base,
            frame_interval: format.time_of(1),
            anchor: (origin, Duration::ZERO),
            last: None,
        }
    }

    fn time_of(&mut self, timestamp: Option<i64>) -> Duration {
        let stamp = (timestamp.and_then(|ticks| ticks.try_into().ok()))
            .map(|ticks| self.time_base.seconds_times(ticks));
        let stated = (stamp.and_then(|stamp| stamp.checked_sub(self.anchor.0)))
            .map(|since| self.anchor.1 + since)
            .filter(|&time| Some(time) > self.last);
        let time = stated.unwrap_or_else(|| {
            // The timestamp is missing or has jumped back, as it does where recordings were joined.
            let time = (self.last).map_or(Duration::ZERO, |last| last + self.frame_interval);
            self.anchor = stamp.map_or(self.anchor, |stamp| (stamp, time));
            time
        });
        self.last = Some(time);
        time
    }
}

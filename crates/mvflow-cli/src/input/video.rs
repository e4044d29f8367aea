//! A video from any source, and its way through one of the library's streams.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::ImageFormat;
use indicatif::ProgressBar;
use mvflow::{PlaneBuf, Stream};

use super::ffmpeg::{Decoding, decode};
use super::y4m::{MAGIC, Planes, VideoFormat, Y4mReader};
use crate::ffmpeg::{Ffmpeg, first_error};
use crate::report::{self, note};

/// A video being read as 8-bit grey frames, with a progress bar.
pub struct Video {
    name: String,
    reader: Y4mReader,
    origin: Origin,
    accept_damage: bool,
    frames_read: u64,
    progress: ProgressBar,
}

enum Origin {
    Pipe,
    File { bytes: u64, header_bytes: u64 },
    Ffmpeg(Ffmpeg, Option<u64>),
}

impl Video {
    /// Opens a Y4M file, standard input for `-`, or anything that ffmpeg decodes.
    /// With `accept_damage`, a truncated or damaged video is a warning rather than an error.
    pub fn open(path: &Path, accept_damage: bool) -> Result<Self> {
        let (name, opened) = if path.as_os_str() == "-" {
            let reader = Y4mReader::new(io::stdin().lock(), Planes::Yuv);
            let opened = reader.map(|reader| (reader, Origin::Pipe));
            ("the video on standard input".to_owned(), opened)
        } else {
            (format!("the video {}", path.display()), open_file(path))
        };
        let (reader, origin) = opened.with_context(|| format!("cannot read {name}"))?;
        Ok(Self {
            name,
            reader,
            origin,
            accept_damage,
            frames_read: 0,
            progress: ProgressBar::hidden(),
        })
    }

    pub fn format(&self) -> VideoFormat {
        self.reader.format()
    }

    pub fn frames_read(&self) -> u64 {
        self.frames_read
    }

    /// The next frame, or `None` at the end. Not to be called again after the end or an error.
    pub fn next_frame(&mut self) -> Result<Option<&PlaneBuf>> {
        let outcome = match self.reader.advance() {
            Ok(true) => {
                self.count_frame();
                return Ok(Some(self.reader.frame()));
            }
            Ok(false) => self.check_decoder(),
            Err(error) => self.check_decoder().and(Err(error)),
        };
        self.progress.finish_and_clear();
        let outcome = outcome.with_context(|| {
            let (name, frame) = (&self.name, self.frames_read);
            format!("cannot read frame {frame} of {name}")
        });
        match outcome {
            Err(error) if self.accept_damage => note!("warning: {error:#}"),
            outcome => outcome?,
        }
        Ok(None)
    }

    /// Pushes every frame into `stream`, and hands each result to `consumer` in order. If the video
    /// is cut short, the frames before the cut still get their results.
    pub fn feed<T, C: Consumer<T>>(
        &mut self,
        mut stream: Stream<T>,
        consumer: &mut C,
    ) -> Result<()> {
        let outcome = loop {
            let frame = match self.next_frame() {
                Ok(Some(frame)) => frame,
                end => break end.map(drop),
            };
            consumer.frame(frame);
            if let Some(result) = stream.push(frame.as_plane())? {
                consumer.result(result)?;
            }
        };
        while let Some(result) = stream.receive()? {
            consumer.result(result)?;
        }
        outcome
    }

    fn count_frame(&mut self) {
        if self.frames_read == 0 {
            self.progress = report::progress_bar(match self.origin {
                Origin::Pipe => None,
                Origin::Ffmpeg(_, expected_frames) => expected_frames,
                Origin::File {
                    bytes,
                    header_bytes,
                } => Some(bytes / (self.reader.bytes_read() - header_bytes)),
            });
        }
        self.frames_read += 1;
        self.progress.inc(1);
    }

    /// ffmpeg conceals damage and ends with success, so its log has to tell.
    fn check_decoder(&mut self) -> Result<()> {
        if let Origin::Ffmpeg(ffmpeg, _) = &mut self.origin
            && let Some(message) = first_error(&ffmpeg.wait()?)
        {
            bail!(
                "the video is truncated or damaged, here or earlier (ffmpeg: {message}); \
                 --accept-damage keeps the results"
            );
        }
        Ok(())
    }
}

/// What a job does with a video on its way through a stream.
pub trait Consumer<T> {
    /// Sees a frame, some frames ahead of its result.
    fn frame(&mut self, _frame: &PlaneBuf) {}

    /// Takes one frame's result.
    fn result(&mut self, result: T) -> Result<()>;
}

fn open_file(path: &Path) -> Result<(Y4mReader, Origin)> {
    let through_ffmpeg = || {
        let Decoding {
            ffmpeg,
            reader,
            expected_frames,
        } = decode(path)?;
        Ok((reader, Origin::Ffmpeg(ffmpeg, expected_frames)))
    };
    let is_numbered_sequence = !path.exists() && path.to_string_lossy().contains('%');
    if is_numbered_sequence {
        return through_ffmpeg();
    }
    ensure!(
        !ImageFormat::from_path(path).is_ok_and(|format| format != ImageFormat::Gif),
        "it is a single image, not a video"
    );
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let mut stream = BufReader::new(file);
    if !metadata.is_file() {
        return Ok((Y4mReader::new(stream, Planes::Yuv)?, Origin::Pipe));
    }
    let named_y4m = (path.extension()).is_some_and(|name| name.eq_ignore_ascii_case("y4m"));
    if !named_y4m && !stream.fill_buf()?.starts_with(MAGIC) {
        return through_ffmpeg();
    }
    let reader = Y4mReader::new(stream, Planes::Yuv)?;
    let origin = Origin::File {
        bytes: metadata.len(),
        header_bytes: reader.bytes_read(),
    };
    Ok((reader, origin))
}

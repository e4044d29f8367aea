//! Where a video's frames come from.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use image::ImageFormat;
use image::codecs::png::PngDecoder;
use mvflow::{FrameFormat, Size};

use super::sequence::Sequence;
use super::y4m::{Y4mFile, Y4mStream};
use super::{Samples, ffmpeg};
use crate::input::picture::Picture;
use crate::input::planar;
use crate::input::tiff::{Content, TiffPages, is_tiff};
use crate::startup;
use crate::video_format::{VideoFormat, Y4M_MAGIC};

/// Frames that a reading thread may be ahead by. More would only even out a decoder's bursts.
const READ_AHEAD: usize = 3;
const SINGLE_IMAGE: &str = "it is a single image, not a video";

/// A frame as its source stores it.
pub struct Decoded {
    pub picture: Picture,
    /// `None` in a video of constant rate.
    pub time: Option<Duration>,
}

pub struct Source {
    pub format: VideoFormat,
    /// For the progress bar.
    pub expected_frames: Option<u64>,
    pub frames: Frames,
}

pub enum Frames {
    /// Read when they are wanted, to where they are wanted.
    Stored(Box<Y4mFile>),
    /// Decoded ahead by a thread.
    Threaded(Receiver<Result<Option<Decoded>>>),
}

impl Frames {
    /// Not to be called again after the end or an error.
    pub fn next(&mut self, samples: Samples) -> Result<Option<Decoded>> {
        match self {
            Self::Stored(file) => Ok(file.next_picture(samples)?.map(Decoded::from)),
            Self::Threaded(frames) => frames.recv().expect("the reading thread panicked"),
        }
    }
}

impl From<Picture> for Decoded {
    fn from(picture: Picture) -> Self {
        Self {
            picture,
            time: None,
        }
    }
}

impl Source {
    /// `skip_gaps` lets a numbered sequence go on past missing files.
    pub fn open(path: &Path, samples: Samples, skip_gaps: bool) -> Result<Self> {
        if path.as_os_str() == "-" {
            return Self::piped(BufReader::new(io::stdin()), samples);
        }
        if let Some(sequence) = Sequence::find(path)? {
            return sequence.open(samples, skip_gaps);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        ensure!(
            !metadata.is_dir(),
            "it is a folder; name its images by a pattern such as {}",
            path.join("%04d.png").display()
        );
        let mut stream = BufReader::new(file);
        if !metadata.is_file() {
            return Self::piped(stream, samples);
        }
        let start = stream.fill_buf()?;
        let named_y4m = (path.extension()).is_some_and(|name| name.eq_ignore_ascii_case("y4m"));
        if named_y4m || start.starts_with(Y4M_MAGIC.as_bytes()) {
            let file = Y4mFile::new(stream.into_inner())?;
            return Ok(Self {
                format: file.format.clone(),
                expected_frames: Some(file.expected_frames()),
                frames: Frames::Stored(Box::new(file)),
            });
        }
        if is_tiff(start) {
            return Self::tiff_stack(TiffPages::new(stream, Content::Picture)?, samples);
        }
        let is_still = match ImageFormat::from_path(path) {
            Ok(ImageFormat::Gif) | Err(_) => false,
            Ok(_) => !(PngDecoder::new(stream).and_then(|png| png.is_apng())).unwrap_or(false),
        };
        ensure!(!is_still, SINGLE_IMAGE);
        let input = ffmpeg::Input {
            path: path.to_owned(),
            first_number: None,
        };
        ffmpeg::open(input, samples)
    }

    /// Starts a thread that calls `next_frame` until the end or an error.
    pub fn threaded(
        format: VideoFormat,
        expected_frames: Option<u64>,
        mut next_frame: impl FnMut() -> Result<Option<Decoded>> + Send + 'static,
    ) -> Result<Self> {
        let (sender, frames) = mpsc::sync_channel(READ_AHEAD);
        // It is never joined: it may be waiting on a pipe when the job fails.
        startup::spawn("reader", move || {
            loop {
                let frame = next_frame();
                let is_last = !matches!(frame, Ok(Some(_)));
                if sender.send(frame).is_err() || is_last {
                    break;
                }
            }
        })?;
        Ok(Self {
            format,
            expected_frames,
            frames: Frames::Threaded(frames),
        })
    }

    /// The same for grey or RGB pictures, the first of which is in the format `first`.
    pub fn of_pictures(
        mut format: VideoFormat,
        first: FrameFormat,
        samples: Samples,
        expected_frames: Option<u64>,
        mut next_frame: impl FnMut() -> Result<Option<Decoded>> + Send + 'static,
    ) -> Result<Self> {
        if samples == Samples::Grey {
            return Self::threaded(format, expected_frames, next_frame);
        }
        planar::describe(&mut format, first);
        Self::threaded(format.clone(), expected_frames, move || {
            let convert = |Decoded { picture, time }| {
                planar::convert(picture, &format).map(|picture| Decoded { picture, time })
            };
            next_frame()?.map(convert).transpose()
        })
    }

    fn piped(stream: impl BufRead + Send + 'static, samples: Samples) -> Result<Self> {
        let mut stream = Y4mStream::new(stream)?;
        Self::threaded(stream.format.clone(), None, move || {
            Ok(stream.next_picture(samples)?.map(Decoded::from))
        })
    }

    fn tiff_stack(mut pages: TiffPages<BufReader<File>>, samples: Samples) -> Result<Self> {
        let first = Picture::from_image(pages.next_page()?.context("it has no pages")?)?;
        if !pages.has_more() {
            pages.refuse_hidden_pages()?;
            bail!(SINGLE_IMAGE);
        }
        pages.refuse_interleaved_pages()?;
        let (size, kind, mut first) = (first.size(), first.frame().format(), Some(first));
        Self::of_pictures(
            VideoFormat::untagged(size),
            kind,
            samples,
            None,
            move || {
                let picture = match first.take() {
                    Some(first) => Some(first),
                    None => pages.next_page()?.map(Picture::from_image).transpose()?,
                };
                (picture.map(|picture| check_size(picture.size(), size).map(|()| picture.into())))
                    .transpose()
            },
        )
    }
}

/// Refuses a frame whose size is not that of the frames before it.
pub fn check_size(size: Size, before: Size) -> Result<()> {
    ensure!(size == before, "the size changes from {before} to {size}");
    Ok(())
}

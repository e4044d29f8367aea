//! Video files: Y4M, or whatever ffmpeg encodes.

mod codec;
mod encoder;
mod matroska;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mvflow::{FrameBuf, FrameFormat, Size};

use super::queue::WriteQueue;
use super::{StagedFile, stdout};
use crate::report::note;
use crate::video_format::VideoFormat;
use codec::Encoding;
pub use codec::EncodingArgs;
use encoder::Encoder;

/// The memory that making a frame is taken to need, as a multiple of the frame itself.
const WORKING_FRAMES: usize = 4;

/// Writes frames of any [`VideoFormat`], with as much of it as the file's own format holds.
pub struct VideoWriter {
    /// Before the queue, so that a failed job stops it and does not wait for it.
    encoder: Option<Encoder>,
    queue: WriteQueue,
    /// Of the frames that are pushed.
    format: VideoFormat,
    /// Of those that are written, which an encoder may need to be larger.
    stored_size: Size,
    failure: String,
    /// The stream's header, until the first frame takes it along.
    header: Vec<u8>,
    frames: u64,
    first_time: Duration,
    /// The furthest that a frame's time has been from its place at the nominal rate.
    drift: Duration,
}

impl VideoWriter {
    /// Whether the file is Y4M, which has no place for a matrix, timestamps or sound.
    pub fn is_y4m(file: &StagedFile) -> bool {
        (file.name().extension()).is_some_and(|name| name.eq_ignore_ascii_case("y4m"))
    }

    /// For a video that is only looked at: ffmpeg chooses its encoder.
    pub fn new(file: &StagedFile, format: &VideoFormat) -> Result<Self> {
        if Self::is_y4m(file) {
            return Self::y4m(file.handle()?, format, file.failure());
        }
        Self::encoded(file, format, None)
    }

    /// For a video that stands in for its source, so the user is told what it cannot keep. Without a
    /// `file`, Y4M goes to standard output.
    pub fn faithful(
        file: Option<&StagedFile>,
        format: &VideoFormat,
        flags: &EncodingArgs,
    ) -> Result<Self> {
        if let Some(file) = file.filter(|file| !Self::is_y4m(file)) {
            return Self::encoded(file, format, Some(flags.choose(file, format)));
        }
        if format.audio.is_some() {
            note!("note: Y4M has no place for the sound; .mkv and .mp4 keep it");
        }
        let tags = &format.colour;
        if tags.matrix.is_some() || tags.primaries.is_some() || tags.transfer.is_some() {
            note!("note: Y4M has no place for the colour matrix, primaries and transfer");
        }
        match file {
            Some(file) => Self::new(file, format),
            None => Self::y4m(stdout::Stdout, format, stdout::FAILURE.to_owned()),
        }
    }

    fn y4m(
        out: impl std::io::Write + Send + 'static,
        format: &VideoFormat,
        failure: String,
    ) -> Result<Self> {
        Ok(Self {
            encoder: None,
            queue: WriteQueue::new(out, WORKING_FRAMES * format.frame_bytes(), failure.clone())?,
            format: format.clone(),
            stored_size: format.size,
            failure,
            header: format.to_y4m_header().into_bytes(),
            frames: 0,
            first_time: Duration::ZERO,
            drift: Duration::ZERO,
        })
    }

    fn encoded(
        file: &StagedFile,
        format: &VideoFormat,
        encoding: Option<Encoding<'_>>,
    ) -> Result<Self> {
        let stored = VideoFormat {
            size: (encoding.as_ref()).map_or(codec::whole_chroma_size(format), |known| known.size),
            ..format.clone()
        };
        let (encoder, pipe) =
            Encoder::start(file, &stored, encoding.as_ref()).context(file.failure())?;
        Ok(Self {
            encoder: Some(encoder),
            stored_size: stored.size,
            header: matroska::stream_header(&stored),
            ..Self::y4m(pipe, format, file.failure())?
        })
    }

    /// Writes the frame that is shown at `time`. `fill` runs on another thread, and fills in its
    /// planes, which follow each other without padding.
    pub fn push(
        &mut self,
        time: Duration,
        fill: impl FnOnce(&mut [u8]) + Send + 'static,
    ) -> Result<()> {
        let (format, sizes) = (
            self.format.frame_format()?,
            [self.format.size, self.stored_size],
        );
        let header = self.frame_header(time, format);
        let pushed = self.queue.push(move || {
            let mut bytes = vec![0; header.len() + format.frame_bytes(sizes[1])];
            let (start, planes) = bytes.split_at_mut(header.len());
            start.copy_from_slice(&header);
            if sizes[0] == sizes[1] {
                fill(planes);
            } else {
                let mut smaller = vec![0; format.frame_bytes(sizes[0])];
                fill(&mut smaller);
                repeat_edges(&smaller, planes, format, sizes);
            }
            Ok(bytes)
        });
        self.explain(pushed)
    }

    /// The same for a finished frame, which is written from where it lies.
    pub fn push_frame(&mut self, time: Duration, frame: FrameBuf) -> Result<()> {
        let is_swapped = cfg!(target_endian = "big") && self.format.bits > 8;
        if is_swapped || frame.size() != self.stored_size {
            return self.push(time, move |planes| {
                planes.copy_from_slice(frame.bytes());
                if is_swapped {
                    planes.chunks_mut(2).for_each(<[u8]>::reverse);
                }
            });
        }
        let header = self.frame_header(time, frame.format());
        let pushed = self.queue.push_frame(header, frame);
        self.explain(pushed)
    }

    /// How far out of step Y4M's one rate has put any frame, if that is more than a frame.
    pub fn timing_error(&self) -> Option<Duration> {
        (self.encoder.is_none() && self.drift > self.format.time_of(1)).then_some(self.drift)
    }

    /// Waits until the file is whole.
    pub fn finish(mut self) -> Result<()> {
        ensure!(
            self.frames > 0 || self.encoder.is_none(),
            "{}: the video has no frames",
            self.failure
        );
        let header = std::mem::take(&mut self.header);
        let written = (self.queue.push(|| Ok(header))).and_then(|()| self.queue.finish());
        self.wait_for_encoder().and(written)
    }

    /// Counts a frame, and gives what comes before its samples.
    fn frame_header(&mut self, time: Duration, format: FrameFormat) -> Vec<u8> {
        if self.frames == 0 {
            self.first_time = time;
        }
        let nominal = self.format.time_of(self.frames);
        self.drift = (self.drift).max(time.saturating_sub(self.first_time).abs_diff(nominal));
        self.frames += 1;
        let mut header = std::mem::take(&mut self.header);
        let frame_bytes = format.frame_bytes(self.stored_size);
        match self.encoder {
            Some(_) => header.extend(matroska::frame_header(time, frame_bytes)),
            None => header.extend(b"FRAME\n"),
        }
        header
    }

    /// If the pipe broke, ffmpeg has ended and its log says why.
    fn explain(&mut self, pushed: Result<()>) -> Result<()> {
        pushed.or_else(|error| self.wait_for_encoder().and(Err(error)))
    }

    fn wait_for_encoder(&mut self) -> Result<()> {
        (self.encoder.take().map_or(Ok(()), Encoder::finish)).context(self.failure.clone())
    }
}

/// Copies a frame of the first of `sizes` to one of the second, repeating its last column and row.
fn repeat_edges(mut from: &[u8], mut to: &mut [u8], format: FrameFormat, sizes: [Size; 2]) {
    let [shapes, larger_shapes] = sizes.map(|size| format.plane_shapes(size));
    for ((row_bytes, rows), (longer_bytes, more_rows)) in shapes.zip(larger_shapes) {
        let (plane, larger);
        (plane, from) = from.split_at(row_bytes * rows);
        (larger, to) = to.split_at_mut(longer_bytes * more_rows);
        for (y, longer) in larger.chunks_mut(longer_bytes).enumerate() {
            let row = &plane[y.min(rows - 1) * row_bytes..][..row_bytes];
            let (same, added) = longer.split_at_mut(row_bytes);
            same.copy_from_slice(row);
            added.copy_from_slice(&row[row_bytes - added.len()..]);
        }
    }
}

//! Video files: Y4M, or whatever ffmpeg encodes.

mod encoder;
mod matroska;

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::StagedFile;
use super::queue::WriteQueue;
use crate::video_format::VideoFormat;
use encoder::Encoder;

/// The memory that making a frame is taken to need, as a multiple of the frame itself.
const WORKING_FRAMES: usize = 4;

/// Writes frames of any [`VideoFormat`], with as much of it as the file's own format holds.
pub struct VideoWriter {
    /// Before the queue, so that a failed job stops it and does not wait for it.
    encoder: Option<Encoder>,
    queue: WriteQueue,
    frame_bytes: usize,
    failure: String,
    /// The stream's header, until the first frame takes it along.
    header: Vec<u8>,
}

impl VideoWriter {
    /// Whether the file is Y4M, which has no place for a matrix, timestamps or sound.
    pub fn is_y4m(file: &StagedFile) -> bool {
        (file.name().extension()).is_some_and(|name| name.eq_ignore_ascii_case("y4m"))
    }

    pub fn new(file: &StagedFile, format: &VideoFormat) -> Result<Self> {
        let (frame_bytes, failure) = (format.frame_bytes(), file.failure());
        let piece_bytes = WORKING_FRAMES * frame_bytes;
        let (encoder, queue, header) = if Self::is_y4m(file) {
            let queue = WriteQueue::new(file.handle()?, piece_bytes, failure.clone())?;
            (None, queue, format.to_y4m_header().into_bytes())
        } else {
            let (encoder, pipe) = Encoder::start(file, format).context(failure.clone())?;
            let queue = WriteQueue::new(pipe, piece_bytes, failure.clone())?;
            (Some(encoder), queue, matroska::stream_header(format))
        };
        Ok(Self {
            encoder,
            queue,
            frame_bytes,
            failure,
            header,
        })
    }

    /// Writes the frame that is shown at `time`. `fill` runs on another thread, and fills in its
    /// planes, which follow each other without padding.
    pub fn push(
        &mut self,
        time: Duration,
        fill: impl FnOnce(&mut [u8]) + Send + 'static,
    ) -> Result<()> {
        let (mut header, frame_bytes) = (std::mem::take(&mut self.header), self.frame_bytes);
        match self.encoder {
            Some(_) => header.extend(matroska::frame_header(time, frame_bytes)),
            None => header.extend(b"FRAME\n"),
        }
        let pushed = self.queue.push(move || {
            let mut bytes = vec![0; header.len() + frame_bytes];
            let (start, planes) = bytes.split_at_mut(header.len());
            start.copy_from_slice(&header);
            fill(planes);
            Ok(bytes)
        });
        // If the pipe broke, ffmpeg has ended and its log says why.
        pushed.or_else(|error| self.wait_for_encoder().and(Err(error)))
    }

    /// Waits until the file is whole.
    pub fn finish(mut self) -> Result<()> {
        let header = std::mem::take(&mut self.header);
        let has_frames = header.is_empty();
        ensure!(
            has_frames || self.encoder.is_none(),
            "{}: the video has no frames",
            self.failure
        );
        let written = (self.queue.push(|| Ok(header))).and_then(|()| self.queue.finish());
        self.wait_for_encoder().and(written)
    }

    fn wait_for_encoder(&mut self) -> Result<()> {
        (self.encoder.take().map_or(Ok(()), Encoder::finish)).context(self.failure.clone())
    }
}

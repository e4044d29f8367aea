//! Video with results drawn over it.

use anyhow::{Context, Result};

use super::StagedFile;
use super::video::VideoWriter;
use super::yuv::YuvConverter;
use crate::draw::Canvas;
use crate::input::SourceFrame;
use crate::video_format::{Planes, VideoFormat};

/// A 4:2:0 video in all else like its source.
pub struct Overlay {
    writer: VideoWriter,
    converter: YuvConverter,
}

impl Overlay {
    pub fn new(file: &StagedFile, source: &VideoFormat) -> Result<Self> {
        let mut format = source.clone();
        format.planes = Planes::Yuv420;
        // Y4M has no tag for the matrix, and its readers assume BT.601.
        let is_kept = |name: &String| !VideoWriter::is_y4m(file) && YuvConverter::knows(name);
        let matrix = format.colour.matrix.take().filter(is_kept);
        format.colour.matrix = matrix.or(Some(YuvConverter::BT601.to_owned()));
        Ok(Self {
            converter: YuvConverter::new(&format)?,
            writer: VideoWriter::new(file, &format)?,
        })
    }

    /// Writes `frame` with what `draw` draws on it, on another thread.
    pub fn push(
        &mut self,
        frame: SourceFrame,
        draw: impl FnOnce(&mut Canvas) + Send + 'static,
    ) -> Result<()> {
        let grey = frame.grey.context("an overlay needs the frames' pixels")?;
        let converter = self.converter;
        self.writer.push(frame.time, move |planes| {
            let mut canvas = Canvas::over(&grey);
            draw(&mut canvas);
            converter.fill(planes, &canvas.into_image());
        })
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finish()
    }
}

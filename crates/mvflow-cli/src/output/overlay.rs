//! Video with results drawn over it.

use std::time::Duration;

use anyhow::{Context, Result};
use image::RgbImage;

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
        self.push_picture(frame.time, move || {
            let mut canvas = Canvas::over(&grey);
            draw(&mut canvas);
            canvas.into_image()
        })
    }

    /// Writes the picture that `make` makes, on another thread, in place of the frame at `time`.
    pub fn push_picture(
        &mut self,
        time: Duration,
        make: impl FnOnce() -> RgbImage + Send + 'static,
    ) -> Result<()> {
        let converter = self.converter;
        (self.writer).push(time, move |planes| converter.fill(planes, &make()))
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finish()
    }
}

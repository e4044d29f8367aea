//! Video with results drawn over it.

use std::collections::VecDeque;
use std::io::Write;

use anyhow::{Context, Result};
use image::RgbImage;
use mvflow::PlaneBuf;
use rayon::prelude::*;

use super::StagedFile;
use crate::draw::Canvas;
use crate::ffmpeg::{Ffmpeg, file_argument};
use crate::input::VideoFormat;

/// Writes 4:2:0 Y4M, to a file or to an ffmpeg that encodes it.
pub struct Overlay {
    encoder: y4m::Encoder<Box<dyn Write>>,
    ffmpeg: Option<Ffmpeg>,
    /// The frames whose results are still in flight.
    waiting: VecDeque<PlaneBuf>,
    failure: String,
}

impl Overlay {
    pub fn new(file: &StagedFile, format: VideoFormat) -> Result<Self> {
        Self::start(file, format).with_context(|| file.failure())
    }

    fn start(file: &StagedFile, format: VideoFormat) -> Result<Self> {
        let is_y4m = (file.name().extension()).is_some_and(|name| name.eq_ignore_ascii_case("y4m"));
        let (out, ffmpeg): (Box<dyn Write>, _) = if is_y4m {
            (Box::new(file.handle()?), None)
        } else {
            let mut ffmpeg = Ffmpeg::spawn(|command| {
                command
                    .args(["-f", "yuv4mpegpipe", "-i", "pipe:0"])
                    // H.264 in 4:2:0 needs even sides.
                    .args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"])
                    .args(["-colorspace", "smpte170m", "-y"])
                    .arg(file_argument(file.working_path()))
            })?;
            (Box::new(ffmpeg.take_pipes()?.0), Some(ffmpeg))
        };
        let size = format.size;
        let encoder = y4m::encode(size.width as usize, size.height as usize, format.frame_rate)
            .with_pixel_aspect(format.pixel_aspect)
            .with_colorspace(y4m::Colorspace::C420jpeg)
            .write_header(out)?;
        Ok(Self {
            encoder,
            ffmpeg,
            waiting: VecDeque::new(),
            failure: file.failure(),
        })
    }

    /// Keeps a frame until its result arrives.
    pub fn hold(&mut self, frame: &PlaneBuf) {
        self.waiting.push_back(frame.clone());
    }

    /// Draws on the oldest frame held, and writes it.
    pub fn write_next(&mut self, draw: impl FnOnce(&mut Canvas)) -> Result<()> {
        let frame = self.waiting.pop_front().context("a result has no frame")?;
        let mut canvas = Canvas::over(&frame);
        draw(&mut canvas);
        let [y, u, v] = to_yuv420(&canvas.into_image());
        let Err(error) = self
            .encoder
            .write_frame(&y4m::Frame::new([&y, &u, &v], None))
        else {
            return Ok(());
        };
        // If the pipe broke, ffmpeg has ended and its log says why.
        let cause = self.ffmpeg.as_mut().and_then(|ffmpeg| ffmpeg.wait().err());
        Err(cause.unwrap_or(anyhow::anyhow!("{error}"))).context(self.failure.clone())
    }

    pub fn finish(self) -> Result<()> {
        drop(self.encoder);
        match self.ffmpeg {
            Some(mut ffmpeg) => ffmpeg.wait().map(drop).context(self.failure),
            None => Ok(()),
        }
    }
}

/// BT.601 in the limited range, which is what players assume of Y4M.
fn to_yuv420(image: &RgbImage) -> [Vec<u8>; 3] {
    let weigh =
        |weights: [i32; 3], [r, g, b]: [i32; 3]| weights[0] * r + weights[1] * g + weights[2] * b;
    let luma = (image.as_chunks().0.par_iter())
        .map(|&pixel: &[u8; 3]| {
            (16 + ((weigh([66, 129, 25], pixel.map(i32::from)) + 128) >> 8)) as u8
        })
        .collect();
    let (width, height) = image.dimensions();
    let columns = width.div_ceil(2);
    let (blue, red) = (0..columns * height.div_ceil(2))
        .into_par_iter()
        .map(|index| {
            let (left, top) = (index % columns * 2, index / columns * 2);
            let mut sum = [0; 3];
            for (x, y) in [
                (left, top),
                (left + 1, top),
                (left, top + 1),
                (left + 1, top + 1),
            ] {
                let pixel = image.get_pixel(x.min(width - 1), y.min(height - 1));
                sum = std::array::from_fn(|channel| sum[channel] + i32::from(pixel[channel]));
            }
            let chroma = |weights| (128 + ((weigh(weights, sum) + 512) >> 10)) as u8;
            (chroma([-38, -74, 112]), chroma([112, -94, -18]))
        })
        .unzip();
    [luma, blue, red]
}

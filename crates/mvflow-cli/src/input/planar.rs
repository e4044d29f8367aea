//! Grey and RGB pictures as the planes that a video is written in.

use anyhow::{Result, ensure};
use mvflow::{FrameFormat, PixelLayout};

use super::picture::Picture;
use crate::video_format::{Planes, VideoFormat};

/// BT.601's shares of red and blue in luma. Readers of Y4M, which names no matrix, assume these.
const RED: f32 = 0.299;
const BLUE: f32 = 0.114;

/// Describes the video that pictures like `first` make: grey as it is, and colour as 4:4:4.
pub fn describe(format: &mut VideoFormat, first: FrameFormat) {
    let is_grey = is_grey(first);
    format.planes = match is_grey {
        true => Planes::Mono,
        false => Planes::Yuv444,
    };
    format.bits = first.bits() as u8;
    format.colour.full_range = Some(is_grey);
    format.colour.matrix = (!is_grey).then(|| "smpte170m".to_owned());
}

/// A picture of any depth as a frame of a video that was [described](describe) here. Alpha is left out.
pub fn convert(picture: Picture, video: &VideoFormat) -> Result<Picture> {
    let (from, to) = (picture.frame().format(), video.frame_format()?);
    if from == to {
        return Ok(picture);
    }
    ensure!(
        is_grey(from) || !is_grey(to),
        "it is in colour, but the video began in grey"
    );
    let (width, bytes) = (video.size.width as usize, to.sample_bytes());
    let largest = |format: FrameFormat| ((1_u32 << format.bits()) - 1) as f32;
    let (unit, white, step) = (
        1.0 / largest(from),
        largest(to),
        (1 << (to.bits() - 8)) as f32,
    );
    let mut planes = vec![0; video.frame_bytes()];
    let frame = picture.frame();
    for (y, row) in frame.rows(0).enumerate() {
        for (x, pixel) in row.chunks(row.len() / width).enumerate() {
            let channel = |index: usize| match from.sample_bytes() {
                1 => unit * f32::from(pixel[index]),
                _ => unit * f32::from(u16::from_ne_bytes([pixel[2 * index], pixel[2 * index + 1]])),
            };
            let [red, green, blue] = if is_grey(from) { [0; 3] } else { [0, 1, 2] }.map(channel);
            let luma = RED * red + (1.0 - RED - BLUE) * green + BLUE * blue;
            let mut store = |plane: usize, value: f32| {
                let (sample, at) = (
                    (value + 0.5) as u16,
                    plane * video.size.area() + y * width + x,
                );
                match bytes {
                    1 => planes[at] = sample as u8,
                    _ => planes[2 * at..][..2].copy_from_slice(&sample.to_le_bytes()),
                }
            };
            if is_grey(to) {
                store(0, white * luma);
            } else {
                store(0, step * (16.0 + 219.0 * luma));
                store(1, step * (128.0 + 112.0 / (1.0 - BLUE) * (blue - luma)));
                store(2, step * (128.0 + 112.0 / (1.0 - RED) * (red - luma)));
            }
        }
    }
    Picture::from_planes(planes, video.size, to)
}

fn is_grey(format: FrameFormat) -> bool {
    matches!(format.layout(), PixelLayout::Grey | PixelLayout::GreyAlpha)
}

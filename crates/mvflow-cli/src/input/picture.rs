//! A decoded image or frame, before it becomes grey.

use anyhow::Result;
use image::DynamicImage;
use mvflow::{Frame, FrameFormat, GreyRange, PixelLayout, PlaneBuf, Size};

use crate::video_format::VideoFormat;

/// Grey, packed RGB or the planes of YUV, at the depth that it was stored with.
pub struct Picture {
    bytes: Vec<u8>,
    size: Size,
    format: FrameFormat,
}

impl Picture {
    fn new(bytes: Vec<u8>, size: Size, format: FrameFormat) -> Result<Self> {
        Frame::new(&bytes, size, format)?;
        Ok(Self {
            bytes,
            size,
            format,
        })
    }

    /// Floating-point samples from 0 to 1 become 16 bits.
    pub fn from_image(image: DynamicImage) -> Result<Self> {
        let Ok(frame) = Frame::from_image(&image) else {
            Size::new(image.width(), image.height()).validate_frame()?;
            return Self::from_image(image.to_rgb16().into());
        };
        let (size, format) = (frame.size(), frame.format());
        Self::new(image.into_bytes(), size, format)
    }

    /// Takes planes as Y4M stores them.
    pub fn from_planes(mut bytes: Vec<u8>, size: Size, format: FrameFormat) -> Result<Self> {
        if cfg!(target_endian = "big") && format.bits() > 8 {
            bytes.chunks_mut(2).for_each(<[u8]>::reverse);
        }
        Self::new(bytes, size, format)
    }

    /// Takes a Y4M frame whose planes are green, blue and red.
    pub fn from_gbr_planes(planes: &[u8], video: &VideoFormat) -> Result<Self> {
        fn interleave<T: Copy>(planes: &[T]) -> Vec<[T; 3]> {
            let (green, rest) = planes.split_at(planes.len() / 3);
            let (blue, red) = rest.split_at(green.len());
            let pixels = red.iter().zip(green).zip(blue);
            pixels.map(|((&r, &g), &b)| [r, g, b]).collect()
        }
        let bytes = match video.bits {
            8 => interleave(planes).into_flattened(),
            _ => (interleave(planes.as_chunks::<2>().0).into_flattened()).into_flattened(),
        };
        let format = FrameFormat::new(PixelLayout::Rgb, video.bits.into())?;
        Self::from_planes(bytes, video.size, format)
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn bits(&self) -> u32 {
        self.format.bits()
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame::new(&self.bytes, self.size, self.format).expect("`new` has checked it")
    }

    /// At least `rows` of the rows that its grey is made from, evenly spaced, or all of them.
    pub fn sample(&self, rows: u32) -> Frame<'_> {
        let step = (self.size.height / rows).max(1);
        let size = Size::new(self.size.width, self.size.height.div_ceil(step));
        let format = match self.format.plane_shapes(size).len() {
            1 => self.format,
            _ => FrameFormat::new(PixelLayout::Grey, self.bits()).expect("the depth is valid"),
        };
        let row_bytes = format.row_bytes(size.width);
        let plane = (&self.bytes[..], row_bytes * step as usize);
        Frame::with_strides(&[plane], size, format).expect("the rows lie within the picture")
    }

    /// Stretches `range` over the greys. Without one, deep samples shift right.
    pub fn into_grey(self, range: Option<GreyRange>) -> Result<PlaneBuf> {
        Ok(match range {
            Some(range) => self.frame().with_range(range)?.to_grey(),
            None if self.format == FrameFormat::GREY && self.bytes.len() == self.size.area() => {
                PlaneBuf::new(self.bytes, self.size)?
            }
            None => self.frame().to_grey(),
        })
    }
}

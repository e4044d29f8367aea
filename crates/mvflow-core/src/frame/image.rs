//! The `image` crate's buffers as frames.

use image::{ColorType, DynamicImage};

use super::{Frame, FrameFormat, PixelLayout};
use crate::{Error, PlaneBuf, Result, Size};

impl<'a> Frame<'a> {
    /// Views an image of 8-bit or 16-bit samples. If a 16-bit image holds shallower ones, say so with
    /// [`with_bits`](Self::with_bits).
    pub fn from_image(image: &'a DynamicImage) -> Result<Self> {
        let (layout, bits) = match image.color() {
            ColorType::L8 => (PixelLayout::Grey, 8),
            ColorType::La8 => (PixelLayout::GreyAlpha, 8),
            ColorType::Rgb8 => (PixelLayout::Rgb, 8),
            ColorType::Rgba8 => (PixelLayout::Rgba, 8),
            ColorType::L16 => (PixelLayout::Grey, 16),
            ColorType::La16 => (PixelLayout::GreyAlpha, 16),
            ColorType::Rgb16 => (PixelLayout::Rgb, 16),
            ColorType::Rgba16 => (PixelLayout::Rgba, 16),
            other => {
                let (found, accepted) = (format!("{other:?}"), "one of 8-bit or 16-bit integers");
                return Err(Error::invalid("the image's pixel type", found, accepted));
            }
        };
        let size = Size::new(image.width(), image.height());
        Self::new(image.as_bytes(), size, FrameFormat::new(layout, bits)?)
    }
}

impl PlaneBuf {
    /// Converts an image to grey: deep samples shift right to 8 bits, colour goes through
    /// [`grey_from_rgb`](crate::grey_from_rgb), and alpha is ignored.
    pub fn from_image(image: &DynamicImage) -> Result<Self> {
        Size::new(image.width(), image.height()).validate_frame()?;
        Ok(match Frame::from_image(image) {
            Ok(frame) => frame.to_grey(),
            Err(_) => Frame::from_image(&image.to_rgb16().into())?.to_grey(),
        })
    }
}

//! Still images.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use mvflow::{PlaneBuf, Size};

/// Reads an image as it is meant to be seen: turned as its orientation tag says.
pub fn read_image(path: &Path) -> Result<DynamicImage> {
    decode(path).with_context(|| format!("cannot read the image {}", path.display()))
}

/// Reads an image as the 8-bit grey that motion is found on.
pub fn read_grey(path: &Path) -> Result<PlaneBuf> {
    Ok(PlaneBuf::from_image(&read_image(path)?)?)
}

/// Reads two grey images that must have one size.
pub fn read_pair(first: &Path, second: &Path) -> Result<(PlaneBuf, PlaneBuf)> {
    let (a, b) = rayon::join(|| read_grey(first), || read_grey(second));
    let (a, b) = (a?, b?);
    ensure!(
        a.size() == b.size(),
        "{} is {} and {} is {}, but they must have the same size",
        first.display(),
        a.size(),
        second.display(),
        b.size()
    );
    Ok((a, b))
}

fn decode(path: &Path) -> Result<DynamicImage> {
    let reader = ImageReader::open(path)?.with_guessed_format()?;
    let is_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    Size::new(width, height).validate_frame()?;
    ensure!(
        !is_jpeg || jpeg_is_whole(&fs::read(path)?),
        "it is truncated"
    );
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Whether a JPEG's picture reaches its end marker. The decoder paints missing rows grey without
/// a word. The leading segments are skipped, since a thumbnail in one has an end marker of its own.
pub(super) fn jpeg_is_whole(file: &[u8]) -> bool {
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    const START_OF_SCAN: u8 = 0xDA;
    let mut rest = file.get(2..).unwrap_or_default();
    while let &[0xFF, marker, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        let is_padding = marker == 0xFF;
        let length = if is_padding {
            1
        } else {
            2 + usize::from(u16::from_be_bytes([high, low]))
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}

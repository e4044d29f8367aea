//! Still images.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageReader};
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
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    Size::new(width, height).validate_frame()?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

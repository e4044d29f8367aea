//! Still images.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use mvflow::{GreyRange, PlaneBuf, Size};

use super::picture::Picture;
use super::tiff::{Content, TiffPages, is_tiff};
use crate::report::note;

/// The most that is read from a pipe: twice the largest frame with four channels of 16 bits.
const MAX_PIPED_BYTES: u64 = mvflow::limits::MAX_PIXELS * 16;

/// Reads an image as it is meant to be seen: turned as its orientation tag says.
pub fn read_image(path: &Path) -> Result<DynamicImage> {
    read(path, Content::Picture)
}

pub fn read_picture(path: &Path) -> Result<Picture> {
    Picture::from_image(read_image(path)?)
}

/// Reads a mask: not zero wherever any sample of the image's colour is not, whatever its depth.
pub fn read_mask(path: &Path) -> Result<PlaneBuf> {
    Picture::from_image(read(path, Content::Mask)?)?.into_grey(Some(GreyRange::MASK))
}

/// Whether the extension is that of a format which [`read_image`] decodes.
pub fn is_image_name(path: &Path) -> bool {
    ImageFormat::from_path(path)
        .is_ok_and(|format| format.reading_enabled() || format == ImageFormat::Tiff)
}

fn read(path: &Path, content: Content) -> Result<DynamicImage> {
    let open = || {
        if path.as_os_str() == "-" {
            return decode(hold(io::stdin())?, path, content);
        }
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            decode(BufReader::new(file), path, content)
        } else {
            decode(hold(file)?, path, content)
        }
    };
    open().with_context(|| format!("cannot read the image {}", path.display()))
}

/// Reads a pipe into memory, since decoders seek.
fn hold(pipe: impl Read) -> Result<Cursor<Vec<u8>>> {
    let (mut pipe, mut bytes) = (pipe.take(MAX_PIPED_BYTES), Vec::new());
    pipe.read_to_end(&mut bytes)?;
    ensure!(pipe.limit() > 0, "it exceeds {MAX_PIPED_BYTES} bytes");
    Ok(Cursor::new(bytes))
}

fn decode(mut file: impl BufRead + Seek, path: &Path, content: Content) -> Result<DynamicImage> {
    let start = file.fill_buf()?;
    ensure!(!start.is_empty(), "it is empty");
    if is_tiff(start) {
        let mut pages = TiffPages::new(file, content)?;
        let first = pages.next_page()?.context("it has no pages")?;
        if pages.has_more() {
            note!("note: taking the first page of {}", path.display());
        }
        return Ok(first);
    }
    let format = image::guess_format(start).or_else(|_| ImageFormat::from_path(path));
    let format = format.ok().filter(ImageFormat::reading_enabled);
    let format = format.context("it is not PNG, JPEG, TIFF, BMP or PNM")?;
    let mut decoder = ImageReader::with_format(&mut file, format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    Size::new(width, height).validate_frame()?;
    let orientation = decoder.orientation()?;
    let image = DynamicImage::from_decoder(decoder);
    if format == ImageFormat::Jpeg {
        file.rewind()?;
        ensure!(jpeg_is_whole(hold(file)?.get_ref()), "it is truncated");
    }
    let mut image = image?;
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

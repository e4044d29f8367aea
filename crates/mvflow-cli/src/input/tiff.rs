//! TIFF files, page by page, with the kinds of sample that scientific cameras save.

use std::io::{Read, Seek};

use anyhow::{Context, Result, bail, ensure};
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};
use mvflow::Size;
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

/// The bytes of the largest frame, with four channels of 16 bits.
const MAX_PAGE_BYTES: usize = mvflow::limits::MAX_PIXELS as usize * 8;
/// A first page of floating-point samples that stay under this holds fractions of white, with
/// some overshoot. Any other holds counts.
const LARGEST_FRACTION: f64 = 2.0;
/// Resampling and noise push a few wide samples out of range. More than one in this many is refused.
const SAMPLES_PER_CLIPPED: usize = 20;

pub fn is_tiff(start: &[u8]) -> bool {
    let signatures: [&[u8]; 4] = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"];
    signatures.iter().any(|bytes| start.starts_with(bytes))
}

/// What a file is read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Picture,
    /// Only whether a sample is zero matters.
    Mask,
}

pub struct TiffPages<R: Read + Seek> {
    decoder: Decoder<R>,
    content: Content,
    /// ImageJ's account of a stack, as lines of `name=value`.
    description: String,
    /// Whether the page that the decoder stands on has been read.
    is_read: bool,
    /// Turns a floating-point sample into 16 bits. The first page sets it for all.
    float_gain: Option<f64>,
}

impl<R: Read + Seek> TiffPages<R> {
    pub fn new(file: R, content: Content) -> Result<Self> {
        let mut limits = Limits::default();
        limits.decoding_buffer_size = MAX_PAGE_BYTES;
        limits.intermediate_buffer_size = MAX_PAGE_BYTES;
        let mut decoder = Decoder::new(file)?.with_limits(limits);
        let description = decoder.get_tag_ascii_string(Tag::ImageDescription).ok();
        Ok(Self {
            decoder,
            content,
            description: (description.filter(|text| text.starts_with("ImageJ=")))
                .unwrap_or_default(),
            is_read: false,
            float_gain: None,
        })
    }

    pub fn has_more(&self) -> bool {
        self.decoder.more_images()
    }

    /// The next page that is not a thumbnail, turned as its orientation tag says.
    pub fn next_page(&mut self) -> Result<Option<DynamicImage>> {
        const REDUCED_COPY: u32 = 1;
        loop {
            if std::mem::replace(&mut self.is_read, true) {
                if !self.has_more() {
                    return Ok(None);
                }
                self.decoder.next_image()?;
            }
            if self.number(Tag::NewSubfileType)?.unwrap_or(0) & REDUCED_COPY == 0 {
                return self.read_page().map(Some);
            }
        }
    }

    /// Refuses a stack of which only the first page is listed, as ImageJ saves one past 4 GB.
    pub fn refuse_hidden_pages(&self) -> Result<()> {
        let pages = self.described("images");
        ensure!(
            pages == 1,
            "it lists only the first of its {pages} pages; save it as BigTIFF or as a sequence"
        );
        Ok(())
    }

    /// Refuses a stack whose pages are not one series.
    pub fn refuse_interleaved_pages(&self) -> Result<()> {
        let [channels, slices, frames] =
            ["channels", "slices", "frames"].map(|n| self.described(n));
        ensure!(
            channels == 1 && slices.min(frames) == 1,
            "it interleaves channels or slices (channels={channels}, slices={slices}, \
             frames={frames}); save one series by itself"
        );
        Ok(())
    }

    fn described(&self, name: &str) -> u64 {
        let value = |line: &str| line.strip_prefix(name)?.strip_prefix('=')?.parse().ok();
        self.description.lines().find_map(value).unwrap_or(1)
    }

    fn number(&mut self, tag: Tag) -> Result<Option<u32>> {
        Ok(self.decoder.find_tag_unsigned(tag)?)
    }

    fn read_page(&mut self) -> Result<DynamicImage> {
        const SEPARATE_PLANES: u32 = 2;
        const ACCEPTED: &str = "save it as grey or interleaved RGB, with 8, 16 or 32 bits";
        let (width, height) = self.decoder.dimensions()?;
        Size::new(width, height).validate_frame()?;
        let channels = match self.decoder.colortype() {
            Ok(ColorType::Gray(8 | 16 | 32 | 64)) => 1,
            Ok(ColorType::RGB(8 | 16 | 32 | 64)) => 3,
            Ok(ColorType::RGBA(8 | 16 | 32 | 64)) => 4,
            Ok(other) => bail!("its pixels are {other:?}; {ACCEPTED}"),
            Err(error) => bail!("{error}; {ACCEPTED}"),
        };
        ensure!(
            channels == 1 || self.number(Tag::PlanarConfiguration)? != Some(SEPARATE_PLANES),
            "its colours are in separate planes; {ACCEPTED}"
        );
        let samples = self.decoder.read_image()?;
        let image = match (self.narrow(samples)?, channels) {
            (Samples::Shallow(s), 1) => buffer(width, height, s, DynamicImage::ImageLuma8),
            (Samples::Shallow(s), 3) => buffer(width, height, s, DynamicImage::ImageRgb8),
            (Samples::Shallow(s), _) => buffer(width, height, s, DynamicImage::ImageRgba8),
            (Samples::Deep(s), 1) => buffer(width, height, s, DynamicImage::ImageLuma16),
            (Samples::Deep(s), 3) => buffer(width, height, s, DynamicImage::ImageRgb16),
            (Samples::Deep(s), _) => buffer(width, height, s, DynamicImage::ImageRgba16),
        };
        let mut image = image.context("a page has too few samples")?;
        let orientation = (self.number(Tag::Orientation)?)
            .and_then(|code| Orientation::from_exif(code.try_into().ok()?));
        image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
        Ok(image)
    }

    /// Signed samples of 8 and 16 bits move up by half their range. Wider ones must fit 16 bits.
    fn narrow(&mut self, samples: DecodingResult) -> Result<Samples> {
        use DecodingResult::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

        let is_picture = self.content == Content::Picture;
        let is_float = matches!(samples, F32(_) | F64(_));
        let wide = match samples {
            U8(all) => return Ok(Samples::Shallow(all)),
            U16(all) => return Ok(Samples::Deep(all)),
            I8(all) if is_picture => {
                return Ok(Samples::Shallow(map(all, |s| s.abs_diff(i8::MIN))));
            }
            I16(all) if is_picture => return Ok(Samples::Deep(map(all, |s| s.abs_diff(i16::MIN)))),
            I8(all) => map(all, f64::from),
            I16(all) => map(all, f64::from),
            I32(all) => map(all, f64::from),
            U32(all) => map(all, f64::from),
            F32(all) => map(all, f64::from),
            I64(all) => map(all, |sample| sample as f64),
            U64(all) => map(all, |sample| sample as f64),
            F64(all) => all,
        };
        if !is_picture {
            return Ok(Samples::Shallow(map(wide, |s| u8::from(s.abs() > 0.0))));
        }
        let white = f64::from(u16::MAX);
        let gain = *self.float_gain.get_or_insert_with(|| {
            let is_fraction = is_float && !wide.iter().any(|&sample| sample >= LARGEST_FRACTION);
            if is_fraction { white } else { 1.0 }
        });
        let clipped = wide.iter().filter(|&&s| s < 0.0 || s * gain > white);
        ensure!(
            clipped.count() <= wide.len() / SAMPLES_PER_CLIPPED,
            "many of its samples lie outside 0 to {}; save it with 16 bits",
            white / gain
        );
        Ok(Samples::Deep(map(wide, |s| (s * gain).round() as u16)))
    }
}

enum Samples {
    Shallow(Vec<u8>),
    Deep(Vec<u16>),
}

fn map<T, U>(samples: Vec<T>, convert: impl Fn(T) -> U) -> Vec<U> {
    samples.into_iter().map(convert).collect()
}

fn buffer<P: image::Pixel>(
    width: u32,
    height: u32,
    samples: Vec<P::Subpixel>,
    wrap: fn(ImageBuffer<P, Vec<P::Subpixel>>) -> DynamicImage,
) -> Option<DynamicImage> {
    ImageBuffer::from_raw(width, height, samples).map(wrap)
}

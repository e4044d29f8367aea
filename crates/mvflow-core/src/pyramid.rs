//! The public Gaussian pyramid: its settings, and the images that it takes and gives.

use crate::limits::MAX_REDUCTIONS;
use crate::plane::check_rows;
use crate::{Plane, Result, Size, check_length, check_range};

/// What the pyramid's filter sees beyond the edge of a row `abc…xyz`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Border {
    /// `cb|abc`: mirrored about the edge pixel, as in OpenCV's default.
    #[default]
    Reflect101,
    /// `ba|abc`: mirrored about the edge itself.
    Reflect,
    /// `aa|abc`: the edge pixel again.
    Replicate,
    /// `yz|abc`: the far end of the row.
    Wrap,
}

impl Border {
    /// The pixel that stands at `index` in a row of `length` pixels, which must be at least 1.
    #[doc(hidden)]
    #[inline]
    pub fn resolve(self, index: i32, length: u32) -> u32 {
        let length = length as i32;
        let mirror = |period: i32, sum: i32| {
            let phase = index.rem_euclid(period);
            if phase < length { phase } else { sum - phase }
        };
        (match self {
            _ if (0..length).contains(&index) => index,
            Self::Reflect101 => mirror((2 * length - 2).max(1), 2 * length - 2),
            Self::Reflect => mirror(2 * length, 2 * length - 1),
            Self::Replicate => index.clamp(0, length - 1),
            Self::Wrap => index.rem_euclid(length),
        }) as u32
    }
}

/// How to reduce an image.
///
/// A level is half as wide and high as the one before, rounded up. Its pixel (x, y) is the 5x5
/// window centred on pixel (2x, 2y), weighted 1 4 6 4 1 on each axis, as in OpenCV's `pyrDown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PyramidSettings {
    /// How many smaller levels to make, from 1 to [`MAX_REDUCTIONS`]. Default 3.
    pub reductions: u32,
    /// What lies beyond the edges.
    pub border: Border,
}

impl Default for PyramidSettings {
    fn default() -> Self {
        Self {
            reductions: 3,
            border: Border::default(),
        }
    }
}

impl PyramidSettings {
    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        check_range("reductions", self.reductions, 1..=MAX_REDUCTIONS)
    }
}

/// The type of one channel of one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SampleType {
    /// `u8`.
    U8,
    /// `u16`.
    U16,
    /// `f32`.
    F32,
}

/// `u8`, `u16` or `f32`: the samples that the pyramid can reduce.
pub trait Sample: bytemuck::Pod + Send + Sync + sealed::Sealed {
    /// This type, as a value.
    #[doc(hidden)]
    const TYPE: SampleType;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u16 {}
    impl Sealed for f32 {}
}

impl Sample for u8 {
    const TYPE: SampleType = SampleType::U8;
}

impl Sample for u16 {
    const TYPE: SampleType = SampleType::U16;
}

impl Sample for f32 {
    const TYPE: SampleType = SampleType::F32;
}

/// Refuses a size or a channel count that no image may have, and gives a row's samples.
fn checked_row_length(size: Size, channels: u32) -> Result<usize> {
    size.validate_frame()?;
    check_range("channels", channels, 1..=4)?;
    Ok((size.width * channels) as usize)
}

/// Borrowed rows of pixels with 1 to 4 interleaved channels.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a, T> {
    samples: &'a [T],
    size: Size,
    channels: u32,
    stride: usize,
}

impl<'a, T: Sample> Image<'a, T> {
    /// Views rows that follow each other without padding.
    pub fn new(samples: &'a [T], size: Size, channels: u32) -> Result<Self> {
        Self::with_stride(samples, size, channels, checked_row_length(size, channels)?)
    }

    /// Views rows that start `stride` samples (not bytes) apart. The last row needs no padding.
    pub fn with_stride(samples: &'a [T], size: Size, channels: u32, stride: usize) -> Result<Self> {
        check_rows(
            samples.len(),
            size.height as usize,
            checked_row_length(size, channels)?,
            stride,
        )?;
        Ok(Self {
            samples,
            size,
            channels,
            stride,
        })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Samples in a pixel.
    pub fn channels(&self) -> u32 {
        self.channels
    }

    /// The same pixels as a plane, if they are 8-bit grey.
    #[doc(hidden)]
    pub fn as_plane(&self) -> Option<Plane<'a>> {
        if T::TYPE != SampleType::U8 || self.channels != 1 {
            return None;
        }
        Plane::with_stride(bytemuck::cast_slice(self.samples), self.size, self.stride).ok()
    }

    /// The rows from the top, without their padding.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'a [T]> + use<'a, T> {
        let Self {
            samples, stride, ..
        } = *self;
        let length = (self.size.width * self.channels) as usize;
        (0..self.size.height as usize).map(move |y| &samples[y * stride..][..length])
    }
}

/// Owned rows of pixels with 1 to 4 interleaved channels, without padding.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageBuf<T> {
    samples: Vec<T>,
    size: Size,
    channels: u32,
}

impl<T: Sample> ImageBuf<T> {
    /// Takes exactly `size.area() * channels` samples, row after row.
    pub fn new(samples: Vec<T>, size: Size, channels: u32) -> Result<Self> {
        let expected = checked_row_length(size, channels)? * size.height as usize;
        check_length("the sample buffer", samples.len(), expected)?;
        Ok(Self {
            samples,
            size,
            channels,
        })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Samples in a pixel.
    pub fn channels(&self) -> u32 {
        self.channels
    }

    /// Borrows the samples as an image.
    pub fn as_image(&self) -> Image<'_, T> {
        let stride = (self.size.width * self.channels) as usize;
        Image {
            samples: &self.samples,
            size: self.size,
            channels: self.channels,
            stride,
        }
    }

    /// The samples, row after row.
    pub fn samples(&self) -> &[T] {
        &self.samples
    }

    /// Gives up the samples, row after row.
    pub fn into_samples(self) -> Vec<T> {
        self.samples
    }
}

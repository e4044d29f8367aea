//! How a frame's samples lie in memory, and what they mean.

use super::GreyRange;
use crate::{Error, Result, Size, check_range};

/// Which planes a frame has, and what a pixel of each holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelLayout {
    /// One plane of grey.
    Grey,
    /// One plane of grey and alpha.
    GreyAlpha,
    /// Luma, then two chroma planes of half its width and half its height, rounded up.
    Yuv420,
    /// Luma, then two chroma planes of half its width, rounded up.
    Yuv422,
    /// Luma, then two chroma planes of its size.
    Yuv444,
    /// Luma, then one 4:2:0 plane in which the two chroma samples alternate.
    Nv12,
    /// As [`Nv12`](Self::Nv12), with each deep sample in the high bits of its `u16`. With 12 or 16
    /// bits this is P012 or P016.
    P010,
    /// One plane of red, green and blue.
    Rgb,
    /// One plane of blue, green and red, as OpenCV has them.
    Bgr,
    /// One plane of red, green, blue and alpha.
    Rgba,
    /// One plane of blue, green, red and alpha.
    Bgra,
}

impl PixelLayout {
    /// Samples in a pixel of the first plane.
    pub(super) const fn channels(self) -> usize {
        match self {
            Self::GreyAlpha => 2,
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Bgra => 4,
            _ => 1,
        }
    }
}

/// A layout, a depth, and how samples become the 8-bit grey that motion is found on.
///
/// A sample of 8 bits is a `u8`, and a deeper one a `u16` in the machine's byte order. Unless a
/// [range](Self::with_range) is given, it shifts right to 8 bits; one that exceeds the depth is white.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameFormat {
    layout: PixelLayout,
    bits: u32,
    range: Option<GreyRange>,
}

impl FrameFormat {
    /// 8-bit grey.
    pub const GREY: Self = Self::of(PixelLayout::Grey, 8);
    /// 8-bit planar 4:2:0.
    pub const I420: Self = Self::of(PixelLayout::Yuv420, 8);
    /// What most hardware decoders give for 8-bit video.
    pub const NV12: Self = Self::of(PixelLayout::Nv12, 8);
    /// What most hardware decoders give for 10-bit video.
    pub const P010: Self = Self::of(PixelLayout::P010, 10);
    /// 8-bit red, green and blue.
    pub const RGB: Self = Self::of(PixelLayout::Rgb, 8);
    /// 8-bit blue, green and red.
    pub const BGR: Self = Self::of(PixelLayout::Bgr, 8);

    const fn of(layout: PixelLayout, bits: u32) -> Self {
        Self {
            layout,
            bits,
            range: None,
        }
    }

    /// `layout` with samples of 8 to 16 `bits`.
    pub fn new(layout: PixelLayout, bits: u32) -> Result<Self> {
        let least = if layout == PixelLayout::P010 { 9 } else { 8 };
        check_range("the bit depth", bits, least..=16)?;
        Ok(Self::of(layout, bits))
    }

    /// The same, with `range` stretched over the 8-bit greys. Its levels must fit the depth.
    pub fn with_range(self, range: GreyRange) -> Result<Self> {
        if u32::from(range.white()) >> self.bits != 0 {
            let accepted = format!("at most {} for {} bits", (1 << self.bits) - 1, self.bits);
            return Err(Error::invalid("the white level", range.white(), accepted));
        }
        Ok(Self {
            range: Some(range),
            ..self
        })
    }

    /// The planes, and their channels.
    pub const fn layout(self) -> PixelLayout {
        self.layout
    }

    /// Bits in a sample.
    pub const fn bits(self) -> u32 {
        self.bits
    }

    /// The black and white levels, if any were given.
    pub const fn range(self) -> Option<GreyRange> {
        self.range
    }

    /// 1 for 8 bits, else 2.
    pub const fn sample_bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    /// The bytes in a row of the first plane.
    pub const fn row_bytes(self, width: u32) -> usize {
        width as usize * self.layout.channels() * self.sample_bytes()
    }

    /// The bytes in a row, and the rows, of each plane of a frame of `size`.
    pub fn plane_shapes(self, size: Size) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let shape = |samples: usize, rows: u32| (samples * self.sample_bytes(), rows as usize);
        let (first, half) = (
            (self.row_bytes(size.width), size.height as usize),
            size.at_level(1),
        );
        let (count, chroma) = match self.layout {
            PixelLayout::Yuv420 => (3, shape(half.width as usize, half.height)),
            PixelLayout::Yuv422 => (3, shape(half.width as usize, size.height)),
            PixelLayout::Yuv444 => (3, first),
            PixelLayout::Nv12 | PixelLayout::P010 => {
                (2, shape(2 * half.width as usize, half.height))
            }
            _ => (1, first),
        };
        [first, chroma, chroma].into_iter().take(count)
    }

    /// The bytes of a whole frame of `size` whose rows have no padding.
    pub fn frame_bytes(self, size: Size) -> usize {
        self.plane_shapes(size).map(|(row, rows)| row * rows).sum()
    }
}

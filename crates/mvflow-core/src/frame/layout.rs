//! How a job sees a whole frame: one plane for each channel, laid out alike on the host and on a GPU.

use super::{FrameFormat, PixelLayout};
use crate::{Error, Result, Size};

/// Fraction bits of a position in a plane.
pub const POSITION_BITS: u32 = 6;

/// Fraction bits of a bicubic tap. With more, two passes over 16-bit samples would overflow.
pub const TAP_BITS: u32 = 7;

/// The most planes that a job sees: red, green, blue and alpha.
pub const MAX_CHANNELS: usize = 4;

/// Where subsampled chroma lies among the luma pixels that share it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChromaSiting {
    /// On the left column, and midway between the rows, as in MPEG-2, H.264 and HEVC.
    #[default]
    Left,
    /// Midway between the columns and between the rows, as in JPEG.
    Centre,
    /// On the top left pixel, as in BT.2020.
    TopLeft,
}

/// Where one channel lies in a buffer of `u32` words. A word holds four samples, or two deep ones,
/// lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlaneLayout {
    /// Samples across and down.
    pub size: Size,
    /// Words before the first row.
    pub offset: u32,
    /// Words from one row to the next. The bytes that pad a row are undefined.
    pub stride: u32,
    /// 1 for each axis along which it has half of the frame's pixels, else 0.
    pub subsampling: [u32; 2],
    /// Where its first sample lies in the frame, with [`POSITION_BITS`] fraction bits.
    pub origin: [i32; 2],
    /// The largest sample of its depth. A caller's deep samples may exceed it.
    pub largest: u32,
    /// Whether a sample is a `u16`.
    pub is_deep: bool,
}

impl PlaneLayout {
    /// Where the sample `at` lies in the frame, with [`POSITION_BITS`] fraction bits.
    #[inline]
    pub fn luma_position(&self, at: [u32; 2]) -> [i32; 2] {
        [0, 1].map(|axis| {
            (at[axis] << (self.subsampling[axis] + POSITION_BITS)) as i32 + self.origin[axis]
        })
    }

    /// The words that it takes.
    pub fn words(&self) -> std::ops::Range<usize> {
        self.offset as usize..(self.offset + self.stride * self.size.height) as usize
    }

    /// The bytes of a row without its padding.
    #[inline]
    pub fn row_bytes(&self) -> usize {
        (self.size.width as usize) << u32::from(self.is_deep)
    }
}

/// Where a channel is found among the planes that a [`FrameFormat`] stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredChannel {
    /// The stored plane.
    pub plane: usize,
    /// Its place among the samples of a pixel there.
    pub index: usize,
    /// The samples of such a pixel.
    pub count: usize,
}

/// The planes of a whole frame, in the order in which its format stores the channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameLayout {
    format: FrameFormat,
    planes: [PlaneLayout; MAX_CHANNELS],
    count: usize,
}

impl FrameLayout {
    /// For frames of a valid `size`. The siting sets only the planes' origins.
    pub fn new(size: Size, format: FrameFormat, siting: ChromaSiting) -> Self {
        let chroma = match format.layout() {
            PixelLayout::Yuv420 | PixelLayout::Nv12 | PixelLayout::P010 => [1, 1],
            PixelLayout::Yuv422 => [1, 0],
            _ => [0, 0],
        };
        let half = 1 << (POSITION_BITS - 1);
        let sited = match siting {
            ChromaSiting::Left => [0, half],
            ChromaSiting::Centre => [half, half],
            ChromaSiting::TopLeft => [0, 0],
        };
        let mut offset = 0;
        let planes = std::array::from_fn(|index| {
            let subsampling: [u32; 2] = if index == 0 { [0, 0] } else { chroma };
            let size = Size::new(
                size.width.div_ceil(1 << subsampling[0]),
                size.height.div_ceil(1 << subsampling[1]),
            );
            let plane = PlaneLayout {
                size,
                offset,
                stride: (size.width * format.sample_bytes() as u32).div_ceil(4),
                subsampling,
                origin: [0, 1].map(|axis| sited[axis] * subsampling[axis] as i32),
                largest: (1 << format.bits()) - 1,
                is_deep: format.bits() > 8,
            };
            offset = plane.words().end as u32;
            plane
        });
        Self {
            format,
            planes,
            count: format.stored_channels().count(),
        }
    }

    /// The frame's width and height in pixels.
    pub fn size(&self) -> Size {
        self.planes[0].size
    }

    /// The format that frames come in and go out in.
    pub fn format(&self) -> FrameFormat {
        self.format
    }

    /// One to four planes.
    pub fn planes(&self) -> &[PlaneLayout] {
        &self.planes[..self.count]
    }

    /// The words that all the planes take.
    pub fn words(&self) -> usize {
        self.planes[self.count - 1].words().end
    }

    /// Whether its bytes are those of its format without padding, so that a plain copy converts.
    pub fn is_as_stored(&self) -> bool {
        self.format.is_planar() && 4 * self.words() == self.format.frame_bytes(self.size())
    }
}

impl FrameFormat {
    /// Where each plane that a job sees comes from.
    #[doc(hidden)]
    pub fn stored_channels(self) -> impl Iterator<Item = StoredChannel> {
        let counts = match self.layout() {
            PixelLayout::Yuv420 | PixelLayout::Yuv422 | PixelLayout::Yuv444 => [1, 1, 1],
            PixelLayout::Nv12 | PixelLayout::P010 => [1, 2, 0],
            layout => [layout.channels(), 0, 0],
        };
        counts.into_iter().enumerate().flat_map(|(plane, count)| {
            (0..count).map(move |index| StoredChannel {
                plane,
                index,
                count,
            })
        })
    }

    /// Refuses a frame of this format where the planes of `expected` are needed. Ranges may differ.
    #[doc(hidden)]
    pub fn check_equals(self, expected: Self) -> Result<()> {
        if (self.layout(), self.bits()) == (expected.layout(), expected.bits()) {
            return Ok(());
        }
        let name = |format: Self| format!("{}-bit {:?}", format.bits(), format.layout());
        Err(Error::invalid("the frame", name(self), name(expected)))
    }

    /// Whether each channel is stored in a plane of its own.
    #[doc(hidden)]
    pub fn is_planar(self) -> bool {
        self.stored_channels().all(|channel| channel.count == 1)
    }
}

//! Frames as cameras and decoders give them: planes of 8 to 16 bits, at any stride.

mod format;
mod grey;
#[cfg(feature = "image")]
mod image;
mod layout;
mod measure;
mod owned;
mod planar;
mod range;

use std::fmt;

pub use format::{FrameFormat, PixelLayout};
pub use grey::{GAIN_BITS, GreyMap};
pub use layout::{
    ChromaSiting, FrameLayout, MAX_CHANNELS, POSITION_BITS, PlaneLayout, StoredChannel, TAP_BITS,
};
pub use owned::FrameBuf;
pub use planar::{PlanarFrame, PlaneView};
pub use range::GreyRange;

use crate::plane::check_rows;
use crate::pyramid::Sample;
use crate::{Error, Plane, PlaneBuf, Result, Size, check_length};

/// The most planes that a layout has.
const MAX_PLANES: usize = 3;

/// Borrowed planes of any [`FrameFormat`].
///
/// Motion is found on grey, so only a job that gives frames back reads more than the luma of a YUV
/// frame.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// Each plane's bytes, and the bytes from one of its rows to the next.
    planes: [(&'a [u8], usize); MAX_PLANES],
    size: Size,
    format: FrameFormat,
}

impl<'a> Frame<'a> {
    /// Views planes that follow each other without padding, as in a raw video file. Samples deeper
    /// than 8 bits may be given as `u16` or as their bytes.
    pub fn new<T: Sample>(samples: &'a [T], size: Size, format: FrameFormat) -> Result<Self> {
        size.validate_frame()?;
        let needed = format.frame_bytes(size) / check_sample::<T>(format)?;
        if samples.len() < needed {
            return Err(Error::ShortBuffer {
                what: "the pixel buffer",
                actual: samples.len() as u64,
                needed: needed as u64,
            });
        }
        let mut rest: &[u8] = bytemuck::cast_slice(samples);
        let mut planes = [(rest, 0); MAX_PLANES];
        for (plane, (row, rows)) in planes.iter_mut().zip(format.plane_shapes(size)) {
            *plane = (rest, row);
            rest = &rest[row * rows..];
        }
        Ok(Self {
            planes,
            size,
            format,
        })
    }

    /// Views each of the layout's planes, beside its stride: the number of `T` from one row to the
    /// next. A plane's last row needs no padding.
    pub fn with_strides<T: Sample>(
        planes: &[(&'a [T], usize)],
        size: Size,
        format: FrameFormat,
    ) -> Result<Self> {
        size.validate_frame()?;
        let unit = check_sample::<T>(format)?;
        let shapes = format.plane_shapes(size);
        check_length("the list of planes", planes.len(), shapes.len())?;
        let mut checked: [(&[u8], usize); MAX_PLANES] = Default::default();
        for ((plane, &(samples, stride)), (row, rows)) in checked.iter_mut().zip(planes).zip(shapes)
        {
            check_rows(samples.len(), rows, row / unit, stride)?;
            *plane = (bytemuck::cast_slice(samples), stride.saturating_mul(unit));
        }
        Ok(Self {
            planes: checked,
            size,
            format,
        })
    }

    /// The same samples, known to have only `bits` of the 16 that they are stored in.
    pub fn with_bits(self, bits: u32) -> Result<Self> {
        let format = FrameFormat::new(self.format.layout(), bits)?;
        if format.sample_bytes() != self.format.sample_bytes() {
            let accepted = "8 for samples of one byte, and 9 to 16 for samples of two";
            return Err(Error::invalid("the bit depth", bits, accepted));
        }
        let frame = Self { format, ..self };
        self.format
            .range()
            .map_or(Ok(frame), |range| frame.with_range(range))
    }

    /// The same samples, with `range` stretched over the 8-bit greys.
    pub fn with_range(self, range: GreyRange) -> Result<Self> {
        let format = self.format.with_range(range)?;
        Ok(Self { format, ..self })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What the planes hold.
    pub fn format(&self) -> FrameFormat {
        self.format
    }

    /// The bytes of each row of plane `plane`, without their padding. A plane that the layout lacks
    /// has no rows.
    pub fn rows(&self, plane: usize) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        let (row, rows) = (self.format.plane_shapes(self.size).nth(plane)).unwrap_or_default();
        let (bytes, stride) = self.planes.get(plane).copied().unwrap_or_default();
        (0..rows).map(move |y| &bytes[y * stride..][..row])
    }

    /// The grey that motion is found on, if the frame holds it as it is: 8-bit grey or luma.
    pub fn as_grey(&self) -> Option<Plane<'a>> {
        let (bytes, stride) = self.planes[0];
        let plane = Plane::with_stride(bytes, self.size, stride).ok();
        plane.filter(|_| self.format.grey_map().is_identity())
    }

    /// The grey that motion is found on.
    pub fn to_grey(&self) -> PlaneBuf {
        let (map, mut pixels) = (self.format.grey_map(), vec![0; self.size.area()]);
        for (row, grey) in self
            .rows(0)
            .zip(pixels.chunks_mut(self.size.width as usize))
        {
            map.convert_row(row, grey);
        }
        PlaneBuf::new(pixels, self.size).expect("a frame's size is valid")
    }
}

impl<'a> From<Plane<'a>> for Frame<'a> {
    fn from(plane: Plane<'a>) -> Self {
        Self {
            planes: [plane.pixels_and_stride(); MAX_PLANES],
            size: plane.size(),
            format: FrameFormat::GREY,
        }
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({}, {:?})", self.size, self.format)
    }
}

/// Refuses a type that is neither bytes nor `format`'s samples, and gives its size.
fn check_sample<T>(format: FrameFormat) -> Result<usize> {
    if size_of::<T>() > format.sample_bytes() {
        let accepted = "u8, or u16 for more than 8 bits";
        return Err(Error::invalid(
            "the sample type",
            std::any::type_name::<T>(),
            accepted,
        ));
    }
    Ok(size_of::<T>())
}

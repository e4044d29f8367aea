//! Sizes, points, and the 8-bit grey planes that motion is found on.

use std::fmt;

use crate::limits::{MAX_PIXELS, MAX_SIDE};
use crate::{Error, Result, check_length};

/// A width and a height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// A size of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Width times height.
    pub const fn area(self) -> usize {
        (self.width as usize).saturating_mul(self.height as usize)
    }

    /// The size of pyramid level `level`: halved that many times, rounding up.
    pub const fn at_level(self, level: u32) -> Self {
        self.cells(1 << if level < 31 { level } else { 31 })
    }

    /// How many squares of `side` pixels cover this size. `side` must not be zero.
    #[doc(hidden)]
    pub const fn cells(self, side: u32) -> Self {
        Self::new(self.width.div_ceil(side), self.height.div_ceil(side))
    }

    /// Refuses a size that no frame may have, so that a decoder can ask before it allocates.
    pub fn validate_frame(self) -> Result<()> {
        let sides = 1..=MAX_SIDE;
        let fits = sides.contains(&self.width)
            && sides.contains(&self.height)
            && self.area() as u64 <= MAX_PIXELS;
        if fits {
            Ok(())
        } else {
            Err(Error::FrameSize { size: self })
        }
    }

    /// Refuses a size other than `expected`, naming it `what`.
    #[doc(hidden)]
    pub fn check_equals(self, what: &'static str, expected: Size) -> Result<()> {
        if self == expected {
            return Ok(());
        }
        Err(Error::SizeMismatch {
            what,
            actual: self,
            expected,
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A position in pixels. Pixel centres are at whole coordinates, x to the right and y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Point {
    /// Pixels to the right of the first column's centre.
    pub x: f32,
    /// Pixels below the first row's centre.
    pub y: f32,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }
}

/// The grey value that mvflow takes for a colour: `(77 R + 150 G + 29 B + 128) >> 8`.
pub const fn grey_from_rgb([red, green, blue]: [u8; 3]) -> u8 {
    ((77 * red as u32 + 150 * green as u32 + 29 * blue as u32 + 128) >> 8) as u8
}

/// Checks that `length` values hold `rows` rows of `row` values, `stride` apart.
/// The last row needs no padding.
pub(crate) fn check_rows(length: usize, rows: usize, row: usize, stride: usize) -> Result<()> {
    if stride < row {
        return Err(Error::invalid(
            "stride",
            stride,
            format!("at least a row's length, {row}"),
        ));
    }
    let needed = (stride as u64)
        .saturating_mul(rows as u64 - 1)
        .saturating_add(row as u64);
    if (length as u64) < needed {
        return Err(Error::ShortBuffer {
            what: "the pixel buffer",
            actual: length as u64,
            needed,
        });
    }
    Ok(())
}

/// Borrowed rows of 8-bit grey pixels, such as a video frame's luma.
#[derive(Clone, Copy)]
pub struct Plane<'a> {
    pixels: &'a [u8],
    size: Size,
    stride: usize,
}

impl<'a> Plane<'a> {
    /// Views rows that follow each other without padding. Bytes after the last row are ignored,
    /// so a whole I420 or NV12 frame gives its luma.
    pub fn new(pixels: &'a [u8], size: Size) -> Result<Self> {
        Self::with_stride(pixels, size, size.width as usize)
    }

    /// Views rows that start `stride` bytes apart. The last row needs no padding.
    pub fn with_stride(pixels: &'a [u8], size: Size, stride: usize) -> Result<Self> {
        size.validate_frame()?;
        check_rows(
            pixels.len(),
            size.height as usize,
            size.width as usize,
            stride,
        )?;
        Ok(Self {
            pixels,
            size,
            stride,
        })
    }

    /// Width and height in pixels.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Row `y`, without its padding.
    ///
    /// # Panics
    /// If `y` is past the last row, as indexing a slice does.
    #[inline]
    pub fn row(&self, y: u32) -> &'a [u8] {
        assert!(y < self.size.height, "row is outside the plane");
        &self.pixels[y as usize * self.stride..][..self.size.width as usize]
    }

    /// The rows from the top, without their padding.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        let plane = *self;
        (0..plane.size.height).map(move |y| plane.row(y))
    }

    /// All the pixels as one slice, if the rows have no padding.
    pub fn as_contiguous(&self) -> Option<&'a [u8]> {
        (self.stride == self.size.width as usize).then(|| &self.pixels[..self.size.area()])
    }

    pub(crate) fn pixels_and_stride(&self) -> (&'a [u8], usize) {
        (self.pixels, self.stride)
    }

    /// Copies the pixels.
    pub fn to_buf(&self) -> PlaneBuf {
        PlaneBuf {
            pixels: self.rows().collect::<Vec<_>>().concat(),
            size: self.size,
        }
    }
}

impl fmt::Debug for Plane<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Plane({}, stride {})", self.size, self.stride)
    }
}

/// Owned rows of 8-bit grey pixels, without padding.
#[derive(Clone, PartialEq, Eq)]
pub struct PlaneBuf {
    pixels: Vec<u8>,
    size: Size,
}

impl PlaneBuf {
    /// Takes exactly `size.area()` pixels, row after row.
    pub fn new(pixels: Vec<u8>, size: Size) -> Result<Self> {
        size.validate_frame()?;
        check_length("the pixel buffer", pixels.len(), size.area())?;
        Ok(Self { pixels, size })
    }

    /// Asks `pixel` for the value at each x and y.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(u32, u32) -> u8) -> Result<Self> {
        size.validate_frame()?;
        let mut pixels = Vec::with_capacity(size.area());
        for y in 0..size.height {
            pixels.extend((0..size.width).map(|x| pixel(x, y)));
        }
        Ok(Self { pixels, size })
    }

    /// Width and height in pixels.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Borrows the pixels as a plane.
    #[inline]
    pub fn as_plane(&self) -> Plane<'_> {
        Plane {
            pixels: &self.pixels,
            size: self.size,
            stride: self.size.width as usize,
        }
    }

    /// The pixels, row after row.
    #[inline]
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The pixels, row after row, for writing.
    pub fn pixels_mut(&mut self) -> &mut [u8] {
        &mut self.pixels
    }

    /// Gives up the pixels, row after row.
    pub fn into_pixels(self) -> Vec<u8> {
        self.pixels
    }
}

impl fmt::Debug for PlaneBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PlaneBuf({})", self.size)
    }
}

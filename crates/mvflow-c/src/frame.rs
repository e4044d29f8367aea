//! Frames and points in the caller's memory.

use std::ffi::c_void;

use mvflow::{Frame, FrameFormat, GreyRange, PixelLayout, Point, Result, Size};

use crate::status::{choice, list, required};

/// Which planes a frame has.
#[repr(C)]
pub enum MvflowLayout {
    /// One of grey. For a job that gives no frames back, the luma of any YUV will do.
    Grey = 0,
    /// Y, U and V, with chroma of half the width and half the height, rounded up.
    Yuv420 = 1,
    /// The same with half the width.
    Yuv422 = 2,
    /// The same at full size.
    Yuv444 = 3,
    /// Y, and 4:2:0 chroma in pairs.
    Nv12 = 4,
    /// The same with deep samples in their high bits.
    P010 = 5,
    /// One of packed pixels.
    Rgb = 6,
    /// The same, in OpenCV's order.
    Bgr = 7,
    /// With alpha.
    Rgba = 8,
    /// With alpha.
    Bgra = 9,
}

/// What all the frames of a video share. Zero the fields that you do not set.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MvflowFormat {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// An MvflowLayout.
    pub layout: u32,
    /// 8 for uint8_t samples, or 9 to 16 for uint16_t.
    pub bits: u32,
    /// Unless both are 0, the samples that become the darkest and the lightest of the 8-bit greys on
    /// which motion is found.
    pub black: u16,
    /// See `black`.
    pub white: u16,
}

/// A frame in your memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MvflowFrame {
    /// Its size and kind.
    pub format: MvflowFormat,
    /// The first sample of each plane that the layout has.
    pub planes: [*const c_void; 3],
    /// The bytes from each row to the next.
    pub strides: [usize; 3],
}

/// Pixel centres are at whole coordinates. It is laid out as OpenCV's Point2f.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct MvflowPoint {
    /// To the right.
    pub x: f32,
    /// Down.
    pub y: f32,
}

impl MvflowFormat {
    pub(crate) fn read(format: Option<&Self>) -> Result<(Size, FrameFormat)> {
        use PixelLayout::*;

        let given = required("the format", format)?;
        let layouts = [
            Grey, Yuv420, Yuv422, Yuv444, Nv12, P010, Rgb, Bgr, Rgba, Bgra,
        ];
        let mut format =
            FrameFormat::new(choice("the layout", given.layout, &layouts)?, given.bits)?;
        if (given.black, given.white) != (0, 0) {
            format = format.with_range(GreyRange::new(given.black, given.white)?)?;
        }
        let size = Size::new(given.width, given.height);
        size.validate_frame()?;
        Ok((size, format))
    }
}

impl MvflowFrame {
    /// The bytes of each plane from its first sample to its last, and its stride.
    pub(crate) unsafe fn planes(&self) -> Result<Vec<(&[u8], usize)>> {
        let (size, format) = MvflowFormat::read(Some(&self.format))?;
        let planes = format.plane_shapes(size).zip(self.planes).zip(self.strides);
        let plane = |(((row, rows), first), stride): (((usize, usize), *const c_void), usize)| {
            let length = stride.saturating_mul(rows - 1).saturating_add(row);
            // SAFETY: the caller has those rows there.
            Ok((unsafe { list("a plane", first.cast(), length) }?, stride))
        };
        planes.map(plane).collect()
    }

    pub(crate) unsafe fn read(frame: Option<&Self>) -> Result<Frame<'_>> {
        let frame = required("the frame", frame)?;
        let (size, format) = MvflowFormat::read(Some(&frame.format))?;
        // SAFETY: the header's contract.
        Frame::with_strides(&unsafe { frame.planes() }?, size, format)
    }
}

pub(crate) unsafe fn points<'a>(
    name: &'static str,
    first: *const MvflowPoint,
    count: usize,
) -> Result<&'a [Point]> {
    // SAFETY: the header's contract.
    Ok(bytemuck::cast_slice(unsafe { list(name, first, count) }?))
}

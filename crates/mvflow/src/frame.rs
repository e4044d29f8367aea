//! What a blocking call accepts as a frame: pixels, or a pyramid that is already loaded.

use std::sync::Arc;

use mvflow_core::{Error, Plane, PlaneBuf, Result, Size};
use mvflow_cpu::pyramid::Pyramid as CpuPyramid;

use crate::Context;
use crate::engine::{Engine, Resident};

/// A frame loaded on a context's device, from [`Context::pyramid`].
///
/// Pass `&pyramid` wherever a frame is taken, in any pairing and with any settings. The frame is
/// uploaded once, and each reduction is made once, when it is first needed. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Pyramid(Storage);

#[derive(Clone, Debug)]
enum Storage {
    Cpu(Arc<CpuPyramid<'static>>),
    Gpu(Arc<Resident>),
}

impl Pyramid {
    /// The size of the frame.
    pub fn size(&self) -> Size {
        match &self.0 {
            Storage::Cpu(pyramid) => pyramid.size(),
            Storage::Gpu(pyramid) => pyramid.size(),
        }
    }
}

impl Context {
    /// Loads a frame that more than one call will use.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// let (luma, stride) = (vec![128; 704 * 480], 704);
    /// let pyramid = context.pyramid(Plane::with_stride(&luma, Size::new(640, 480), stride)?)?;
    /// assert_eq!(pyramid.size(), Size::new(640, 480));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pyramid<'a>(&self, frame: impl IntoFrame<'a>) -> Result<Pyramid> {
        let frame = frame.into_frame()?;
        Ok(Pyramid(match self.engine() {
            Engine::Gpu(gpu) => gpu.call(
                |call| call.pyramids([&frame], 0),
                |[pyramid], _| Ok(Storage::Gpu(pyramid)),
            )?,
            Engine::Cpu | Engine::Vme(_) => {
                Storage::Cpu(Arc::new(CpuPyramid::owning(frame.plane()?.to_buf())))
            }
        }))
    }
}

/// A frame as the back ends see it. Nothing outside this crate can name it, which seals [`IntoFrame`].
pub struct Frame<'a>(Source<'a>);

enum Source<'a> {
    Pixels(Box<CpuPyramid<'a>>),
    Loaded(&'a Pyramid),
}

impl<'a> Frame<'a> {
    pub(crate) fn size(&self) -> Size {
        match &self.0 {
            Source::Pixels(pyramid) => pyramid.size(),
            Source::Loaded(pyramid) => pyramid.size(),
        }
    }

    /// The frame for the CPU back end.
    pub(crate) fn cpu(&self) -> Result<&CpuPyramid<'a>> {
        match &self.0 {
            Source::Pixels(pyramid) => Ok(pyramid),
            Source::Loaded(Pyramid(Storage::Cpu(pyramid))) => Ok(pyramid),
            Source::Loaded(Pyramid(Storage::Gpu(_))) => Err(foreign_pyramid()),
        }
    }

    /// The pixels, if the host has them.
    pub(crate) fn plane(&self) -> Result<Plane<'_>> {
        Ok(self.cpu()?.level(0))
    }

    pub(crate) fn resident(&self) -> Option<&Arc<Resident>> {
        match &self.0 {
            Source::Loaded(Pyramid(Storage::Gpu(pyramid))) => Some(pyramid),
            _ => None,
        }
    }
}

/// Two frames of one size.
pub(crate) fn frame_pair<'a, 'b>(
    first: impl IntoFrame<'a>,
    second: impl IntoFrame<'b>,
) -> Result<(Frame<'a>, Frame<'b>)> {
    let (first, second) = (first.into_frame()?, second.into_frame()?);
    second
        .size()
        .check_equals("the second frame", first.size())?;
    Ok((first, second))
}

pub(crate) fn foreign_pyramid() -> Error {
    Error::invalid(
        "the pyramid",
        "from another context",
        "from this context or a clone of it",
    )
}

/// What can be passed as a frame: a [`Plane`], a `&`[`PlaneBuf`], a `&`[`Pyramid`], and with the
/// feature `image` a `&DynamicImage`, `&GrayImage`, `&RgbImage` or `&RgbaImage`.
pub trait IntoFrame<'a> {
    #[doc(hidden)]
    fn into_frame(self) -> Result<Frame<'a>>;
}

impl<'a> IntoFrame<'a> for Plane<'a> {
    fn into_frame(self) -> Result<Frame<'a>> {
        Ok(Frame(Source::Pixels(Box::new(CpuPyramid::new(self)))))
    }
}

impl<'a> IntoFrame<'a> for mvflow_core::frame::Frame<'a> {
    fn into_frame(self) -> Result<Frame<'a>> {
        let converted = || CpuPyramid::owning(self.to_grey());
        let pyramid = self.as_grey().map_or_else(converted, CpuPyramid::new);
        Ok(Frame(Source::Pixels(Box::new(pyramid))))
    }
}

impl<'a> IntoFrame<'a> for &Plane<'a> {
    fn into_frame(self) -> Result<Frame<'a>> {
        (*self).into_frame()
    }
}

impl<'a> IntoFrame<'a> for &'a PlaneBuf {
    fn into_frame(self) -> Result<Frame<'a>> {
        self.as_plane().into_frame()
    }
}

impl<'a> IntoFrame<'a> for &'a Pyramid {
    fn into_frame(self) -> Result<Frame<'a>> {
        Ok(Frame(Source::Loaded(self)))
    }
}

#[cfg(feature = "image")]
mod images {
    use image::{DynamicImage, GrayImage, RgbImage, RgbaImage};
    use mvflow_core::grey_from_rgb;

    use super::{CpuPyramid, Frame, IntoFrame, Plane, PlaneBuf, Result, Size, Source};

    fn converted<'a>(grey: PlaneBuf) -> Frame<'a> {
        Frame(Source::Pixels(Box::new(CpuPyramid::owning(grey))))
    }

    impl<'a> IntoFrame<'a> for &'a GrayImage {
        fn into_frame(self) -> Result<Frame<'a>> {
            Plane::new(self, Size::new(self.width(), self.height()))?.into_frame()
        }
    }

    impl<'a> IntoFrame<'a> for &'a DynamicImage {
        fn into_frame(self) -> Result<Frame<'a>> {
            match self.as_luma8() {
                Some(grey) => grey.into_frame(),
                None => PlaneBuf::from_image(self).map(converted),
            }
        }
    }

    macro_rules! colour_frames {
        ($($image:ty),*) => {$(
            impl<'a> IntoFrame<'a> for &'a $image {
                fn into_frame(self) -> Result<Frame<'a>> {
                    let grey = PlaneBuf::from_fn(Size::new(self.width(), self.height()), |x, y| {
                        let pixel = self.get_pixel(x, y);
                        grey_from_rgb([pixel[0], pixel[1], pixel[2]])
                    });
                    grey.map(converted)
                }
            }
        )*};
    }

    colour_frames!(RgbImage, RgbaImage);
}

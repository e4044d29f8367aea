//! The ways in which a frame gets to a job.

use mvflow_core::frame::{Frame, FrameBuf, FrameFormat, GreyRange};
use mvflow_core::{Error, Plane, PlaneBuf, Result, Size};

use super::{Pyramid, StagingFrame};
use crate::device;

/// A frame as the engine takes it. Nothing outside this crate can name it, which seals [`IntoFrame`].
pub struct Source<'a> {
    pub(super) origin: Origin<'a>,
}

pub(super) enum Origin<'a> {
    Host(Frame<'a>),
    Staging(StagingFrame),
    Device(device::Frame),
    Loaded(&'a Pyramid),
}

impl<'a> From<Origin<'a>> for Source<'a> {
    fn from(origin: Origin<'a>) -> Self {
        Self { origin }
    }
}

impl<'a> Source<'a> {
    pub(crate) fn size(&self) -> Size {
        match &self.origin {
            Origin::Host(frame) => frame.size(),
            Origin::Staging(frame) => frame.size(),
            Origin::Device(frame) => frame.size(),
            Origin::Loaded(frame) => frame.size(),
        }
    }

    /// What its planes hold. A pyramid has kept only grey.
    pub(crate) fn format(&self) -> FrameFormat {
        match &self.origin {
            Origin::Host(frame) => frame.format(),
            Origin::Staging(frame) => frame.format(),
            Origin::Device(frame) => frame.format(),
            Origin::Loaded(_) => FrameFormat::GREY,
        }
    }

    /// A mask for frames of `size`: its grey is 0 just where its samples are, at any depth.
    pub(crate) fn mask(mask: impl IntoFrame<'a>, size: Size) -> Result<Self> {
        let mask = mask.into_frame()?;
        mask.size().check_equals("the mask", size)?;
        let origin = match mask.origin {
            Origin::Host(frame) if frame.as_grey().is_none() => {
                Origin::Host(frame.with_range(GreyRange::MASK)?)
            }
            Origin::Staging(mut frame) => {
                frame.format = frame.format.with_range(GreyRange::MASK)?;
                Origin::Staging(frame)
            }
            Origin::Device(frame) => Origin::Device(frame.with_range(GreyRange::MASK)?),
            grey => grey,
        };
        Ok(Self { origin })
    }

    /// Two frames of one size.
    pub(crate) fn pair<'b: 'a, 'c: 'a>(
        first: impl IntoFrame<'b>,
        second: impl IntoFrame<'c>,
    ) -> Result<[Self; 2]> {
        let (first, second) = (first.into_frame()?, second.into_frame()?);
        second
            .size()
            .check_equals("the second frame", first.size())?;
        Ok([first, second])
    }
}

/// The frames that one call or push brings, all of the job's size.
#[derive(Default)]
pub(crate) struct Frames<'a> {
    /// In the order of the video.
    pub(super) sequence: Vec<Source<'a>>,
    pub(super) companions: Vec<Option<Source<'a>>>,
}

impl<'a> Frames<'a> {
    /// Adds the next [companion](super::Window::companion), or its absence.
    pub(crate) fn with(mut self, companion: Option<Source<'a>>) -> Self {
        self.companions.push(companion);
        self
    }

    /// Refuses frames that lack the planes of a job's [format](super::Job::format).
    pub(super) fn check_format(&self, format: Option<FrameFormat>) -> Result<()> {
        let Some(expected) = format else {
            return Ok(());
        };
        for frame in &self.sequence {
            frame.format().check_equals(expected)?;
            if let Origin::Device(frame) = &frame.origin {
                frame.check_whole()?;
            }
        }
        Ok(())
    }
}

impl<'a, const N: usize> From<[Source<'a>; N]> for Frames<'a> {
    fn from(sequence: [Source<'a>; N]) -> Self {
        Vec::from(sequence).into()
    }
}

impl<'a> From<Vec<Source<'a>>> for Frames<'a> {
    fn from(sequence: Vec<Source<'a>>) -> Self {
        Self {
            sequence,
            companions: Vec::new(),
        }
    }
}

/// Refuses `what`, which belongs to another device or to another context on this one.
pub(super) fn foreign(what: &'static str) -> Error {
    Error::invalid(
        what,
        "from another context",
        "from this context or a clone of it",
    )
}

/// What can be passed as a frame, to every call and every stream.
///
/// | The frame is | Pass |
/// |---|---|
/// | In host memory | A [`Frame`] or a `&`[`FrameBuf`] of any format, a [`Plane`] or a `&`[`PlaneBuf`]; with the feature `image`, a `&DynamicImage`, `&GrayImage`, `&RgbImage` or `&RgbaImage` |
/// | About to be decoded or read | The [`StagingFrame`] that you wrote it into |
/// | On the context's GPU | A [`gpu::Frame`](crate::gpu::Frame) |
/// | Loaded already | A `&`[`Pyramid`] |
pub trait IntoFrame<'a> {
    #[doc(hidden)]
    fn into_frame(self) -> Result<Source<'a>>;
}

/// Any one of the [kinds of frame](IntoFrame), for code that learns which only as it runs.
///
/// ```
/// # use mvflow::*;
/// # let context = Context::new(Backend::Auto)?;
/// # let (pixels, loaded) = (PlaneBuf::from_fn(Size::new(8, 8), |_, _| 0)?, None::<Pyramid>);
/// let frame = loaded.as_ref().map_or(AnyFrame::new(&pixels), AnyFrame::new);
/// context.detect_corners(frame, &CornerSettings::default())?;
/// # Ok::<(), Error>(())
/// ```
pub struct AnyFrame<'a>(Result<Source<'a>>);

impl<'a> AnyFrame<'a> {
    /// Takes `frame`. If it is refused, the call that it is passed to says so.
    pub fn new(frame: impl IntoFrame<'a>) -> Self {
        Self(frame.into_frame())
    }
}

impl<'a> IntoFrame<'a> for AnyFrame<'a> {
    fn into_frame(self) -> Result<Source<'a>> {
        self.0
    }
}

impl std::fmt::Debug for AnyFrame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_tuple("AnyFrame")
            .field(&self.0.as_ref().map(Source::size)))
        .finish()
    }
}

macro_rules! frames {
    ($($type:ty: |$frame:ident| $origin:expr,)*) => {$(
        impl<'a> IntoFrame<'a> for $type {
            fn into_frame(self) -> Result<Source<'a>> {
                let $frame = self;
                Ok($origin.into())
            }
        }
    )*};
}

frames! {
    Frame<'a>: |frame| Origin::Host(frame),
    &Frame<'a>: |frame| Origin::Host(*frame),
    &'a FrameBuf: |frame| Origin::Host(frame.as_frame()),
    Plane<'a>: |plane| Origin::Host(plane.into()),
    &Plane<'a>: |plane| Origin::Host((*plane).into()),
    &'a PlaneBuf: |plane| Origin::Host(plane.as_plane().into()),
    StagingFrame: |frame| Origin::Staging(frame),
    device::Frame: |frame| Origin::Device(frame),
    &device::Frame: |frame| Origin::Device(frame.clone()),
    &'a Pyramid: |pyramid| Origin::Loaded(pyramid),
}

#[cfg(feature = "image")]
mod images {
    use image::{DynamicImage, GrayImage, ImageBuffer, Pixel, RgbImage, RgbaImage};
    use mvflow_core::frame::{FrameFormat, PixelLayout};

    use super::{Frame, IntoFrame, Origin, Result, Size, Source, StagingFrame};

    fn view<P: Pixel<Subpixel = u8>>(
        image: &ImageBuffer<P, Vec<u8>>,
        layout: PixelLayout,
    ) -> Result<Origin<'_>> {
        let size = Size::new(image.width(), image.height());
        Frame::new(image, size, FrameFormat::new(layout, 8)?).map(Origin::Host)
    }

    fn view_or_convert(image: &DynamicImage) -> Result<Origin<'_>> {
        let size = Size::new(image.width(), image.height());
        size.validate_frame()?;
        if let Ok(frame) = Frame::from_image(image) {
            return Ok(Origin::Host(frame));
        }
        let mut frame = StagingFrame::on_host(size, FrameFormat::new(PixelLayout::Rgb, 16)?);
        frame.host = bytemuck::cast_slice(&image.to_rgb16()).to_vec();
        Ok(Origin::Staging(frame))
    }

    frames! {
        &'a DynamicImage: |image| view_or_convert(image)?,
        &'a GrayImage: |image| view(image, PixelLayout::Grey)?,
        &'a RgbImage: |image| view(image, PixelLayout::Rgb)?,
        &'a RgbaImage: |image| view(image, PixelLayout::Rgba)?,
    }
}

//! Making frames between a video's own.

mod filter;
mod plan;

use mvflow_core::frame::{ChromaSiting, FrameFormat, FrameLayout};
use mvflow_core::interpolate::fixed_phases;
use mvflow_core::{Result, Size};

pub use mvflow_core::interpolate::{InterpolatedFrames, InterpolationSettings};

use crate::context::Context;
use crate::engine::{IntoFrame, Stream};
use filter::Interpolate;

impl Context {
    /// A stream that makes frames between those of `size` and `format` that it is given, along their
    /// motion. The given frames pass through unchanged, and nothing is blended across a cut.
    ///
    /// It looks ahead: a frame's result comes a few pushes later, or from [`Stream::finish`].
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// # let size = Size::new(64, 64);
    /// # let tiles = |left: u32| PlaneBuf::from_fn(size, |x, y| (((x + left) / 5 + 3).pow(2) * (y / 5 + 5) % 251) as u8);
    /// # let video = [tiles(4)?, tiles(2)?, tiles(0)?];
    /// let mut stream = context.interpolation_stream(size, FrameFormat::GREY, &Default::default())?;
    /// let mut results = Vec::new();
    /// for frame in &video {
    ///     results.extend(stream.push(frame)?);
    /// }
    /// results.extend(stream.finish()?);
    /// let doubled: Vec<FrameBuf> = results.into_iter().flat_map(|result| result.pictures).collect();
    /// assert_eq!((doubled.len(), doubled[2].bytes()), (5, video[1].pixels()));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn interpolation_stream(
        &self,
        size: Size,
        format: FrameFormat,
        settings: &InterpolationSettings,
    ) -> Result<Stream<InterpolatedFrames>> {
        size.validate_frame()?;
        settings.validate()?;
        let layout = FrameLayout::new(size, format, ChromaSiting::default());
        let even = (1..=settings.factor).map(|part| f64::from(part) / f64::from(settings.factor));
        let filter = Interpolate::new(layout, fixed_phases(&even.collect::<Vec<_>>())?);
        self.filter_stream(layout, &Default::default(), filter)
    }
}

impl Stream<InterpolatedFrames> {
    /// [`push`](Self::push), with the moments to make in place of the factor's even ones. This is how
    /// to reach any frame rate.
    ///
    /// A phase is above 0, which is the frame before, and at most 1, which is this frame. There may be
    /// none, and at most [`InterpolationSettings::MAX_FRAMES`]. The first frame gives itself alone.
    pub fn push_phases<'a>(
        &mut self,
        frame: impl IntoFrame<'a>,
        phases: &[f64],
    ) -> Result<Option<InterpolatedFrames>> {
        self.push_with([frame.into_frame()?].into(), &fixed_phases(phases)?)
    }
}

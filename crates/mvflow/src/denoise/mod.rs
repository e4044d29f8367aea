//! Removing noise from a video.

mod filter;
mod plan;

use mvflow_core::frame::{ChromaSiting, FrameFormat, FrameLayout};
use mvflow_core::{Result, Size};

pub use mvflow_core::denoise::{DenoiseSettings, DenoisedFrame};

use crate::context::Context;
use crate::engine::Stream;
use filter::Denoise;

impl Context {
    /// A stream that removes the noise from every plane of frames of `size` and `format`, with the
    /// help of the frames around each. Nothing is borrowed across a cut.
    ///
    /// It looks ahead: a frame's result comes a few more than [`DenoiseSettings::radius`] pushes later,
    /// or from [`Stream::finish`].
    pub fn denoise_stream(
        &self,
        size: Size,
        format: FrameFormat,
        settings: &DenoiseSettings,
    ) -> Result<Stream<DenoisedFrame>> {
        size.validate_frame()?;
        settings.validate()?;
        let layout = FrameLayout::new(size, format, ChromaSiting::default());
        self.filter_stream(layout, &Default::default(), Denoise::new(layout, settings))
    }
}

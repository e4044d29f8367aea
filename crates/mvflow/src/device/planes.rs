//! All the planes of a frame in one GPU buffer.

use mvflow_core::Result;
use mvflow_core::frame::{FrameLayout, MAX_CHANNELS};

use super::Recorder;
use super::load::Loader;

/// Room for a whole frame, as its [`FrameLayout`] has it, and a word more that sampling may read.
#[derive(Debug)]
pub(crate) struct Planes {
    pub(super) recorder: Recorder,
    layout: FrameLayout,
    buffer: wgpu::Buffer,
    pub(super) loaders: [Loader; MAX_CHANNELS],
}

impl Planes {
    pub(crate) fn new(recorder: &Recorder, layout: FrameLayout) -> Result<Self> {
        Ok(Self {
            recorder: recorder.clone(),
            layout,
            buffer: recorder.buffer("planes", 4 * (layout.words() as u64 + 1))?,
            loaders: Default::default(),
        })
    }

    pub(crate) fn layout(&self) -> &FrameLayout {
        &self.layout
    }

    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}

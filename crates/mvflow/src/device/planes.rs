//! All the planes of a frame in one GPU buffer.

use mvflow_core::Result;
use mvflow_core::frame::{FrameLayout, MAX_CHANNELS};
use mvflow_shaders::frame::TILE;

use super::Recorder;
use super::load::Loader;

/// The workgroups of a kernel that gives a thread to each of so many words or cells.
pub(crate) fn tile_groups(columns: u32, rows: u32) -> [u32; 2] {
    [columns.div_ceil(TILE[0]), rows.div_ceil(TILE[1])]
}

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

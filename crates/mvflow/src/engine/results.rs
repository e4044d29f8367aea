//! Whole frames on their way back from the GPU.
//!
//! Each is copied to a mapped buffer of its own, which the caller's [`FrameBuf`] then borrows.

use std::sync::Arc;

use mvflow_core::Result;
use mvflow_core::frame::{FrameBuf, FrameLayout};
use wgpu::BufferUsages as Usages;

use super::spares::Spares;
use crate::device::{Recorder, lost};

/// The most mapped memory that results may hold before later ones are copied out of it. Drivers pin
/// such memory, so a caller who collects a whole film must not be given it all.
const MAX_LENT_BYTES: u64 = 256 << 20;

/// A frame that a batch was asked to [download](super::Batch::download_frame).
#[must_use]
pub(crate) struct FrameDownload {
    layout: FrameLayout,
    pub(super) buffer: wgpu::Buffer,
    /// Mapped buffers that no result uses. Each result that has one holds a reference to these.
    spares: Arc<Spares<wgpu::Buffer>>,
}

impl FrameDownload {
    pub(super) fn new(
        recorder: &Recorder,
        spares: &Arc<Spares<wgpu::Buffer>>,
        layout: FrameLayout,
    ) -> Result<Self> {
        let bytes = (4 * layout.words() as u64).next_multiple_of(16);
        let spare = spares.take(|buffer| buffer.size() == bytes);
        let usage = Usages::MAP_READ | Usages::COPY_DST;
        let buffer = (spare.inspect(wgpu::Buffer::unmap))
            .map_or_else(|| recorder.allocate("result", bytes, usage, false), Ok)?;
        Ok(Self {
            layout,
            buffer,
            spares: Arc::clone(spares),
        })
    }

    /// The frame, once its batch has run.
    pub(super) fn read(self) -> Result<FrameBuf> {
        let lent = Arc::strong_count(&self.spares) as u64 * self.buffer.size();
        let layout = self.layout;
        let mapped = Mapped {
            view: Some(self.buffer.get_mapped_range(..).map_err(lost)?),
            download: self,
        };
        Ok(if lent > MAX_LENT_BYTES {
            FrameBuf::copying(&layout, mapped.as_ref())
        } else {
            FrameBuf::sharing(&layout, Arc::new(mapped))
        })
    }
}

/// A result's memory, which becomes a spare when it is dropped.
struct Mapped {
    /// `None` only while dropping.
    view: Option<wgpu::BufferView>,
    download: FrameDownload,
}

impl AsRef<[u8]> for Mapped {
    fn as_ref(&self) -> &[u8] {
        self.view.as_deref().unwrap_or_default()
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        self.view = None;
        self.download.spares.put(self.download.buffer.clone());
    }
}

//! Frames that the caller writes straight into staging memory.

use std::fmt;
use std::sync::Arc;

use mvflow_core::frame::FrameFormat;
use mvflow_core::{Result, Size};

use super::arena::staging_buffer;
use super::spares::Spares;
use crate::device::{Recorder, lost};

/// Memory to write one frame into, from [`Context::staging_frame`](crate::Context::staging_frame).
///
/// On a GPU it is the memory that the device reads, so a decoder or a file read that fills it saves
/// the copy that any other host frame costs. Fill it on any thread, then pass it by value wherever a
/// frame is taken. Its memory is recycled.
pub struct StagingFrame {
    pub(super) size: Size,
    pub(super) format: FrameFormat,
    /// The planes, on a GPU.
    pub(super) mapped: Option<Mapped>,
    /// The planes, on the host's back ends.
    pub(super) host: Vec<u8>,
}

/// A mapped buffer, which goes back to its spares unless a batch takes it.
pub(super) struct Mapped {
    /// `None` once the buffer has been taken.
    view: Option<wgpu::BufferViewMut>,
    pub(super) buffer: wgpu::Buffer,
    pub(super) spares: Arc<Spares<wgpu::Buffer>>,
}

impl StagingFrame {
    pub(super) fn on_host(size: Size, format: FrameFormat) -> Self {
        let host = vec![0; format.frame_bytes(size)];
        Self {
            size,
            format,
            mapped: None,
            host,
        }
    }

    pub(super) fn on_gpu(
        recorder: &Recorder,
        spares: &Arc<Spares<wgpu::Buffer>>,
        size: Size,
        format: FrameFormat,
    ) -> Result<Self> {
        let bytes = (format.frame_bytes(size) as u64).next_multiple_of(16);
        let spare = spares.take(|buffer| buffer.size() == bytes);
        let buffer = spare.map_or_else(|| staging_buffer(recorder, bytes), Ok)?;
        let mapped = Mapped {
            view: Some(buffer.get_mapped_range_mut(..).map_err(lost)?),
            buffer,
            spares: Arc::clone(spares),
        };
        Ok(Self {
            size,
            format,
            mapped: Some(mapped),
            host: Vec::new(),
        })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What the planes hold.
    pub fn format(&self) -> FrameFormat {
        self.format
    }

    /// The bytes of each plane, in rows without padding: see [`FrameFormat::plane_shapes`].
    ///
    /// They may hold an earlier frame. Write all of the first, and of the others too for a job that
    /// gives frames back. Do not read them: a GPU's memory can be a hundred times slower to read than
    /// to write.
    pub fn planes_mut(&mut self) -> Vec<&mut [u8]> {
        let view = self.mapped.as_mut().and_then(|mapped| mapped.view.as_mut());
        let mut rest = view.map_or(&mut self.host[..], as_bytes);
        let plane = |(row, rows): (usize, usize)| {
            (rest.split_off_mut(..row * rows)).expect("it was sized for these planes")
        };
        self.format.plane_shapes(self.size).map(plane).collect()
    }
}

#[allow(
    unsafe_code,
    reason = "readers and decoders need a slice; it saves a copy of every frame"
)]
fn as_bytes(view: &mut wgpu::BufferViewMut) -> &mut [u8] {
    // SAFETY: the view is mapped for as long as it is borrowed, nothing else refers to its bytes, and
    // wgpu zeroes a buffer before its first mapping. wgpu withholds the slice because the memory may
    // be write-combined. That makes reads slow and atomics unordered, but no other thread can see
    // these bytes while they are borrowed.
    unsafe { view.slice(..).as_raw_ptr().as_mut() }
}

impl Mapped {
    /// The buffer, for a batch that is about to be submitted.
    pub(super) fn into_buffer(mut self) -> wgpu::Buffer {
        self.view = None;
        self.buffer.clone()
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        if self.view.take().is_some() {
            self.spares.put(self.buffer.clone());
        }
    }
}

impl fmt::Debug for StagingFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StagingFrame({}, {:?})", self.size, self.format)
    }
}

//! The staging memory that a batch's uploads pass through.

use mvflow_core::Result;
use wgpu::BufferUsages as Usages;

use super::spares::MAX_IDLE_REQUESTS;
use crate::device::{Recorder, lost};

/// Uploads start on multiples of this: a cache line, so that no two threads write to one.
const ALIGNMENT: u64 = 64;

/// Room beyond the upload that a buffer is made for, so that the small ones after it fit too.
const SLACK_BYTES: u64 = 64 << 10;

/// Mapped buffers that uploads are cut from. Batches that are alike settle on one, as each costs a
/// mapping of its own.
#[derive(Default)]
pub(super) struct Arena {
    buffers: Vec<wgpu::Buffer>,
    /// Bytes in use of the last buffer.
    used: u64,
    /// The least size of the next buffer.
    wanted: u64,
    /// Batches in a row that have left most of the buffer unused.
    oversized_for: u32,
}

/// One upload's part of an [`Arena`].
pub(super) struct Region {
    pub(super) buffer: wgpu::Buffer,
    pub(super) offset: u64,
    pub(super) bytes: u64,
}

impl Region {
    pub(super) fn view(&self) -> Result<wgpu::BufferViewMut> {
        (self
            .buffer
            .get_mapped_range_mut(self.offset..self.offset + self.bytes))
        .map_err(lost)
    }
}

impl Arena {
    /// Frees every region for the next batch.
    pub(super) fn reset(&mut self) {
        if self.buffers.len() > 1 {
            self.wanted = self.buffers.drain(..).map(|buffer| buffer.size()).sum();
        }
        let is_oversized = (self.buffers.last())
            .is_some_and(|buffer| buffer.size() > 2 * (self.used + SLACK_BYTES));
        self.oversized_for = if is_oversized {
            self.oversized_for + 1
        } else {
            0
        };
        if self.oversized_for > MAX_IDLE_REQUESTS {
            self.buffers.clear();
        }
        self.used = 0;
    }

    /// A region of `bytes`, which 4 must divide.
    pub(super) fn reserve(&mut self, recorder: &Recorder, bytes: u64) -> Result<Region> {
        if (self.buffers.last()).is_none_or(|last| self.used + bytes > last.size()) {
            let most = recorder.device().limits().max_buffer_size / ALIGNMENT * ALIGNMENT;
            let size = (bytes + SLACK_BYTES).max(self.wanted).min(most).max(bytes);
            let buffer = staging_buffer(recorder, size)?;
            if self.used == 0 {
                self.buffers.pop();
            }
            self.buffers.push(buffer);
            (self.used, self.wanted) = (0, 0);
        }
        let offset = self.used;
        self.used = (offset + bytes).next_multiple_of(ALIGNMENT);
        let buffer = self.buffers[self.buffers.len() - 1].clone();
        Ok(Region {
            buffer,
            offset,
            bytes,
        })
    }

    /// The buffers that hold this batch's uploads.
    pub(super) fn in_use(&self) -> &[wgpu::Buffer] {
        if self.used == 0 { &[] } else { &self.buffers }
    }
}

/// A buffer that is mapped for writing.
pub(super) fn staging_buffer(recorder: &Recorder, bytes: u64) -> Result<wgpu::Buffer> {
    recorder.allocate("upload", bytes, Usages::MAP_WRITE | Usages::COPY_SRC, true)
}

//! The uploads, commands and downloads of one submit.

use std::ops::Range;

use mvflow_core::{Plane, Result};
use wgpu::BufferUsages as Usages;

use crate::device::{Commands, Pyramid, Recorder, level_layout, lost};

/// One submit while it is being recorded.
pub(crate) struct Batch<'a> {
    pub(crate) commands: Commands<'a>,
    pub(super) recorder: &'a Recorder,
    /// Mapped, and kept from one batch to the next: the n-th upload goes through the n-th.
    pub(super) staging: &'a mut Vec<wgpu::Buffer>,
    pub(super) uploads: usize,
    pub(super) downloads: Vec<(wgpu::Buffer, Range<u64>)>,
}

impl Batch<'_> {
    /// Copies `values`, whose size 4 must divide, to byte `offset` of `target`, in recording order.
    pub(crate) fn upload<T: bytemuck::Pod>(
        &mut self,
        target: &wgpu::Buffer,
        offset: u64,
        values: &[T],
    ) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.upload_rows(target, offset, bytes.len(), [bytes].into_iter())
    }

    /// Makes `frame`, which has the pyramid's size, its level 0.
    pub(crate) fn upload_frame(&mut self, pyramid: &Pyramid, frame: Plane<'_>) -> Result<()> {
        let stride = 4 * level_layout(frame.size(), 0).stride as usize;
        match frame.as_contiguous() {
            Some(pixels) if stride == frame.size().width as usize => {
                self.upload(pyramid.buffer(), 0, pixels)
            }
            _ => self.upload_rows(pyramid.buffer(), 0, stride, frame.rows()),
        }
    }

    /// Copies `rows` to `target`, `stride` bytes apart. What lies between them is undefined.
    pub(crate) fn upload_rows<'r>(
        &mut self,
        target: &wgpu::Buffer,
        offset: u64,
        stride: usize,
        rows: impl ExactSizeIterator<Item = &'r [u8]>,
    ) -> Result<()> {
        let bytes = (stride * rows.len()) as u64;
        if bytes == 0 {
            return Ok(());
        }
        if self
            .staging
            .get(self.uploads)
            .is_none_or(|buffer| buffer.size() < bytes)
        {
            let larger = self.recorder.allocate(
                "upload",
                bytes,
                Usages::MAP_WRITE | Usages::COPY_SRC,
                true,
            )?;
            self.staging.truncate(self.uploads);
            self.staging.push(larger);
        }
        let staging = &self.staging[self.uploads];
        self.uploads += 1;
        let mut view = staging.get_mapped_range_mut(..bytes).map_err(lost)?;
        for (y, row) in rows.enumerate() {
            view.slice(y * stride..y * stride + row.len())
                .copy_from_slice(row);
        }
        self.commands
            .encoder()
            .copy_buffer_to_buffer(staging, 0, target, offset, bytes);
        Ok(())
    }

    /// Asks for `bytes` of `source` as they stand after all the commands; 4 must divide both ends.
    /// [`Downloads::next`](super::Downloads::next) gives them back in the order of asking.
    pub(crate) fn download(&mut self, source: &wgpu::Buffer, bytes: Range<u64>) {
        self.downloads.push((source.clone(), bytes));
    }
}

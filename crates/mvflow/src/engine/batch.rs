//! The uploads, commands and downloads of one step.

use std::marker::PhantomData;
use std::ops::Range;

use mvflow_core::Result;

use super::arena::{Arena, Region};
use super::copy::{Rows, copy_while};
use super::queue::Queue;
use super::{Download, FrameDownload, GpuPlanes};
use crate::device::{Commands, Frame, Pyramid, Recorder};

/// Downloads start on multiples of this, which suits any type that is read from them.
const DOWNLOAD_ALIGNMENT: usize = 16;

/// The dispatches that one frame needs before a job reads it.
pub(super) struct Preparation<'a> {
    pub(super) pyramid: &'a Pyramid,
    /// What level 0 is made from, unless a copy fills it.
    pub(super) source: Option<Frame>,
    /// The frame's planes and what they are made from, unless it has none or a copy fills them.
    pub(super) planes: Option<(&'a GpuPlanes, Frame)>,
    pub(super) reductions: Range<u32>,
}

/// One step while it is being recorded.
pub(crate) struct Batch<'a> {
    pub(super) commands: Commands<'a>,
    pub(super) queue: &'a Queue,
    pub(super) arena: &'a mut Arena,
    /// Left until the job's first dispatch, so that its uploads do not split the pass.
    pub(super) preparations: Vec<Preparation<'a>>,
    /// The pass counter and the value that ends the uploads, until that has been recorded.
    pub(super) upload_mark: Option<(&'a wgpu::Buffer, u32)>,
    pub(super) has_uploads: bool,
    pub(super) downloads: Downloads,
}

impl<'a> Batch<'a> {
    /// For a plan that has to grow.
    pub(crate) fn recorder(&self) -> &'a Recorder {
        &self.queue.recorder
    }

    /// Copies `values`, whose size 4 must divide, to byte `offset` of `target`, in recording order.
    pub(crate) fn upload<T: bytemuck::Pod>(
        &mut self,
        target: &wgpu::Buffer,
        offset: u64,
        values: &[T],
    ) -> Result<()> {
        self.stage(
            target,
            offset,
            &Rows::contiguous(bytemuck::cast_slice(values)),
        )
    }

    /// Copies `rows` to `target`, `stride` bytes apart. What lies between them is undefined.
    pub(crate) fn upload_rows<'r>(
        &mut self,
        target: &wgpu::Buffer,
        stride: usize,
        rows: impl Iterator<Item = &'r [u8]>,
    ) -> Result<()> {
        self.stage(target, 0, &Rows::new(rows, stride))
    }

    fn stage(&mut self, target: &wgpu::Buffer, offset: u64, rows: &Rows<'_>) -> Result<()> {
        if rows.bytes == 0 {
            return Ok(());
        }
        let region = self.arena.reserve(self.recorder(), rows.bytes as u64)?;
        copy_while([(rows, region.view()?.slice(..))], || ());
        self.copy_from(&region, target, offset);
        Ok(())
    }

    pub(super) fn copy_from(&mut self, region: &Region, target: &wgpu::Buffer, offset: u64) {
        let encoder = self.commands.encoder();
        encoder.copy_buffer_to_buffer(&region.buffer, region.offset, target, offset, region.bytes);
        self.has_uploads = true;
    }

    /// Where the job records its dispatches. By now the window's frames are loaded and reduced.
    pub(crate) fn commands(&mut self) -> Result<&mut Commands<'a>> {
        if self.has_uploads
            && let Some((counter, value)) = self.upload_mark.take()
        {
            self.upload(counter, 0, &[value])?;
        }
        let preparations = std::mem::take(&mut self.preparations);
        for Preparation {
            pyramid,
            source,
            planes,
            ..
        } in &preparations
        {
            (source.iter()).try_for_each(|frame| pyramid.load(&mut self.commands, frame))?;
            (planes.iter())
                .try_for_each(|(planes, frame)| planes.load(&mut self.commands, frame))?;
        }
        for Preparation {
            pyramid,
            reductions,
            ..
        } in preparations
        {
            pyramid.reduce(&mut self.commands, reductions)?;
        }
        Ok(&mut self.commands)
    }

    /// Asks for `bytes` of `source` as they stand after all the commands; 4 must divide both ends.
    pub(crate) fn download<T: bytemuck::Pod>(
        &mut self,
        source: &wgpu::Buffer,
        bytes: Range<u64>,
    ) -> Download<T> {
        self.downloads.add(source, bytes)
    }

    /// Asks for a whole frame as it stands now, so that later dispatches may use `source` again. This
    /// ends the compute pass.
    pub(crate) fn download_frame(&mut self, source: &GpuPlanes) -> Result<FrameDownload> {
        let download = FrameDownload::new(self.recorder(), &self.queue.results, *source.layout())?;
        let bytes = 4 * source.layout().words() as u64;
        let encoder = self.commands()?.encoder();
        encoder.copy_buffer_to_buffer(source.buffer(), 0, &download.buffer, 0, bytes);
        self.downloads.frames.push(download.buffer.clone());
        Ok(download)
    }
}

/// The copies that gather a batch's downloads in one buffer.
#[derive(Default)]
pub(super) struct Downloads {
    /// Each source, its bytes, and where they go.
    copies: Vec<(wgpu::Buffer, Range<u64>, u64)>,
    pub(super) bytes: usize,
    /// The buffers of whole frames, which are not gathered.
    pub(super) frames: Vec<wgpu::Buffer>,
}

impl Downloads {
    pub(super) fn add<T>(&mut self, source: &wgpu::Buffer, bytes: Range<u64>) -> Download<T> {
        let start = self.bytes.next_multiple_of(DOWNLOAD_ALIGNMENT);
        let follows = |(last, from, to): &&mut (wgpu::Buffer, Range<u64>, u64)| {
            last == source
                && from.end == bytes.start
                && to + (from.end - from.start) == start as u64
        };
        self.bytes = start + (bytes.end - bytes.start) as usize;
        match self.copies.last_mut().filter(follows) {
            Some((_, from, _)) => from.end = bytes.end,
            None if bytes.is_empty() => {}
            None => self.copies.push((source.clone(), bytes, start as u64)),
        }
        Download {
            bytes: start..self.bytes,
            values: PhantomData,
        }
    }

    pub(super) fn record(&self, encoder: &mut wgpu::CommandEncoder, readback: &wgpu::Buffer) {
        for (source, from, to) in &self.copies {
            encoder.copy_buffer_to_buffer(source, from.start, readback, *to, from.end - from.start);
        }
    }
}

//! What a batch reads back from the GPU.

use std::marker::PhantomData;
use std::ops::Range;

use mvflow_core::frame::FrameBuf;
use mvflow_core::{Result, Size};
use wgpu::WriteOnly;

use super::FrameDownload;
use super::copy::{Rows, copy_while};

/// Threads can only share a copy into memory that has been zeroed first. For the 0.7 MB of a 1080p
/// pyramid, that and waking them cost 15 us more than they save.
const LEAST_SHARED_BYTES: usize = 3 << 20;

/// Values of type `T` that a batch was asked to [download](super::Batch::download).
#[must_use]
pub(crate) struct Download<T> {
    /// Where they will lie in the readback buffer.
    pub(super) bytes: Range<usize>,
    pub(super) values: PhantomData<fn() -> T>,
}

/// The downloads of a batch that has run.
pub(crate) struct Readback<'a>(pub(super) &'a [u8]);

impl<'a> Readback<'a> {
    pub(crate) fn get<T: bytemuck::Pod>(&self, download: &Download<T>) -> &'a [T] {
        bytemuck::cast_slice(&self.0[download.bytes.clone()])
    }

    pub(crate) fn frame(&self, download: FrameDownload) -> Result<FrameBuf> {
        download.read()
    }

    /// Copies images out of their padded rows. Each download holds just the rows of one image, whose
    /// width here counts values.
    pub(crate) fn images<T: bytemuck::Pod>(&self, images: &[(Download<T>, Size)]) -> Vec<Vec<T>> {
        let rows_of = |(download, size): &(Download<T>, Size)| {
            let padded = &self.0[download.bytes.clone()];
            let (row, stride) = (
                size.width as usize * size_of::<T>(),
                padded.len() / size.height as usize,
            );
            match row == stride {
                true => Rows::contiguous(padded),
                false => Rows::new(padded.chunks(stride).map(|padded| &padded[..row]), row),
            }
        };
        let rows: Vec<_> = images.iter().map(rows_of).collect();
        if rows.iter().map(|rows| rows.bytes).sum::<usize>() < LEAST_SHARED_BYTES {
            return rows.iter().map(Rows::concat).collect();
        }
        let mut copies: Vec<Vec<T>> = (images.iter())
            .map(|(_, size)| bytemuck::zeroed_vec(size.area()))
            .collect();
        let targets =
            (copies.iter_mut()).map(|copy| WriteOnly::from_mut(bytemuck::cast_slice_mut(copy)));
        copy_while(rows.iter().zip(targets), || ());
        copies
    }
}

//! One direction's flow on the GPU, and its ways out: to the host, or into a texture.

use mvflow_core::flow::Flow;
use mvflow_core::{Error, Result, Size};
use wgpu::{COPY_BYTES_PER_ROW_ALIGNMENT, TextureFormat};

use crate::device::Recorder;
use crate::engine::{Batch, Download, Readback};

/// The size of one pixel's vector.
pub(super) const VECTOR_BYTES: u32 = size_of::<[f32; 2]>() as u32;

/// One direction's [`Flow`], in storage buffers that can also be copied from.
///
/// Rows are padded to multiples of 256 bytes, and the padding is undefined.
#[derive(Debug)]
pub struct FlowBuffers {
    size: Size,
    vectors: wgpu::Buffer,
    masks: wgpu::Buffer,
}

/// A flow on its way to the host.
pub(super) struct FlowDownload {
    vectors: Download<[f32; 2]>,
    masks: [Download<u8>; 2],
}

/// Bytes between rows of vectors, and between rows of a mask.
pub(super) fn strides(size: Size) -> [u32; 2] {
    [VECTOR_BYTES, 1]
        .map(|bytes| (bytes * size.width).next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT))
}

impl FlowBuffers {
    pub(super) fn new(recorder: &Recorder, size: Size) -> Result<Self> {
        let [vectors, mask] = strides(size).map(|stride| u64::from(stride * size.height));
        Ok(Self {
            size,
            vectors: recorder.buffer("flow", vectors)?,
            masks: recorder.buffer("flow mask", 2 * mask)?,
        })
    }

    /// The size of the frames.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The [vectors](Flow::vectors), which a shader binds as `array<vec2<f32>>`.
    pub fn vectors(&self) -> &wgpu::Buffer {
        &self.vectors
    }

    /// Bytes from one row of vectors to the next.
    pub fn vector_stride(&self) -> u32 {
        strides(self.size)[0]
    }

    /// A byte a pixel: the rows of [confidences](Flow::confidences), and straight after them those of
    /// the [occlusion mask](Flow::occlusions).
    pub fn masks(&self) -> &wgpu::Buffer {
        &self.masks
    }

    /// Bytes from one row of the masks to the next.
    pub fn mask_stride(&self) -> u32 {
        strides(self.size)[1]
    }

    /// Records a copy of the vectors into an `Rg32Float` texture. That must have the frames' size and
    /// [`wgpu::TextureUsages::COPY_DST`]; its first layer and mip level are written.
    pub fn record_vectors_into(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        self.check(texture, &[TextureFormat::Rg32Float])?;
        copy_rows(encoder, &self.vectors, 0, self.vector_stride(), texture);
        Ok(())
    }

    /// The same for the confidences, into an `R8Unorm` or `R8Uint` texture.
    pub fn record_confidences_into(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        self.record_mask_into(encoder, 0, texture)
    }

    /// The same for the occlusion mask, into an `R8Unorm` or `R8Uint` texture.
    pub fn record_occlusions_into(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        self.record_mask_into(encoder, self.mask_bytes(), texture)
    }

    fn record_mask_into(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        offset: u64,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        self.check(texture, &[TextureFormat::R8Unorm, TextureFormat::R8Uint])?;
        copy_rows(encoder, &self.masks, offset, self.mask_stride(), texture);
        Ok(())
    }

    fn check(&self, texture: &wgpu::Texture, formats: &[TextureFormat]) -> Result<()> {
        if !formats.contains(&texture.format()) {
            let names: Vec<_> = formats.iter().map(|format| format!("{format:?}")).collect();
            let found = format!("{:?}", texture.format());
            return Err(Error::invalid(
                "the texture's format",
                found,
                names.join(" or "),
            ));
        }
        if !texture.usage().contains(wgpu::TextureUsages::COPY_DST) {
            let usage = format!("{:?}", texture.usage());
            return Err(Error::invalid(
                "the texture's usage",
                usage,
                "one with COPY_DST",
            ));
        }
        if texture.sample_count() != 1 {
            return Err(Error::invalid(
                "the texture's sample count",
                texture.sample_count(),
                1,
            ));
        }
        Size::new(texture.width(), texture.height()).check_equals("the texture", self.size)
    }

    fn mask_bytes(&self) -> u64 {
        u64::from(self.mask_stride() * self.size.height)
    }

    pub(super) fn download(&self, batch: &mut Batch<'_>) -> FlowDownload {
        let mask = self.mask_bytes();
        FlowDownload {
            vectors: batch.download(&self.vectors, 0..self.vectors.size()),
            masks: [0..mask, mask..2 * mask].map(|bytes| batch.download(&self.masks, bytes)),
        }
    }
}

impl FlowDownload {
    pub(super) fn read(self, size: Size, readback: &Readback<'_>) -> Result<Flow> {
        let mut vectors = readback.images(&[(self.vectors, size)]);
        let mut masks = readback.images(&self.masks.map(|mask| (mask, size)));
        Flow::new(size, vectors.remove(0), masks.remove(0), masks.remove(0))
    }
}

fn copy_rows(
    encoder: &mut wgpu::CommandEncoder,
    buffer: &wgpu::Buffer,
    offset: u64,
    stride: u32,
    texture: &wgpu::Texture,
) {
    let layout = wgpu::TexelCopyBufferLayout {
        offset,
        bytes_per_row: Some(stride),
        rows_per_image: None,
    };
    let extent = wgpu::Extent3d {
        depth_or_array_layers: 1,
        ..texture.size()
    };
    encoder.copy_buffer_to_texture(
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.as_image_copy(),
        extent,
    );
}

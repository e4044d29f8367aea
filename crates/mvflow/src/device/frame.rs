//! A frame in the caller's own texture or buffer.

use mvflow_core::frame::{FrameFormat, GreyRange, PixelLayout};
use mvflow_core::{Error, Result, Size, check_length, check_range};
use wgpu::TextureFormat as Format;

/// A frame that is on the GPU already, in a texture or a buffer of your own.
///
/// Pass it to any call or stream of its device's [`context`](super::Recorder::context), once the
/// commands that write it have been submitted, or record it into a [`Pyramid`](super::Pyramid).
/// mvflow reads it in queue order, so a later submission may overwrite it.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The first plane alone, or all that the format stores.
    pub(super) planes: Vec<Storage>,
    format: FrameFormat,
    size: Size,
}

#[derive(Clone, Debug)]
pub(super) enum Storage {
    Texture(wgpu::TextureView),
    Buffer {
        buffer: wgpu::Buffer,
        offset: u32,
        stride: u32,
    },
}

impl Frame {
    /// Array layer `layer` of a texture with [`wgpu::TextureUsages::TEXTURE_BINDING`].
    ///
    /// Its format is `NV12`, `P010`, `R8Unorm`, `R16Unorm`, `Rgba8Unorm` or `Bgra8Unorm` (sRGB or
    /// not), `Rgb10a2Unorm` or `Rgba16Unorm`. Grey is made from the stored values. A decoder's texture
    /// is often larger than its picture: see [`cropped`](Self::cropped).
    pub fn from_texture(texture: &wgpu::Texture, layer: u32) -> Result<Self> {
        check_texture(texture)?;
        check_range(
            "the texture's layer",
            layer,
            0..=texture.depth_or_array_layers() - 1,
        )?;
        let view = |aspect| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
                aspect,
                mip_level_count: Some(1),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        if texture.format().planes().is_none() {
            return Self::from_view(&view(wgpu::TextureAspect::All));
        }
        let mut frame = Self::from_view(&view(wgpu::TextureAspect::Plane0))?;
        let chroma = view(wgpu::TextureAspect::Plane1);
        frame.planes.push(Storage::Texture(chroma));
        Ok(frame)
    }

    /// The same, through a view of your own. It must show mip level 0 in the texture's own format, or
    /// the luma plane of `NV12` or `P010`: wgpu does not let that be checked.
    pub fn from_view(view: &wgpu::TextureView) -> Result<Self> {
        let texture = view.texture();
        Ok(Self {
            format: check_texture(texture)?,
            size: Size::new(texture.width(), texture.height()),
            planes: vec![Storage::Texture(view.clone())],
        })
    }

    /// Rows in a buffer with [`wgpu::BufferUsages::STORAGE`] and a size that 4 divides.
    ///
    /// The first plane's first row starts at byte `offset`, and its rows are `stride` bytes apart;
    /// neither needs any alignment. That is all that motion is found on; a job that gives frames back
    /// needs [`from_planes`](Self::from_planes).
    pub fn from_buffer(
        buffer: &wgpu::Buffer,
        size: Size,
        format: FrameFormat,
        offset: u32,
        stride: u32,
    ) -> Result<Self> {
        Self::from_first_planes(buffer, size, format, &[(offset, stride)])
    }

    /// The same, with the offset and the stride of each of the format's planes.
    pub fn from_planes(
        buffer: &wgpu::Buffer,
        size: Size,
        format: FrameFormat,
        planes: &[(u32, u32)],
    ) -> Result<Self> {
        let frame = Self::from_first_planes(buffer, size, format, planes)?;
        let count = format.plane_shapes(size).len();
        check_length("the list of planes", planes.len(), count)?;
        Ok(frame)
    }

    fn from_first_planes(
        buffer: &wgpu::Buffer,
        size: Size,
        format: FrameFormat,
        planes: &[(u32, u32)],
    ) -> Result<Self> {
        size.validate_frame()?;
        let storage = |(&(offset, stride), (row, rows)): (&(u32, u32), (usize, usize))| {
            check_range("stride", stride, row as u32..=u32::MAX)?;
            let end = u64::from(offset) + u64::from(stride) * (rows as u64 - 1) + row as u64;
            check_storage("the frame's buffer", buffer, end)?;
            Ok(Storage::Buffer {
                buffer: buffer.clone(),
                offset,
                stride,
            })
        };
        let planes = planes.iter().zip(format.plane_shapes(size)).map(storage);
        Ok(Self {
            planes: planes.collect::<Result<_>>()?,
            format,
            size,
        })
    }

    /// Only the top left `size` of the frame, such as the 1920x1080 picture in a 1920x1088 texture.
    pub fn cropped(self, size: Size) -> Result<Self> {
        check_range("the cropped width", size.width, 1..=self.size.width)?;
        check_range("the cropped height", size.height, 1..=self.size.height)?;
        Ok(Self { size, ..self })
    }

    /// The same samples, with `range` stretched over the 8-bit greys.
    pub fn with_range(self, range: GreyRange) -> Result<Self> {
        let format = self.format.with_range(range)?;
        Ok(Self { format, ..self })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What the planes hold. A texture of colours is [`PixelLayout::Rgba`], whatever its stored order.
    pub fn format(&self) -> FrameFormat {
        self.format
    }

    /// Refuses a frame whose chroma was not given.
    pub(crate) fn check_whole(&self) -> Result<()> {
        if self.planes.len() == self.format.plane_shapes(self.size).len() {
            return Ok(());
        }
        let accepted = "whole for this job, from `from_texture` or `from_planes`";
        Err(Error::invalid("the frame", "luma alone", accepted))
    }
}

/// Refuses a texture that the shader cannot load, and says what its texels hold once loaded.
fn check_texture(texture: &wgpu::Texture) -> Result<FrameFormat> {
    let (layout, bits) = match texture.format().remove_srgb_suffix() {
        Format::R8Unorm => (PixelLayout::Grey, 8),
        Format::NV12 => (PixelLayout::Nv12, 8),
        Format::R16Unorm => (PixelLayout::Grey, 16),
        Format::P010 => (PixelLayout::P010, 10),
        // Loading a texel puts red first, whatever the stored order.
        Format::Rgba8Unorm | Format::Bgra8Unorm => (PixelLayout::Rgba, 8),
        Format::Rgb10a2Unorm => (PixelLayout::Rgba, 10),
        Format::Rgba16Unorm => (PixelLayout::Rgba, 16),
        _ => {
            let accepted = "NV12, P010, R8Unorm, R16Unorm, Rgba8Unorm or Bgra8Unorm (sRGB or not), \
                            Rgb10a2Unorm or Rgba16Unorm";
            let found = format!("{:?}", texture.format());
            return Err(Error::invalid("the texture's format", found, accepted));
        }
    };
    if !texture
        .usage()
        .contains(wgpu::TextureUsages::TEXTURE_BINDING)
    {
        let usage = format!("{:?}", texture.usage());
        return Err(Error::invalid(
            "the texture's usage",
            usage,
            "one with TEXTURE_BINDING",
        ));
    }
    if texture.sample_count() != 1 {
        return Err(Error::invalid(
            "the texture's sample count",
            texture.sample_count(),
            1,
        ));
    }
    if texture.dimension() != wgpu::TextureDimension::D2 {
        let dimension = format!("{:?}", texture.dimension());
        return Err(Error::invalid("the texture's dimension", dimension, "D2"));
    }
    FrameFormat::new(layout, bits)
}

/// Refuses a caller's buffer that a shader cannot read `needed` bytes from, naming it `what`.
pub(crate) fn check_storage(what: &'static str, buffer: &wgpu::Buffer, needed: u64) -> Result<()> {
    if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
        return Err(Error::invalid(
            what,
            format!("{:?}", buffer.usage()),
            "a buffer with STORAGE usage",
        ));
    }
    let actual = buffer.size();
    if actual < needed {
        return Err(Error::ShortBuffer {
            what,
            actual,
            needed,
        });
    }
    if !actual.is_multiple_of(4) || actual > u32::MAX.into() {
        return Err(Error::invalid(
            what,
            format!("{actual} bytes long"),
            "a multiple of 4 under 4 GiB",
        ));
    }
    Ok(())
}

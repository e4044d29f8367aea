//! Loading a pyramid from the caller's texture or buffer.

use mvflow_core::{Error, Result, Size, check_range};
use mvflow_shaders::Shader;
use mvflow_shaders::pyramid::{self as shaders, LOAD_SIDE, LoadBufferParams, LoadTextureParams};
use wgpu::TextureFormat as Format;

use super::lock;
use super::{Commands, Kernel, Pyramid, level_layout};

/// The kernel of a pyramid's last load, beside its parameters. Most pyramids are always loaded alike.
#[derive(Debug, Default)]
pub(super) struct Loader(Option<(&'static str, Vec<u8>, Kernel)>);

impl Pyramid {
    /// Records loading a texture as grey, and the reductions.
    ///
    /// The texture has this pyramid's size and [`wgpu::TextureUsages::TEXTURE_BINDING`]. It is
    /// `R8Unorm`, `Rgba8Unorm` or `Bgra8Unorm` (sRGB or not), or `NV12`. The view must show mip level 0
    /// in the texture's own format, or NV12's luma plane: wgpu does not let that be checked. Colour
    /// becomes [`grey_from_rgb`](crate::grey_from_rgb) of the stored values.
    pub fn record_texture(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
    ) -> Result<()> {
        let texture = view.texture();
        let format = texture.format();
        let [red, green, blue] = match format.remove_srgb_suffix() {
            Format::R8Unorm | Format::NV12 => [256, 0, 0],
            Format::Rgba8Unorm | Format::Bgra8Unorm => [77, 150, 29],
            _ => {
                let accepted = "R8Unorm, Rgba8Unorm or Bgra8Unorm (sRGB or not), or NV12";
                return Err(Error::invalid(
                    "the texture's format",
                    format!("{format:?}"),
                    accepted,
                ));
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
        Size::new(texture.width(), texture.height()).check_equals("the texture", self.size())?;
        let level = level_layout(self.size(), 0);
        let params = LoadTextureParams {
            level,
            red,
            green,
            blue,
            srgb: (format != format.remove_srgb_suffix()).into(),
        };
        self.load(
            encoder,
            (shaders::load_texture, "texture"),
            &params,
            Some(view),
            &[self.buffer()],
        )
    }

    /// Records loading 8-bit grey rows from a buffer, and the reductions.
    ///
    /// The first row starts at byte `offset` and rows are `stride` bytes apart; neither needs any
    /// alignment. The buffer has [`wgpu::BufferUsages::STORAGE`] and a size that 4 divides.
    pub fn record_buffer(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        offset: u32,
        stride: u32,
    ) -> Result<()> {
        let Size { width, height } = self.size();
        check_range("stride", stride, width..=u32::MAX)?;
        let end = u64::from(offset) + u64::from(stride) * u64::from(height - 1) + u64::from(width);
        check_storage("the frame's buffer", buffer, end)?;
        let params = LoadBufferParams {
            level: level_layout(self.size(), 0),
            offset,
            stride,
        };
        self.load(
            encoder,
            (shaders::load_buffer, "buffer"),
            &params,
            None,
            &[buffer, self.buffer()],
        )
    }

    fn load(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (shader, source): (fn() -> Shader, &'static str),
        params: &impl bytemuck::Pod,
        texture: Option<&wgpu::TextureView>,
        buffers: &[&wgpu::Buffer],
    ) -> Result<()> {
        let bytes = bytemuck::bytes_of(params);
        let Loader(last) = &mut *lock(&self.loader);
        let (.., kernel) = match last
            .take()
            .filter(|(name, old, _)| *name == source && old == bytes)
        {
            Some(same) => last.insert(same),
            None => last.insert((
                source,
                bytes.to_vec(),
                self.recorder.kernel(shader(), params)?,
            )),
        };
        let Size { width, height } = self.size();
        let groups = [width.div_ceil(4 * LOAD_SIDE), height.div_ceil(LOAD_SIDE)];
        let mut commands = Commands::new(encoder);
        commands.dispatch_with_texture(kernel, texture, buffers, groups)?;
        self.reduce(&mut commands, 0..self.reductions())
    }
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

//! Loading a pyramid from a frame that is on the GPU.

use mvflow_core::frame::FrameFormat;
use mvflow_core::{Error, Result, Size};
use mvflow_shaders::pyramid::{self as shaders, GreyMap, LOAD_SIDE, LoadParams};

use super::frame::Storage;
use super::{Commands, Frame, Pyramid, level_layout, lock};

impl Pyramid {
    /// Records loading `frame`, which has this pyramid's size, as grey, and the reductions.
    pub fn record_frame(&self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result<()> {
        frame.size().check_equals("the frame", self.size())?;
        let mut commands = Commands::new(encoder);
        self.load(&mut commands, frame)?;
        self.reduce(&mut commands, 0..self.reductions())
    }

    /// [`record_frame`](Self::record_frame) for a [view](Frame::from_view) of a texture of this
    /// pyramid's size. An `NV12` or `P010` texture may be larger, as decoders pad theirs.
    pub fn record_texture(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
    ) -> Result<()> {
        let mut frame = Frame::from_view(view)?;
        if view.texture().format().planes().is_some() {
            frame = frame.clone().cropped(self.size()).unwrap_or(frame);
        }
        frame.size().check_equals("the texture", self.size())?;
        self.record_frame(encoder, &frame)
    }

    /// [`record_frame`](Self::record_frame) for 8-bit grey rows in a [buffer](Frame::from_buffer).
    pub fn record_buffer(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        offset: u32,
        stride: u32,
    ) -> Result<()> {
        let frame = Frame::from_buffer(buffer, self.size(), FrameFormat::GREY, offset, stride)?;
        self.record_frame(encoder, &frame)
    }

    /// Records making level 0 from a frame of this pyramid's size.
    pub(crate) fn load(&self, commands: &mut Commands<'_>, frame: &Frame) -> Result<()> {
        let mut params = LoadParams {
            level: level_layout(self.size(), 0),
            grey: grey_map(frame.format),
            ..LoadParams::default()
        };
        let (shader, source): (fn() -> _, _) = match &frame.storage {
            Storage::Texture(view) => {
                params.largest_texel = (1 << (frame.format.bits() + params.grey.shift)) - 1;
                let format = view.texture().format();
                params.srgb = (format != format.remove_srgb_suffix()).into();
                (
                    shaders::load_texture,
                    wgpu::BindingResource::TextureView(view),
                )
            }
            Storage::Buffer { buffer, .. } if buffer == self.buffer() => {
                return Err(Error::invalid(
                    "the frame's buffer",
                    "this pyramid's own",
                    "another buffer",
                ));
            }
            Storage::Buffer {
                buffer,
                offset,
                stride,
            } => {
                (params.offset, params.stride) = (*offset, *stride);
                (shaders::load_buffer, buffer.as_entire_binding())
            }
        };
        // Only a buffer has a stride, so equal parameters mean the same shader.
        let mut last = lock(&self.loader);
        let (_, kernel) = match last.take().filter(|(old, _)| *old == params) {
            Some(same) => last.insert(same),
            None => last.insert((params, self.recorder.kernel(shader(), &params)?)),
        };
        let group = kernel.bind_once(&[source, self.buffer().as_entire_binding()])?;
        let Size { width, height } = self.size();
        let groups = [width.div_ceil(4 * LOAD_SIDE), height.div_ceil(LOAD_SIDE)];
        commands.dispatch_bound(kernel, &group, groups);
        Ok(())
    }
}

fn grey_map(format: FrameFormat) -> GreyMap {
    let map = format.grey_map();
    let [first, second, third] = map.weights;
    GreyMap {
        weights: [first, second, third, 0],
        channels: map.channels,
        sample_bytes: map.sample_bytes,
        shift: map.shift,
        black: map.black,
        span: map.span,
        gain: map.gain,
        rounding: map.rounding,
        is_identity: map.is_identity().into(),
    }
}

//! Loading a pyramid, or a frame's planes, from a frame that is on the GPU.

use std::sync::Mutex;

use mvflow_core::frame::FrameFormat;
use mvflow_core::{Error, Result};
use mvflow_shaders::pyramid::{self as shaders, GreyMap, LOAD_SIDE, Level, LoadParams};

use super::frame::Storage;
use super::{Commands, Frame, Kernel, Planes, Pyramid, Recorder, level_layout, lock};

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
        let params = LoadParams {
            level: level_layout(self.size(), 0),
            grey: grey_map(frame.format()),
            ..LoadParams::default()
        };
        let target = (&self.recorder, self.buffer());
        self.loader.load(commands, target, frame, 0, params)
    }
}

impl Planes {
    /// Records taking apart the channels of a [whole](Frame::check_whole) frame of this size and format.
    pub(crate) fn load(&self, commands: &mut Commands<'_>, frame: &Frame) -> Result<()> {
        let format = frame.format();
        let channels = self.layout().planes().iter().zip(format.stored_channels());
        for ((plane, channel), loader) in channels.zip(&self.loaders) {
            let params = LoadParams {
                level: Level {
                    offset: plane.offset,
                    stride: plane.stride,
                    width: plane.size.width,
                    height: plane.size.height,
                },
                grey: GreyMap {
                    channels: channel.count as u32,
                    ..grey_map(format)
                },
                copied_bytes: format.sample_bytes() as u32,
                channel: channel.index as u32,
                ..LoadParams::default()
            };
            let target = (&self.recorder, self.buffer());
            loader.load(commands, target, frame, channel.plane, params)?;
        }
        Ok(())
    }
}

/// The kernel of a level's or a plane's last load, beside its parameters. Most are always loaded alike.
#[derive(Debug, Default)]
pub(super) struct Loader(Mutex<Option<(LoadParams, Kernel)>>);

impl Loader {
    /// Records filling `params.level` of the target from the stored plane number `plane` of `frame`.
    fn load(
        &self,
        commands: &mut Commands<'_>,
        (recorder, target): (&Recorder, &wgpu::Buffer),
        frame: &Frame,
        plane: usize,
        mut params: LoadParams,
    ) -> Result<()> {
        let (shader, source): (fn() -> _, _) = match &frame.planes[plane] {
            Storage::Texture(view) => {
                params.largest_texel = (1 << (frame.format().bits() + params.grey.shift)) - 1;
                let format = view.texture().format();
                params.srgb = (format != format.remove_srgb_suffix()).into();
                (
                    shaders::load_texture,
                    wgpu::BindingResource::TextureView(view),
                )
            }
            Storage::Buffer { buffer, .. } if buffer == target => {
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
        let mut last = lock(&self.0);
        let (_, kernel) = match last.take().filter(|(old, _)| *old == params) {
            Some(same) => last.insert(same),
            None => last.insert((params, recorder.kernel(shader(), &params)?)),
        };
        let group = kernel.bind_once(&[source, target.as_entire_binding()])?;
        let Level { stride, height, .. } = params.level;
        let groups = [stride.div_ceil(LOAD_SIDE), height.div_ceil(LOAD_SIDE)];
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

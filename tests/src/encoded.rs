//! A picture in any frame format, beside the grey that it must become.

use mvflow::gpu::wgpu::util::DeviceExt;
use mvflow::gpu::wgpu::{self, TextureFormat};
use mvflow::{
    Context, Frame, FrameFormat, GreyRange, PixelLayout, PlaneBuf, Size, StagingFrame, gpu,
    grey_from_rgb,
};

use crate::{recorder, storage_buffer};

/// Bytes after each row. It is odd, so that deep samples lose their alignment.
const PADDING: usize = 5;

/// Every layout, at several depths, and one with a range.
pub fn formats() -> Vec<FrameFormat> {
    use PixelLayout::*;

    let plain = [
        (Grey, 8),
        (Yuv420, 8),
        (Nv12, 8),
        (P010, 10),
        (Yuv422, 10),
        (Yuv444, 12),
        (Grey, 16),
        (GreyAlpha, 8),
        (Rgb, 8),
        (Bgr, 16),
        (Rgba, 8),
        (Bgra, 8),
    ];
    let stretched = FrameFormat::new(Grey, 16)
        .unwrap()
        .with_range(GreyRange::new(300, 300 + 4 * 255).unwrap());
    let plain = plain.map(|(layout, bits)| FrameFormat::new(layout, bits));
    plain
        .into_iter()
        .chain([stretched])
        .map(Result::unwrap)
        .collect()
}

/// One frame with padded rows. Its low bits, colour differences, chroma and alpha are noise.
pub struct Encoded {
    /// What every back end must make of it, worked out here by the documented rule.
    pub grey: PlaneBuf,
    format: FrameFormat,
    /// Each with its stride.
    planes: Vec<(Vec<u8>, usize)>,
}

impl Encoded {
    /// `picture`, near enough, in `format`. A range's span must be a multiple of 255.
    pub fn new(picture: &PlaneBuf, format: FrameFormat) -> Self {
        let (size, bits, mut random) = (picture.size(), format.bits(), fastrand::Rng::with_seed(1));
        let mut planes: Vec<(Vec<u8>, usize)> = (format.plane_shapes(size))
            .map(|(row, rows)| {
                let bytes = std::iter::repeat_with(|| random.u8(..));
                (
                    bytes.take((row + PADDING) * rows - PADDING).collect(),
                    row + PADDING,
                )
            })
            .collect();
        let places: &[usize] = match format.layout() {
            PixelLayout::Rgb | PixelLayout::Rgba => &[0, 1, 2],
            PixelLayout::Bgr | PixelLayout::Bgra => &[2, 1, 0],
            _ => &[0],
        };
        let (first, stride) = &mut planes[0];
        let grey = PlaneBuf::from_fn(size, |x, y| {
            let mut levels = [0; 3];
            for (level, place) in levels.iter_mut().zip(places) {
                *level = picture.as_plane().row(y)[x as usize].saturating_add(random.u8(..9));
                let mut sample = match format.range() {
                    Some(range) => {
                        range.black() + (range.white() - range.black()) / 255 * u16::from(*level)
                    }
                    None => u16::from(*level) << (bits - 8) | random.u16(..1 << (bits - 8)),
                };
                if format.layout() == PixelLayout::P010 {
                    sample <<= 16 - bits;
                }
                let length = format.sample_bytes();
                let at = y as usize * *stride + format.row_bytes(x) + place * length;
                first[at..at + length].copy_from_slice(&sample.to_le_bytes()[..length]);
            }
            if places.len() == 3 {
                grey_from_rgb(levels)
            } else {
                levels[0]
            }
        });
        Self {
            grey: grey.unwrap(),
            format,
            planes,
        }
    }

    /// In host memory.
    pub fn on_host(&self) -> Frame<'_> {
        let planes: Vec<_> = (self.planes.iter())
            .map(|(bytes, stride)| (&bytes[..], *stride))
            .collect();
        Frame::with_strides(&planes, self.grey.size(), self.format).unwrap()
    }

    /// Written in place.
    pub fn in_staging(&self, context: &Context) -> StagingFrame {
        let mut staged = context
            .staging_frame(self.grey.size(), self.format)
            .unwrap();
        for (index, plane) in staged.planes_mut().into_iter().enumerate() {
            plane.copy_from_slice(&self.on_host().rows(index).collect::<Vec<_>>().concat());
        }
        staged
    }

    /// In a buffer, at an odd offset.
    pub fn in_buffer(&self) -> gpu::Frame {
        let (bytes, stride) = &self.planes[0];
        let buffer = storage_buffer(&[&[255][..], bytes].concat());
        gpu::Frame::from_buffer(&buffer, self.grey.size(), self.format, 1, *stride as u32).unwrap()
    }

    /// Its first plane in a texture, if every device has a format for that.
    pub fn in_texture(&self) -> Option<gpu::Frame> {
        let format = match (self.format.layout(), self.format.row_bytes(1)) {
            (_, 1) => TextureFormat::R8Unorm,
            (PixelLayout::Rgba, 4) => TextureFormat::Rgba8Unorm,
            (PixelLayout::Bgra, 4) => TextureFormat::Bgra8UnormSrgb,
            _ => return None,
        };
        let bytes = self.on_host().rows(0).collect::<Vec<_>>().concat();
        let view = texture(
            self.grey.size(),
            format,
            wgpu::TextureUsages::TEXTURE_BINDING,
            &bytes,
        );
        Some(gpu::Frame::from_texture(view.texture(), 0).unwrap())
    }
}

/// A view of a new texture that holds `bytes`.
pub fn texture(
    size: Size,
    format: TextureFormat,
    usage: wgpu::TextureUsages,
    bytes: &[u8],
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: size.width,
            height: size.height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let (device, queue) = (recorder().device(), recorder().queue());
    let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), bytes);
    texture.create_view(&Default::default())
}

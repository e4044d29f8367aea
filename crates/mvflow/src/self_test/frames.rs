//! Checks of every way in for a frame: from the host, staging memory, a buffer and a texture.

use mvflow_core::frame::{Frame, FrameFormat, GreyRange, PixelLayout};
use mvflow_core::search::{BlockField, BlockSize, MotionVector};
use mvflow_core::{Result, Size};
use wgpu::TextureFormat as Format;

use super::checks::{Checks, Outcome, SIZE, hash};
use crate::context::Context;
use crate::device::{self, Recorder, catch_errors};
use crate::engine::IntoFrame;

/// A decoder's texture for pictures of [`SIZE`].
const CODED_SIZE: Size = Size::new(224, 144);

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    let on = checks.device.clone();
    let recorder = on.recorder().expect("only wgpu's devices get here");
    let bytes: Vec<_> = (0..8 * CODED_SIZE.area() as u32)
        .map(|index| hash(index, 7))
        .collect();

    let stretched =
        FrameFormat::new(PixelLayout::Grey, 16)?.with_range(GreyRange::new(9_000, 50_000)?)?;
    for (name, size, format) in [
        ("grey", SIZE, FrameFormat::GREY),
        ("aligned NV12", CODED_SIZE, FrameFormat::NV12),
        ("P010", SIZE, FrameFormat::P010),
        ("stretched 16-bit grey", SIZE, stretched),
        ("BGR", SIZE, FrameFormat::BGR),
        (
            "16-bit RGBA",
            SIZE,
            FrameFormat::new(PixelLayout::Rgba, 16)?,
        ),
    ] {
        const OFFSET: usize = 3;
        let frame = Frame::new(&bytes[OFFSET..], size, format)?;
        let expected = Ok(frame.to_grey().into_pixels());
        checks.expect(
            &format!("{name} from the host"),
            grey(&on, frame, size),
            expected.clone(),
        );

        let in_buffer = recorder
            .filled("frame", &bytes, wgpu::BufferUsages::STORAGE)
            .and_then(|buffer| {
                let stride = format.row_bytes(size.width) as u32;
                grey(
                    &on,
                    device::Frame::from_buffer(&buffer, size, format, OFFSET as u32, stride)?,
                    size,
                )
            });
        checks.expect(
            &format!("{name} from a buffer"),
            in_buffer,
            expected.clone(),
        );

        let staged = on.staging_frame(size, format).and_then(|mut staged| {
            let first = staged.planes_mut().swap_remove(0);
            first.copy_from_slice(&bytes[OFFSET..][..first.len()]);
            grey(&on, &on.pyramid(staged)?, size)
        });
        checks.expect(&format!("{name} from staging memory"), staged, expected);
    }

    for (texture, layout, bits) in [
        (Format::R8Unorm, PixelLayout::Grey, 8),
        (Format::R16Unorm, PixelLayout::Grey, 16),
        (Format::NV12, PixelLayout::Nv12, 8),
        (Format::P010, PixelLayout::P010, 10),
        (Format::Rgba8Unorm, PixelLayout::Rgba, 8),
        (Format::Rgba8UnormSrgb, PixelLayout::Rgba, 8),
        (Format::Bgra8Unorm, PixelLayout::Bgra, 8),
        (Format::Bgra8UnormSrgb, PixelLayout::Bgra, 8),
        (Format::Rgba16Unorm, PixelLayout::Rgba, 16),
    ] {
        let name = format!("{texture:?} texture");
        let lacking = texture.required_features() - recorder.device().features();
        if !lacking.is_empty() {
            checks.note(
                &name,
                Outcome::NotRun(format!("the device lacks {lacking}")),
            );
            continue;
        }
        let frame = Frame::new(&bytes, CODED_SIZE, FrameFormat::new(layout, bits)?)?;
        let found = upload_texture(recorder, texture, &frame).and_then(|texture| {
            grey(
                &on,
                device::Frame::from_texture(&texture, 0)?.cropped(SIZE)?,
                SIZE,
            )
        });
        let whole = frame.to_grey();
        let rows = whole.as_plane().rows().take(SIZE.height as usize);
        let expected = rows.flat_map(|row| &row[..SIZE.width as usize]).copied();
        checks.expect(&name, found, Ok(expected.collect()));
    }
    Ok(())
}

/// The grey that the device makes of a frame, as compensation with no motion shows it.
fn grey<'a>(on: &Context, frame: impl IntoFrame<'a>, size: Size) -> Result<Vec<u8>> {
    let blocks = size.cells(16).area();
    let still = BlockField::new(
        size,
        BlockSize::B16,
        vec![MotionVector::ZERO; blocks],
        vec![0; blocks],
    )?;
    Ok(on.compensate(frame, &still)?.into_pixels())
}

/// A texture that holds every plane of `frame`.
fn upload_texture(recorder: &Recorder, format: Format, frame: &Frame<'_>) -> Result<wgpu::Texture> {
    let extent = |Size { width, height }| wgpu::Extent3d {
        width,
        height,
        depth_or_array_layers: 1,
    };
    let aspects = match format.planes() {
        Some(_) => &[wgpu::TextureAspect::Plane0, wgpu::TextureAspect::Plane1][..],
        None => &[wgpu::TextureAspect::All],
    };
    catch_errors(recorder.device(), || {
        let texture = recorder.device().create_texture(&wgpu::TextureDescriptor {
            label: Some("frame"),
            size: extent(frame.size()),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        for (plane, &aspect) in aspects.iter().enumerate() {
            let rows: Vec<_> = frame.rows(plane).collect();
            let target = wgpu::TexelCopyTextureInfo {
                aspect,
                ..texture.as_image_copy()
            };
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(rows[0].len() as u32),
                ..Default::default()
            };
            // The chroma plane has half as many texels each way.
            let size = extent(frame.size().at_level(plane as u32));
            recorder
                .queue()
                .write_texture(target, &rows.concat(), layout, size);
        }
        texture
    })
}

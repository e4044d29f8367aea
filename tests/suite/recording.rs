//! Loading frames from the caller's own textures and buffers.

use mvflow::gpu::wgpu::util::DeviceExt;
use mvflow::gpu::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};
use mvflow::gpu::{CompensationPlan, Pyramid};
use mvflow::{BlockSize, Error, Plane, PlaneBuf, Size, grey_from_rgb};
use mvflow_tests::{Padded, buffer, noise, read_buffer, recorder, storage_buffer, submit};

fn texture(size: Size, format: Format, usage: Usages, bytes: &[u8]) -> wgpu::TextureView {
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

/// What a pyramid holds once `load` has run, seen through compensation with zero vectors.
fn loaded(size: Size, load: impl FnOnce(&Pyramid, &mut wgpu::CommandEncoder)) -> PlaneBuf {
    let pyramid = Pyramid::new(recorder(), size, 0).unwrap();
    let plan = CompensationPlan::new(recorder(), size, BlockSize::B4).unwrap();
    submit(|encoder| {
        load(&pyramid, encoder);
        plan.record(
            encoder,
            &pyramid,
            &storage_buffer(&vec![0_u32; size.area()]),
        )
        .unwrap();
    });
    Plane::with_stride(&read_buffer(plan.results()), size, plan.stride() as usize)
        .unwrap()
        .to_buf()
}

#[test]
fn every_texture_format_gives_the_grey_of_its_stored_values() {
    for size in [Size::new(1, 1), Size::new(255, 3), Size::new(257, 70)] {
        let bytes = noise(Size::new(4 * size.width, size.height), 5).into_pixels();
        let grey = |channels: [usize; 3], step: usize| {
            let pixels = bytes.chunks(step).take(size.area());
            PlaneBuf::new(
                pixels
                    .map(|pixel| grey_from_rgb(channels.map(|at| pixel[at])))
                    .collect(),
                size,
            )
            .unwrap()
        };
        for (format, expected) in [
            (Format::R8Unorm, grey([0, 0, 0], 1)),
            (Format::Rgba8Unorm, grey([0, 1, 2], 4)),
            (Format::Rgba8UnormSrgb, grey([0, 1, 2], 4)),
            (Format::Bgra8Unorm, grey([2, 1, 0], 4)),
            (Format::Bgra8UnormSrgb, grey([2, 1, 0], 4)),
        ] {
            let view = texture(size, format, Usages::TEXTURE_BINDING, &bytes);
            let frame = loaded(size, |pyramid, encoder| {
                pyramid.record_texture(encoder, &view).unwrap()
            });
            assert_eq!(frame, expected, "{format:?}");
        }
    }
}

#[test]
fn a_buffer_loads_at_any_offset_and_stride() {
    for (width, offset, padding) in [
        (1, 3, 0),
        (5, 1, 2),
        (64, 0, 0),
        (255, 2, 7),
        (257, 4096, 255),
    ] {
        let frame = noise(Size::new(width, 19), 9);
        let bytes = [
            &vec![255; offset as usize],
            Padded::new(&frame, padding as usize).bytes(),
        ]
        .concat();
        let source = storage_buffer(&bytes);
        let load = |pyramid: &Pyramid, encoder: &mut _| {
            pyramid
                .record_buffer(encoder, &source, offset, width + padding)
                .unwrap()
        };
        assert_eq!(loaded(frame.size(), load), frame);
    }
}

#[test]
fn a_wrong_texture_or_buffer_is_refused_and_leaves_the_encoder_usable() {
    let (size, bytes) = (Size::new(8, 8), [0_u8; 1024]);
    let pyramid = Pyramid::new(recorder(), size, 0).unwrap();
    submit(|encoder| {
        let mut refusal = |size, format, usage| {
            pyramid
                .record_texture(encoder, &texture(size, format, usage, &bytes))
                .unwrap_err()
                .to_string()
        };
        assert!(
            refusal(size, Format::R32Float, Usages::TEXTURE_BINDING)
                .starts_with("the texture's format is R32Float")
        );
        assert!(refusal(size, Format::R8Unorm, Usages::COPY_SRC).ends_with("TEXTURE_BINDING"));
        assert_eq!(
            refusal(Size::new(9, 8), Format::R8Unorm, Usages::TEXTURE_BINDING),
            "the texture is 9x8, but must be 8x8"
        );

        let mut refusal = |usage, offset, stride| {
            pyramid
                .record_buffer(encoder, &buffer(&bytes, usage), offset, stride)
                .unwrap_err()
        };
        assert!(
            refusal(wgpu::BufferUsages::VERTEX, 0, 8)
                .to_string()
                .contains("STORAGE")
        );
        assert!(matches!(
            refusal(wgpu::BufferUsages::STORAGE, 961, 8),
            Error::ShortBuffer { needed: 1025, .. }
        ));
        assert!(matches!(
            refusal(wgpu::BufferUsages::STORAGE, 0, 7),
            Error::InvalidValue { name: "stride", .. }
        ));
    });
}

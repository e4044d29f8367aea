//! Loading frames from the caller's own textures and buffers.

use mvflow::gpu::Pyramid;
use mvflow::gpu::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};
use mvflow::{Error, Plane, PlaneBuf, Size, grey_from_rgb};
use mvflow_tests::{Padded, buffer, noise, read_buffer, recorder, storage_buffer, submit, texture};

/// What a pyramid holds once `load` has run.
fn loaded(size: Size, load: impl FnOnce(&Pyramid, &mut wgpu::CommandEncoder)) -> PlaneBuf {
    let pyramid = Pyramid::new(recorder(), size, 0).unwrap();
    submit(|encoder| load(&pyramid, encoder));
    let stride = pyramid.level(0).unwrap().stride as usize;
    Plane::with_stride(&read_buffer(pyramid.buffer()), size, stride)
        .unwrap()
        .to_buf()
}

#[test]
fn a_texture_of_ten_bits_a_channel_gives_the_grey_of_their_high_bytes() {
    let size = Size::new(37, 9);
    let bytes = noise(Size::new(4 * size.width, size.height), 6).into_pixels();
    let grey = |texel: &[u8; 4]| {
        grey_from_rgb([2, 12, 22].map(|shift| (u32::from_le_bytes(*texel) >> shift) as u8))
    };
    let view = texture(size, Format::Rgb10a2Unorm, Usages::TEXTURE_BINDING, &bytes);
    let frame = loaded(size, |pyramid, encoder| {
        pyramid.record_texture(encoder, &view).unwrap()
    });
    assert!(
        frame
            .into_pixels()
            .into_iter()
            .eq(bytes.as_chunks().0.iter().map(grey))
    );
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

//! Reading still images.

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageEncoder, Luma, Rgba};

use crate::support::{Folder, HEIGHT, WIDTH, frame, texture};

#[test]
fn colour_depth_and_format_give_the_result_of_plain_grey() {
    let folder = Folder::new();
    let planes = [1, 2, 3, 4].map(|seed| texture(seed, [0.0; 2]));
    let colour = |x, y| {
        planes
            .each_ref()
            .map(|plane| u16::from(plane.get_pixel(x, y)[0]))
    };
    let grey = GrayImage::from_fn(WIDTH, HEIGHT, |x, y| {
        let [red, green, blue, _] = colour(x, y);
        Luma([((77 * red + 150 * green + 29 * blue + 128) >> 8) as u8])
    });
    let shallow = ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| Rgba(colour(x, y).map(|v| v as u8)));
    let deep = ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| {
        Rgba(colour(x, y).map(|v| v << 8 | 255))
    });
    folder.save("grey.png", grey.clone());
    let expected = folder.run("corners grey.png");
    let images: Vec<(&str, DynamicImage)> = vec![
        ("deep.png", deep.clone().into()),
        ("colour.png", shallow.clone().into()),
        ("colour.bmp", shallow.into()),
    ];
    for (name, image) in images {
        folder.save(name, image);
        assert_eq!(folder.run(&format!("corners {name}")), expected, "{name}");
    }
    folder.write("really-png.jpg", folder.read("grey.png"));
    assert_eq!(folder.run("corners really-png.jpg"), expected);
}

#[test]
fn jpeg_orientation_is_honoured() {
    let folder = Folder::new();
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    // One tag: orientation 6, a quarter turn clockwise.
    let exif = b"MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    frame(0).write_with_encoder(encoder).unwrap();
    folder.write("turned.jpg", jpeg);
    folder.save("upright.png", folder.image("turned.jpg").rotate90());
    assert_eq!(
        folder.run("corners turned.jpg"),
        folder.run("corners upright.png")
    );
}

#[cfg(unix)]
#[test]
fn an_image_may_come_from_a_pipe() {
    let folder = Folder::new();
    folder.save("a.jpg", frame(0));
    folder.ffmpeg("-i a.png a.tif");
    for (name, path) in [
        ("a.png", "/dev/stdin"),
        ("a.jpg", "-"),
        ("a.tif", "/dev/stdin"),
    ] {
        let mut piped = folder.shell(&format!("cat {name} | $0 corners {path}"));
        let expected = folder.run(&format!("corners {name}"));
        assert_eq!(crate::support::succeed(&mut piped), expected, "{name}");
    }
}

#[test]
fn any_sample_of_a_mask_that_is_not_zero_counts() {
    let folder = Folder::new();
    let left = |x: u32, _| u8::from(x < WIDTH / 2);
    let mask = |name: &str| folder.run(&format!("corners a.png --mask {name}"));
    let white = GrayImage::from_fn(WIDTH, HEIGHT, |x, y| Luma([255 * left(x, y)]));
    folder.save("white.png", white);
    let expected = mask("white.png");
    assert!(expected.lines().count() > 10 && expected != folder.run("corners a.png"));
    let labels = ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| Luma([u16::from(left(x, y))]));
    let blue = ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| Rgba([0, 0, left(x, y), 255]));
    let deep_red =
        ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| Rgba([left(x, y).into(), 0, 0, 9u16]));
    for image in [DynamicImage::from(labels), blue.into(), deep_red.into()] {
        folder.save("faint.png", image);
        assert_eq!(mask("faint.png"), expected);
    }
}

#[test]
fn unusable_images_are_refused_by_name() {
    let folder = Folder::new();
    for name in ["cut.png", "cut.jpg", "cut.bmp"] {
        folder.save(name, frame(0));
        let whole = folder.read(name);
        folder.write(name, &whole[..whole.len() * 2 / 3]);
        folder.refuses(
            &format!("corners {name}"),
            &format!("cannot read the image {name}"),
        );
    }
    folder.refuses("corners missing.png", "cannot read the image missing.png");
    folder.save("small.png", GrayImage::new(8, 8));
    folder.refuses(
        "blocks a.png small.png",
        "a.png is 160x120 and small.png is 8x8",
    );

    folder.save("huge.bmp", frame(0));
    let mut bmp = folder.read("huge.bmp");
    bmp[18..26].copy_from_slice([16_000u32.to_le_bytes(); 2].as_flattened());
    folder.write("huge.bmp", bmp);
    folder.refuses("corners huge.bmp", "a frame of 16000x16000 is not accepted");
}

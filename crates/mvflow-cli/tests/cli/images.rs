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

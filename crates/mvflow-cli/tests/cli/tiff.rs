//! TIFF images and stacks.

use std::fs::File;

use tiff::encoder::colortype::{ColorType, Gray8, Gray16, Gray32Float, GrayI16, RGB16};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::support::{CLIP_FRAMES, Folder, HEIGHT, WIDTH, deep_colour_frame, frame};

/// Saves the clip's first `pages` frames, each grey turned into a sample by `convert`.
fn save_stack<C: ColorType>(
    folder: &Folder,
    pages: usize,
    description: &str,
    convert: impl Fn(u8) -> C::Inner,
) where
    [C::Inner]: TiffValue,
{
    let mut file = TiffEncoder::new(File::create(folder.path("stack.tif")).unwrap()).unwrap();
    for number in 0..pages {
        let samples: Vec<_> = frame(number).iter().map(|&grey| convert(grey)).collect();
        let mut page = file.new_image::<C>(WIDTH, HEIGHT).unwrap();
        (page.encoder().write_tag(Tag::ImageDescription, description)).unwrap();
        page.write_data(&samples).unwrap();
    }
}

#[test]
fn a_stack_of_any_kind_of_sample_gives_the_result_of_the_clip() {
    let folder = Folder::new();
    let expected = folder.run("blocks clip.y4m");
    let check =
        |flags: &str| assert_eq!(folder.run(&format!("blocks stack.tif {flags}")), expected);
    save_stack::<Gray8>(&folder, CLIP_FRAMES, "ImageJ=1\nslices=6\n", |grey| grey);
    check("");
    save_stack::<Gray16>(&folder, CLIP_FRAMES, "", |grey| u16::from(grey) << 8);
    check("");
    save_stack::<GrayI16>(&folder, CLIP_FRAMES, "", |grey| i16::from(grey) - 68);
    check("--stretch 32700:32955");
    save_stack::<Gray32Float>(&folder, CLIP_FRAMES, "", |grey| f32::from(grey) / 255.0);
    check("");
    save_stack::<Gray32Float>(&folder, CLIP_FRAMES, "", |grey| f32::from(grey) * 4.0);
    check("--stretch 0:1020");
    assert!(folder.notes("corners stack.tif").contains("first page"));
}

#[test]
fn a_page_gives_the_result_of_the_same_png() {
    let folder = Folder::new();
    let expected = folder.run("corners a.png");
    for compression in ["raw", "lzw", "deflate", "packbits"] {
        folder.ffmpeg(&format!("-i a.png -compression_algo {compression} a.tif"));
        assert_eq!(folder.run("corners a.tif"), expected, "{compression}");
    }
    let colour = deep_colour_frame(0);
    let mut file = TiffEncoder::new_big(File::create(folder.path("big.tif")).unwrap()).unwrap();
    (file.write_image::<RGB16>(WIDTH, HEIGHT, &colour.to_rgb16())).unwrap();
    folder.save("colour.png", colour);
    assert_eq!(
        folder.run("corners big.tif"),
        folder.run("corners colour.png")
    );
}

#[test]
fn a_signed_or_fractional_mask_is_zero_where_its_samples_are() {
    let folder = Folder::new();
    let corners = || folder.run("corners b.png --mask stack.tif");
    save_stack::<Gray8>(&folder, 1, "", |grey| if grey > 128 { 255 } else { 0 });
    let expected = corners();
    assert_ne!(expected, folder.run("corners b.png"));
    save_stack::<GrayI16>(&folder, 1, "", |grey| -i16::from(grey > 128));
    assert_eq!(corners(), expected);
    save_stack::<Gray32Float>(&folder, 1, "", |grey| f32::from(grey > 128) * 1e-9);
    assert_eq!(corners(), expected);
}

#[test]
fn a_stack_that_is_no_plain_series_is_refused_with_the_cause() {
    let folder = Folder::new();
    for (pages, description, message) in [
        (1, "", "a single image"),
        (
            1,
            "ImageJ=1\nimages=900\n",
            "only the first of its 900 pages",
        ),
        (4, "ImageJ=1\nchannels=2\nframes=2\n", "channels=2"),
    ] {
        save_stack::<Gray8>(&folder, pages, description, |grey| grey);
        folder.refuses("blocks stack.tif", message);
    }
    save_stack::<Gray32Float>(&folder, 2, "", |grey| f32::from(grey) - 128.0);
    folder.refuses("blocks stack.tif", "outside 0 to 65535");

    save_stack::<Gray8>(&folder, 4, "", |grey| grey);
    folder.write("cut.tif", &folder.read("stack.tif")[..50_000]);
    folder.fails("blocks cut.tif", "frame 2 of the video cut.tif");

    let mut file = TiffEncoder::new(File::create(folder.path("sizes.tif")).unwrap()).unwrap();
    (file.write_image::<Gray8>(WIDTH, HEIGHT, &frame(0))).unwrap();
    (file.write_image::<Gray8>(HEIGHT, WIDTH, &frame(1))).unwrap();
    folder.fails(
        "blocks sizes.tif",
        "the size changes from 160x120 to 120x160",
    );
}

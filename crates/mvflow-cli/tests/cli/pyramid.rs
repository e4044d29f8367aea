//! `mvflow pyramid`.

use image::{ColorType, GrayImage, ImageBuffer, Rgb, Rgba};

use crate::support::Folder;

#[test]
fn levels_have_the_known_values_for_each_border() {
    let folder = Folder::new();
    folder.save(
        "row.png",
        GrayImage::from_raw(5, 1, vec![10, 20, 30, 40, 50]).unwrap(),
    );
    for (border, expected) in [
        ("reflect101", [18, 30, 43]),
        ("reflect", [14, 30, 46]),
        ("replicate", [14, 30, 46]),
        ("wrap", [26, 30, 34]),
    ] {
        folder.run(&format!(
            "pyramid row.png --levels 2 --border {border} --out new/levels"
        ));
        assert_eq!(
            folder.image("new/levels/level1.png").as_bytes(),
            expected,
            "{border}"
        );
    }
    assert_eq!(folder.image("new/levels/level2.png").width(), 2);
    assert!(!folder.path("new/levels/level3.png").exists());
}

#[test]
fn depth_and_channels_are_kept_unless_grey_is_asked_for() {
    let folder = Folder::new();
    let deep = Rgba([0x1234u16, 0xFFFF, 1, 0x8000]);
    folder.save("deep.png", ImageBuffer::from_pixel(9, 7, deep));
    folder.run("pyramid deep.png --levels 1 --out deep");
    assert_eq!(
        folder.image("deep/level1.png"),
        ImageBuffer::from_pixel(5, 4, deep).into()
    );

    folder.save("red.png", ImageBuffer::from_pixel(2, 2, Rgb([255u8, 0, 0])));
    folder.run("pyramid red.png --levels 1 --out red");
    assert_eq!(folder.image("red/level1.png").color(), ColorType::Rgb8);
    folder.run("pyramid red.png --levels 1 --grey --out red");
    assert_eq!(folder.image("red/level1.png").as_bytes(), [77]);
}

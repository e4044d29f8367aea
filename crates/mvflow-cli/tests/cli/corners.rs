//! `mvflow corners`.

use image::GrayImage;

use crate::support::{Folder, coloured_pixels};

/// A bright square on the left and a faint one on the right.
fn two_squares() -> Folder {
    let folder = Folder::new();
    let picture = GrayImage::from_fn(128, 64, |x, y| match (x, y) {
        (16..48, 16..48) => [255].into(),
        (80..112, 16..48) => [10].into(),
        _ => [0].into(),
    });
    folder.save("squares.png", picture);
    folder.save(
        "right.png",
        GrayImage::from_fn(128, 64, |x, _| [u8::from(x >= 64)].into()),
    );
    folder
}

#[test]
fn flags_choose_the_corners() {
    let folder = two_squares();
    let columns = |flags: &str| {
        let rows = folder.rows(&format!("corners squares.png {flags}"));
        assert_eq!(rows.header, "x,y,score");
        let mut columns = rows.column("x");
        columns.sort_by(f64::total_cmp);
        columns
    };
    assert_eq!(columns(""), [16.0, 16.0, 47.0, 47.0]);
    assert_eq!(columns("--mask right.png"), [80.0, 80.0, 111.0, 111.0]);
    assert_eq!(columns("--quality 0.001").len(), 8);
    assert_eq!(columns("--max 3").len(), 3);
    assert_eq!(columns("--min-distance 60").len(), 1);
    assert!(columns("--quality 0.001 --max 2 --grid 2x1")[1] >= 80.0);
    folder.refuses(
        "corners squares.png --mask a.png",
        "160x120, but must be 128x64",
    );
}

#[test]
fn the_picture_has_a_ring_centred_on_the_corner() {
    let folder = two_squares();
    let corner = folder
        .rows("corners squares.png --max 1")
        .values(["x", "y"])[0];
    folder.run("corners squares.png --max 1 --out corners.png");
    let ring = coloured_pixels(&folder.image("corners.png"));
    assert!(ring.len() > 12);
    for (x, y, _) in ring {
        let distance = (f64::from(x) - corner[0]).hypot(f64::from(y) - corner[1]);
        assert!((2.5..4.5).contains(&distance), "{x},{y}");
    }
}

//! `mvflow flow`.

use crate::support::{CLIP_FRAMES, Folder, HEIGHT, STEP, WIDTH, assert_near};

const PIXELS: usize = (WIDTH * HEIGHT) as usize;

/// The vector at the centre of the field that ends `bytes`.
fn last_centre(bytes: &[u8]) -> [f64; 2] {
    let centre = bytes.len() - 8 * (PIXELS / 2 + WIDTH as usize / 2);
    [0, 4].map(|part| f32::from_le_bytes(bytes[centre + part..][..4].try_into().unwrap()).into())
}

#[test]
fn a_pair_gives_every_kind_of_file() {
    let folder = Folder::new();
    folder.run(
        "flow a.png b.png --out f.flo --out f.npy --out f.png --confidence c.npy --occlusion o.png",
    );
    let (flo, npy) = (folder.read("f.flo"), folder.read("f.npy"));
    assert_eq!((&flo[..4], flo.len()), (&b"PIEH"[..], 12 + 8 * PIXELS));
    assert!(npy.ends_with(&flo[12..]));
    assert_near(last_centre(&flo), STEP, 0.1);
    assert_eq!(folder.image("f.png").width(), WIDTH);
    assert!(String::from_utf8_lossy(&folder.read("c.npy")).contains("(120, 160)"));
    let occlusions = folder.image("o.png").into_luma8();
    assert_eq!(
        [occlusions[(80, 60)].0, occlusions[(WIDTH - 1, 60)].0],
        [[0], [255]]
    );

    folder.run("flow a.png b.png --direction backward --preset fast --out back.flo");
    assert_near(
        last_centre(&folder.read("back.flo")),
        STEP.map(|step| -step),
        0.1,
    );
}

#[test]
fn a_video_gives_a_field_for_each_pair_and_a_picture_for_each_frame() {
    let folder = Folder::new();
    folder.run("flow clip.y4m --preset fast --out f.npy --out wheel.y4m");
    let npy = folder.read("f.npy");
    assert!(String::from_utf8_lossy(&npy[..128]).contains("(5, 120, 160, 2)"));
    assert_near(last_centre(&npy), STEP, 0.1);
    assert_eq!(
        folder.probe("wheel.y4m", "v", "frame=width").len(),
        CLIP_FRAMES
    );
}

#[test]
fn files_that_cannot_hold_the_result_are_refused() {
    let folder = Folder::new();
    folder.refuses("flow a.png b.png", "--out");
    folder.refuses(
        "flow a.png b.png --direction both --out f.flo",
        "needs .npy",
    );
    folder.refuses("flow clip.y4m --out f.flo", "f.flo");
    folder.refuses("flow a.png b.png --out a.png", "a.png");
}

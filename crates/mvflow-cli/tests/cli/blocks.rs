//! `mvflow blocks`.

use std::collections::BTreeSet;

use image::imageops::crop_imm;

use crate::support::{
    CLIP_FRAMES, Folder, HEIGHT, Rows, STEP, WIDTH, coloured_pixels, frame, texture,
};

const BACK: [f64; 2] = [-STEP[0], -STEP[1]];

fn floats(bytes: &[u8]) -> Vec<[f64; 2]> {
    let values: Vec<_> = (bytes.as_chunks().0.iter())
        .map(|&b| f64::from(f32::from_le_bytes(b)))
        .collect();
    values.as_chunks().0.to_vec()
}

fn distinct(rows: &Rows, names: [&str; 2]) -> Vec<[u32; 2]> {
    let all: BTreeSet<_> = rows
        .values(names)
        .iter()
        .map(|pair| pair.map(|v| v as u32))
        .collect();
    all.into_iter().collect()
}

#[test]
fn every_method_finds_the_blocks_of_a_in_b() {
    let folder = Folder::new();
    for flags in [
        "",
        "--metric haar",
        "--search exhaustive",
        "--block 16 --subpel integer",
    ] {
        let rows = folder.rows(&format!("blocks a.png b.png {flags}"));
        assert_eq!(
            rows.header,
            "frame,reference,x,y,width,height,dx,dy,distortion"
        );
        assert_eq!(distinct(&rows, ["frame", "reference"]), [[0, 1]]);
        assert!(rows.share_moving(STEP) > 0.75, "{flags}");
    }
    let rows = folder.rows("blocks a.png b.png --preset motion");
    assert!(rows.header.ends_with("distortion,confidence"));
    assert!(rows.share_moving(STEP) > 0.75);
    let confidences = rows.column("confidence");
    assert!(confidences.iter().all(|share| (0.0..=1.0).contains(share)));
    assert!(confidences.iter().any(|&share| share > 0.5));
}

#[test]
fn search_flags_reach_the_search() {
    let folder = Folder::new();
    folder.save("fine.png", texture(1, [1.25, 0.5]));
    let share = |flags: &str, vector| {
        folder
            .rows(&format!("blocks a.png {flags}"))
            .share_moving(vector)
    };
    assert!(share("fine.png --block 16", [1.25, 0.5]) > 0.7);
    assert_eq!(share("fine.png --subpel half", [1.25, 0.5]), 0.0);
    assert_eq!(share("fine.png --half-size", [1.25, 0.5]), 0.0);

    let exhaustive = "b.png --search exhaustive --subpel integer";
    assert!(share(&format!("{exhaustive} --range 3,2"), STEP) > 0.8);
    assert_eq!(share(&format!("{exhaustive} --range=-3:2,-2:2"), STEP), 0.0);
    assert_eq!(
        share(&format!("{exhaustive} --lambda 4095"), [0.0, 0.0]),
        1.0
    );
    let table = "--cost-table 0,4095,4095,4095,4095,4095,4095,4095 --cost-centre -1,1";
    assert_eq!(
        share(&format!("{exhaustive} --block 4 {table}"), [-1.0, 1.0]),
        1.0
    );

    let shapes = |flags: &str| {
        let rows = folder.rows(&format!("blocks a.png a.png --partitions {flags}"));
        distinct(&rows, ["width", "height"])
    };
    assert_eq!(shapes(""), [[16, 8], [16, 16]]);
    assert_eq!(shapes("--shapes 4x8"), [[4, 8]]);
    assert_eq!(
        shapes("--shapes 16x16,8x8 --penalties 16x16=4000"),
        [[8, 8]]
    );
}

#[test]
fn binary_formats_hold_the_vectors_of_the_clipped_blocks() {
    let folder = Folder::new();
    for (number, name) in ["odd-a.png", "odd-b.png"].into_iter().enumerate() {
        folder.save(name, crop_imm(&frame(number), 0, 0, 37, 21).to_image());
    }
    folder.run("blocks odd-a.png odd-b.png --out v.csv --out v.flo --out v.NPY");
    let rows = Rows::parse(&String::from_utf8(folder.read("v.csv")).unwrap());
    assert_eq!(
        rows.values(["x", "y", "width", "height"])[14],
        [32.0, 16.0, 5.0, 5.0]
    );
    let vectors = rows.values(["dx", "dy"]);

    let flo = folder.read("v.flo");
    assert_eq!(&flo[..12], b"PIEH\x25\0\0\0\x15\0\0\0");
    let per_pixel: Vec<_> = (0..37 * 21)
        .map(|at| vectors[at / 37 / 8 * 5 + at % 37 / 8])
        .collect();
    assert_eq!(floats(&flo[12..]), per_pixel);

    let npy = folder.read("v.NPY");
    let header =
        b"\x93NUMPY\x01\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (3, 5, 2)} ";
    assert!(npy.starts_with(header));
    assert_eq!(floats(&npy[128..]), vectors);
}

#[test]
fn pictures_show_direction_as_colour() {
    let folder = Folder::new();
    folder.save("right.png", texture(1, [4.0, 0.0]));
    folder.run("blocks a.png right.png --wheel --full-scale 8 --out wheel.png");
    let centre = *folder
        .image("wheel.png")
        .to_rgb8()
        .get_pixel(WIDTH / 2, HEIGHT / 2);
    assert_eq!(centre.0, [255, 128, 128]);

    folder.run("blocks right.png a.png --out arrows.png");
    let marks = coloured_pixels(&folder.image("arrows.png"));
    let cyan = marks
        .iter()
        .filter(|(_, _, [red, green, blue])| green == blue && red < green);
    assert!(cyan.count() > 1000);
}

#[test]
fn a_video_is_searched_in_the_direction_asked_for() {
    let folder = Folder::new();
    let pairs = |order: fn(u32) -> [u32; 2]| (1..CLIP_FRAMES as u32).map(order).collect::<Vec<_>>();
    for (flags, pairs, vector) in [
        ("", pairs(|n| [n, n - 1]), BACK),
        ("--temporal", pairs(|n| [n, n - 1]), BACK),
        ("--direction forward", pairs(|n| [n - 1, n]), STEP),
    ] {
        let rows = folder.rows(&format!("blocks clip.y4m {flags}"));
        assert_eq!(distinct(&rows, ["frame", "reference"]), pairs);
        assert!(rows.share_moving(vector) > 0.75);
    }
    let both = folder.rows("blocks clip.y4m --direction both");
    assert_eq!(both.len(), 2 * (CLIP_FRAMES - 1) * 300);
    assert!(both.values(["frame", "reference"]).is_sorted());

    folder.run("blocks clip.y4m --out all.npy");
    let npy = folder.read("all.npy");
    assert!(String::from_utf8_lossy(&npy[..128]).contains("(5, 15, 20, 2)"));
    assert_eq!(
        floats(&npy[128..]),
        folder.rows("blocks clip.y4m").values(["dx", "dy"])
    );
}

/// A window of one offset finds nothing but its predictor.
const STAY: &str = "--search exhaustive --range 0,0 --subpel integer";

#[test]
fn our_own_output_is_valid_as_predictors_at_any_block_size() {
    let folder = Folder::new();
    assert_eq!(
        folder
            .rows(&format!("blocks a.png b.png {STAY}"))
            .share_moving(STEP),
        0.0
    );
    for made_with in ["--block 4", "--block 16", "--partitions", "--preset motion"] {
        folder.run(&format!("blocks a.png b.png {made_with} --out p.csv"));
        let rows = folder.rows(&format!("blocks a.png b.png {STAY} --predictors p.csv"));
        assert!(rows.share_moving(STEP) > 0.7, "{made_with}");
    }
    folder.run("blocks clip.y4m --direction both --out p.csv");
    for (direction, vector) in [("backward", BACK), ("forward", STEP)] {
        let line = format!("blocks clip.y4m {STAY} --predictors p.csv --direction {direction}");
        assert!(folder.rows(&line).share_moving(vector) > 0.75);
    }
    folder.refuses(
        "blocks a.png b.png --predictors p.csv",
        "line 302 starts another frame",
    );
}

#[test]
fn predictors_that_do_not_fit_the_frame_are_refused() {
    let folder = Folder::new();
    for (rows, message) in [
        ("0,0,160,64,1,1", "no row covers the block at 0,64"),
        (
            "0,0,160,120,1,1\n160,0,8,8,1,1",
            "line 3: x is \"160\", which is outside",
        ),
        (
            "0,0,160,120,1,1\n8,8,8,8,2,2",
            "line 3: the block at 8,8 already has",
        ),
        (
            "0,0,160,120,NaN,1",
            "line 2: dx is \"NaN\", which must be -8192 to 8191.75",
        ),
        ("", "there are no rows"),
    ] {
        folder.write("p.csv", format!("x,y,width,height,dx,dy\n{rows}"));
        folder.refuses("blocks a.png b.png --predictors p.csv", message);
    }
}

//! Third-party files, in the folder that MVFLOW_DATA names.

use std::fs;
use std::path::{Path, PathBuf};

use image::GrayImage;

use crate::support::{Folder, Rows, mono_y4m, succeed};

fn data(name: &str) -> PathBuf {
    let root = std::env::var_os("MVFLOW_DATA").expect("MVFLOW_DATA names the data folder");
    Path::new(&root).join(name)
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(data(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = all
        .filter(|path| path.extension().is_some_and(|e| e == extension))
        .collect();
    assert!(!files.is_empty());
    files
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn every_png_gives_the_result_of_its_grey() {
    let folder = Folder::new();
    for path in files("formats/png", "png") {
        let deep = image::open(&path).unwrap().to_rgb16();
        let grey = GrayImage::from_fn(deep.width(), deep.height(), |x, y| {
            let [red, green, blue] = deep.get_pixel(x, y).0.map(|sample| sample >> 8);
            [((77 * red + 150 * green + 29 * blue + 128) >> 8) as u8].into()
        });
        folder.save("grey.png", grey);
        let line = "blocks --block 4 --search exhaustive --range 0,0 --subpel integer grey.png";
        let rows = Rows::parse(&succeed(folder.command(line).arg(&path)));
        assert!(
            rows.column("distortion").iter().all(|&sum| sum == 0.0),
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn every_y4m_gives_the_result_of_its_grey() {
    let folder = Folder::new();
    for path in files("formats/y4m", "y4m") {
        let mut video = y4m::decode(fs::File::open(&path).unwrap()).unwrap();
        let (width, height) = (video.get_width() as u32, video.get_height() as u32);
        let (bytes, bits) = (video.get_bytes_per_sample(), video.get_bit_depth());
        let frames = std::iter::from_fn(|| {
            let luma = video.read_frame().ok()?.get_y_plane().to_vec();
            let samples = luma.chunks(bytes).map(|low_first| {
                let sample = low_first
                    .iter()
                    .rfold(0, |high, &low| high << 8 | u32::from(low));
                (sample >> (bits - 8)) as u8
            });
            GrayImage::from_raw(width, height, samples.collect())
        });
        folder.write("grey.y4m", mono_y4m(frames));
        assert_eq!(
            succeed(folder.command("blocks").arg(&path)),
            folder.run("blocks grey.y4m")
        );
    }
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn the_pyramid_equals_opencvs() {
    let folder = Folder::new();
    succeed(
        folder
            .command("pyramid --levels 3 --out .")
            .arg(data("bench/a.png")),
    );
    for level in 1..=3 {
        let expected = image::open(data(&format!("bench/opencv-level{level}.png"))).unwrap();
        assert!(
            folder.image(&format!("level{level}.png")) == expected,
            "level {level}"
        );
    }
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn exactly_the_real_cuts_are_found() {
    let cuts = |name: &str| -> Vec<u32> {
        let rows = Rows::parse(&succeed(Folder::new().command("analyze").arg(data(name))));
        let cuts = rows
            .values(["frame", "cut"])
            .into_iter()
            .filter(|[_, cut]| *cut == 1.0);
        cuts.map(|[frame, _]| frame as u32).collect()
    };
    assert_eq!(cuts("video/bikes.mp4"), [30, 76, 137, 187, 242]);
    assert_eq!(cuts("video/cockatoo_720p.mp4"), [0u32; 0]);
}

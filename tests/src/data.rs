//! Third-party data, in the folder that `MVFLOW_DATA` names. Tests that use it are `#[ignore]`d.

use std::path::PathBuf;

use mvflow::{PlaneBuf, Point};

/// Where `name` is.
pub fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("MVFLOW_DATA").expect("MVFLOW_DATA must name the data folder"))
        .join(name)
}

/// An image, as grey.
pub fn frame(name: &str) -> PlaneBuf {
    PlaneBuf::from_image(&image::open(path(name)).expect(name)).unwrap()
}

/// The columns `x` and `y` of a CSV file.
pub fn points(name: &str) -> Vec<Point> {
    #[derive(serde::Deserialize)]
    struct Row {
        x: f32,
        y: f32,
    }
    let rows = csv::Reader::from_path(path(name))
        .expect(name)
        .into_deserialize();
    rows.map(|row| row.map(|Row { x, y }| Point::new(x, y)).unwrap())
        .collect()
}

/// Two frames, and the true motion between them.
pub struct Pair {
    /// The folder's name.
    pub name: String,
    /// The first frame.
    pub a: PlaneBuf,
    /// The second.
    pub b: PlaneBuf,
    /// Corners of the first frame whose motion is known.
    pub points: Vec<Point>,
    /// Each pixel's motion in pixels, row after row, where it is known.
    pub flow: Vec<Option<[f32; 2]>>,
}

/// Every pair with ground truth.
pub fn pairs() -> Vec<Pair> {
    let folders = std::fs::read_dir(path("pairs")).unwrap();
    let mut names: Vec<_> = folders
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    assert!(!names.is_empty(), "the folder of pairs is empty");
    let load = |name: String| {
        let file = |file: &str| format!("pairs/{name}/{file}");
        let coded = image::open(path(&file("flow.png"))).unwrap().into_rgb16();
        let pixels = |coded: u16| (f32::from(coded) - 32768.0) / 64.0;
        let flow = coded
            .pixels()
            .map(|uv| (uv[2] > 0).then(|| [pixels(uv[0]), pixels(uv[1])]))
            .collect();
        Pair {
            a: frame(&file("a.png")),
            b: frame(&file("b.png")),
            points: points(&file("points.csv")),
            flow,
            name,
        }
    };
    names.into_iter().map(load).collect()
}

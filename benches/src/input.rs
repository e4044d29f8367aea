//! The frames and points that every row works on.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use image::imageops::FilterType;
use mvflow::{PlaneBuf, Point, Size};

pub struct Input {
    pub a: PlaneBuf,
    pub b: PlaneBuf,
    /// Corners of `a`, strongest first.
    pub points: Vec<Point>,
    /// The folder, if the frames are as it has them, so that its reference results hold.
    pub references: Option<PathBuf>,
}

impl Input {
    pub fn load(folder: &Path, height: Option<u32>, point_count: Option<usize>) -> Result<Self> {
        let (a, b) = (open(&folder.join("a.png"))?, open(&folder.join("b.png"))?);
        let scale = height.map_or(1.0, |height| height as f32 / a.height() as f32);
        let scaled = |length: u32| (length as f32 * scale).round() as u32;
        let size = Size::new(scaled(a.width()), scaled(a.height()));
        size.validate_frame()?;
        let [a, b] = [a, b].map(|image| {
            PlaneBuf::from_image(&image.resize_exact(
                size.width,
                size.height,
                FilterType::CatmullRom,
            ))
        });

        let path = folder.join("points.csv");
        let rows = csv::Reader::from_path(&path)
            .with_context(|| path.display().to_string())?
            .into_deserialize();
        let listed = rows.collect::<Result<Vec<(f32, f32)>, _>>()?;
        ensure!(!listed.is_empty(), "{} lists no points", path.display());
        let points = listed
            .iter()
            .cycle()
            .take(point_count.unwrap_or(listed.len()));
        let points = points
            .map(|(x, y)| Point::new(x * scale, y * scale))
            .collect();
        Ok(Self {
            a: a?,
            b: b?,
            points,
            references: height.is_none().then(|| folder.to_owned()),
        })
    }
}

pub fn open(path: &Path) -> Result<image::DynamicImage> {
    image::open(path).with_context(|| path.display().to_string())
}

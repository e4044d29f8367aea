//! `mvflow corners`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use mvflow::{Context, Corner, CornerSettings, PlaneBuf};

use crate::args::{CornerArgs, DeviceArgs, StretchArgs};
use crate::columns::CORNER_COLUMNS;
use crate::draw::{Canvas, draw_corners};
use crate::input::read_mask;
use crate::output::{Format, Outputs, write_png};
use crate::report;
use crate::workload::Workload;

const EXAMPLES: &str = "\
Examples:
  mvflow corners a.png --max 500 --out points.csv
  mvflow corners a.png --grid 8x6 --mask road.png --out corners.png";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Corners {
    /// The image
    image: PathBuf,
    #[command(flatten)]
    corners: CornerArgs,
    /// Write .csv or .png; may be repeated [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    #[command(flatten)]
    levels: StretchArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Corners {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let settings = self.corners.settings()?;
        let mask = self.corners.mask.as_deref();
        let inputs: Vec<_> = mask.into_iter().chain([&*self.image]).collect();
        let outputs = Outputs::create(&self.out, &[Format::Csv, Format::Png], &inputs)?;
        let frame = self.levels.read_grey(&self.image)?;
        let context = self.device.open_for(Workload::of_corners(frame.size()))?;
        let corners = detect(&context, &frame, mask, &settings)?;

        if let Some(mut rows) = outputs.rows(CORNER_COLUMNS)? {
            rows.write((corners.iter()).map(|c| (c.position.x, c.position.y, c.score)))?;
        }
        if let Some(file) = outputs.get(Format::Png) {
            let mut canvas = Canvas::over(&frame);
            draw_corners(&mut canvas, corners.iter().map(|corner| corner.position));
            write_png(file, &canvas.into_image().into())?;
        }
        outputs.commit()?;
        report::summary(&report::count(corners.len(), "corner"), start, &context);
        Ok(())
    }
}

/// The corners of `frame`, under the image at `mask` if there is one.
pub fn detect(
    context: &Context,
    frame: &PlaneBuf,
    mask: Option<&Path>,
    settings: &CornerSettings,
) -> Result<Vec<Corner>> {
    Ok(match mask {
        Some(mask) => {
            context.detect_corners_masked(frame, read_mask(mask)?.as_plane(), settings)?
        }
        None => context.detect_corners(frame, settings)?,
    })
}

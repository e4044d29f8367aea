//! `mvflow blocks`.

mod settings;
mod video;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use mvflow::{BlockField, Context, Direction, SearchMethod, SearchSettings, Size};

use crate::args::{DeviceArgs, FOR_VIDEO, FrameArgs, one_of, refuse};
use crate::columns::{BLOCK_COLUMNS, BLOCK_COLUMNS_WITH_CONFIDENCE};
use crate::draw::{Canvas, FieldStyle, draw_field, typical_motion};
use crate::input::PredictorFile;
use crate::output::{Format, Outputs, RowText, Rows, write_flo, write_npy, write_png};
use crate::report;
use crate::workload::Workload;

const EXAMPLES: &str = "\
Examples:
  mvflow blocks a.png b.png > vectors.csv
  mvflow blocks a.png b.png --preset motion --out flow.flo --out flow.png --wheel
  mvflow blocks a.png b.png --search exhaustive --range=-16:15,-12:11 --partitions
  mvflow blocks clip.mp4 --block 16 --direction both --out vectors.csv
  mvflow blocks clip.mp4 --preset motion --out arrows.mp4";

pub(super) const DIRECTIONS: &[(&str, Direction)] = &[
    ("backward", Direction::Backward),
    ("forward", Direction::Forward),
    ("both", Direction::Both),
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Blocks {
    #[command(flatten)]
    frames: FrameArgs,
    /// Write .csv or .npy; for two images .flo or .png; for a video .y4m, .mp4, .mkv or .mov. May
    /// be repeated [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Start from these vectors: a CSV as this command writes it
    #[arg(long, value_name = "FILE")]
    predictors: Option<PathBuf>,
    /// In a video, find each frame's blocks in the frame before, the one after, or both
    /// [default: backward]
    #[arg(long, value_parser = one_of(DIRECTIONS))]
    direction: Option<Direction>,
    /// In a video, also try each block's vector from the frame before
    #[arg(long, conflicts_with = "predictors")]
    temporal: bool,
    /// Draw each block in the colour of its vector, instead of arrows
    #[arg(long, help_heading = "Pictures")]
    wheel: bool,
    /// The motion, in pixels, that gets a full arrow or a pure colour [default: to suit a picture;
    /// for a video, 1% of its longer side]
    #[arg(long, value_name = "PX", help_heading = "Pictures")]
    full_scale: Option<f32>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    search: settings::SearchArgs,
}

impl Blocks {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let settings = self.search.settings()?;
        let second = self.frames.second()?;
        let formats: &[_] = match second {
            Some(_) => &[Format::Csv, Format::Flo, Format::Npy, Format::Png],
            None => &[Format::Csv, Format::Npy, Format::Overlay],
        };
        let inputs = self.frames.with_inputs(&[&self.predictors]);
        let outputs = Outputs::create(&self.out, formats, &inputs)?;
        self.check_picture_flags(&outputs)?;
        let (found, context) = match second {
            Some(second) => self.search_pair(second, &settings, &outputs)?,
            None => self.search_video(settings, &outputs)?,
        };
        outputs.commit()?;
        report::summary(&found, start, &context);
        Ok(())
    }

    fn check_picture_flags(&self, outputs: &Outputs) -> Result<()> {
        check_full_scale(self.full_scale)?;
        if outputs
            .get(Format::Png)
            .or(outputs.get(Format::Overlay))
            .is_some()
        {
            return Ok(());
        }
        let flags = [
            ("--wheel", self.wheel),
            ("--full-scale", self.full_scale.is_some()),
        ];
        refuse(&flags, "needs a picture or a video as --out")
    }

    fn search_pair(
        &self,
        second: &Path,
        settings: &SearchSettings,
        outputs: &Outputs,
    ) -> Result<(String, Context)> {
        let flags = [
            ("--direction", self.direction.is_some()),
            ("--temporal", self.temporal),
        ];
        refuse(&flags, FOR_VIDEO)?;
        let (a, b) = self.frames.read_pair(second)?;
        let context = self
            .device
            .open_for(Workload::of_search(a.size(), settings))?;
        let predictors = (self.predictors.as_ref())
            .map(|path| PredictorFile::open(path, a.size(), settings)?.only_field())
            .transpose()?;
        let field = match predictors {
            Some(predictors) => context.search_blocks_guided(&a, &b, &predictors, settings)?,
            None => context.search_blocks(&a, &b, settings)?,
        };

        let field = Arc::new(field);
        let mut found = report::count(field.blocks().count(), "block");
        if let Some(mut rows) = outputs.rows(columns(settings))? {
            write_rows(&mut rows, 0, 1, &field)?;
        }
        if let Some(file) = outputs.get(Format::Flo) {
            write_flo(file, &field)?;
        }
        if let Some(file) = outputs.get(Format::Npy) {
            write_npy(file, &field)?;
        }
        if let Some(file) = outputs.get(Format::Png) {
            let style = FieldStyle {
                wheel: self.wheel,
                full_scale: self.full_scale.unwrap_or_else(|| typical_motion(&field)),
                backward: false,
            };
            let mut canvas = Canvas::over(&a);
            draw_field(&mut canvas, &field, style);
            write_png(file, &canvas.into_image().into())?;
            found += &scale_remark(style.full_scale);
        }
        Ok((found, context))
    }
}

pub(super) fn check_full_scale(full_scale: Option<f32>) -> Result<()> {
    if let Some(scale) = full_scale {
        let is_valid = (0.01..=8192.0).contains(&scale);
        ensure!(
            is_valid,
            "--full-scale is {scale}, but must be 0.01 to 8192"
        );
    }
    Ok(())
}

/// One scale for a whole video, or the pictures of different frames could not be compared.
pub(super) fn usual_video_scale(size: Size) -> f32 {
    (size.width.max(size.height) as f32 / 100.0).max(1.0)
}

pub(super) fn scale_remark(full_scale: f32) -> String {
    format!(", drawn to a full scale of {full_scale:.2} px")
}

fn columns(settings: &SearchSettings) -> &'static [&'static str] {
    match settings.method {
        SearchMethod::Motion => BLOCK_COLUMNS_WITH_CONFIDENCE,
        _ => BLOCK_COLUMNS,
    }
}

fn write_rows(rows: &mut Rows, frame: u64, reference: u64, field: &Arc<BlockField>) -> Result<()> {
    let field = Arc::clone(field);
    rows.write_with(move |text| add_rows(text, frame, reference, &field))
}

fn add_rows(text: &mut RowText, frame: u64, reference: u64, field: &BlockField) -> Result<()> {
    let values = field.blocks().map(|block| {
        let place = (block.x, block.y, block.size.width, block.size.height);
        let row = (
            frame,
            reference,
            place,
            block.vector.to_pixels(),
            block.distortion,
        );
        // Three decimals tell all 256 levels apart.
        (
            row,
            block
                .confidence
                .map(|share| (share * 1000.0).round() / 1000.0),
        )
    });
    match field.confidences() {
        Some(_) => text.add(values),
        None => text.add(values.map(|(row, _)| row)),
    }
}

//! `mvflow analyze`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use mvflow::{AnalysisSettings, FrameAnalysis};

use crate::args::{DeviceArgs, VideoArgs};
use crate::input::{Consumer, SourceFrame};
use crate::output::{Format, Outputs, Rows, write_plot};
use crate::report::{self, count};
use crate::workload::Workload;

const EXAMPLES: &str = "\
Examples:
  mvflow analyze clip.mp4 --out camera.csv --out camera.svg
  mvflow analyze clip.mp4 | awk -F, '$2 == 1 { print $1 }'      The frames that start a shot
  mvflow analyze clip.mp4 | awk -F, '$2 == 1 { print $10 }'     Their times in seconds";

const COLUMNS: &[&str] = &[
    "frame",
    "cut",
    "dx",
    "dy",
    "angle",
    "scale",
    "inliers",
    "support",
    "dissolve",
    "time",
    "cut_score",
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Analyze {
    /// Y4M, - for Y4M on standard input, or anything that ffmpeg decodes
    video: PathBuf,
    /// Write .csv or an .svg plot; may be repeated [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Judge each frame at once, instead of 100 frames later. A flash is then two cuts, and fades and
    /// dissolves are not recognised
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    reading: VideoArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Analyze {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let outputs = Outputs::create(&self.out, &[Format::Csv, Format::Svg], &[&self.video])?;
        let mut video = self.reading.open(&self.video)?;
        let size = video.format().size;
        let mut settings = AnalysisSettings::default();
        settings.pixel_aspect = video.format().pixel_aspect.to_f64() as f32;
        let work = Workload::of_motion(size).with_points(settings.points);
        let context = self.device.open_for(work.times(video.expected_frames()))?;
        let stream = if self.live {
            context.analysis_stream(size, &settings)?
        } else {
            context.shot_stream(size, &settings)?
        };
        let plot = outputs.get(Format::Svg);
        let mut writer = AnalysisWriter {
            rows: outputs.rows(COLUMNS)?,
            history: plot.map(|_| Vec::new()),
            cuts: 0,
        };
        video.feed(&context, stream, &mut writer)?;

        if let Some((file, history)) = plot.zip(writer.history) {
            let name = self.video.file_name().unwrap_or_default();
            write_plot(file, &name.to_string_lossy(), &history)?;
        }
        outputs.commit()?;
        let (cuts, frames) = (
            count(writer.cuts, "cut"),
            count(video.frames_read(), "frame"),
        );
        report::summary(&format!("{cuts} in {frames} of {size}"), start, &context);
        Ok(())
    }
}

struct AnalysisWriter {
    rows: Option<Rows>,
    /// Every result so far, if they are to be plotted.
    history: Option<Vec<FrameAnalysis>>,
    cuts: u64,
}

impl Consumer<FrameAnalysis> for AnalysisWriter {
    fn result(&mut self, result: FrameAnalysis, source: SourceFrame) -> Result<()> {
        let (cut, camera) = (u64::from(result.cut), &result.camera);
        self.cuts += cut;
        if let Some(rows) = &mut self.rows {
            let motion = (camera.dx, camera.dy, camera.angle, camera.scale);
            let evidence = (camera.inliers, camera.support);
            let shots = (
                u8::from(result.dissolve),
                source.time.as_secs_f64(),
                result.cut_score,
            );
            rows.write([(result.frame, cut, motion, evidence, shots)])?;
        }
        if let Some(history) = &mut self.history {
            history.push(result);
        }
        Ok(())
    }
}

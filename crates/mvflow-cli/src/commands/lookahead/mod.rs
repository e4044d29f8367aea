//! `mvflow lookahead`.

mod plot;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use mvflow::{FrameCosts, LookaheadScale, LookaheadSettings, Prediction};

use crate::args::{DeviceArgs, VideoArgs, one_of, set};
use crate::input::{Consumer, SourceFrame};
use crate::output::{Format, Outputs, Rows};
use crate::report::{self, count};
use crate::workload::Workload;

const EXAMPLES: &str = "\
Columns:
  intra        The frame's cost when predicted from itself
  inter        Its cost from the frame before, with each block taking intra where that is cheaper
  best         Its cost with each block's cheapest of intra, any reference, or the mean of any two
  intra_share  The share of blocks for which that is intra
  bi_share     The share for which it is the mean of two references
  before_N, after_N  As inter, for each other reference. Without that frame, it equals intra

Examples:
  mvflow lookahead clip.mp4 --out costs.csv --out costs.svg
  mvflow lookahead clip.mp4 --references 3      Also from two and three frames before
  mvflow lookahead clip.mp4 --distances=-1,1    As a B frame between its neighbours";

const COLUMNS: [&str; 6] = ["frame", "intra", "inter", "best", "intra_share", "bi_share"];

const SCALES: &[(&str, LookaheadScale)] = &[
    ("auto", LookaheadScale::Auto),
    ("full", LookaheadScale::Full),
    ("half", LookaheadScale::Half),
    ("quarter", LookaheadScale::Quarter),
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Lookahead {
    /// Y4M, - for Y4M on standard input, or anything that ffmpeg decodes
    video: PathBuf,
    /// Write .csv or an .svg plot; may be repeated [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Predict each frame from this many frames before it, 1 to 4
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=LookaheadSettings::MAX_REFERENCES as i64))]
    references: i32,
    /// Or from up to four frames at these distances, such as -1,-2,1. The frame before is -1, and
    /// must be among them
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true, conflicts_with = "references")]
    distances: Vec<i32>,
    /// The size at which costs are estimated; auto halves frames larger than 960x540 [default: auto]
    #[arg(long, value_parser = one_of(SCALES))]
    scale: Option<LookaheadScale>,
    /// Units of SATD that a bit costs [default: 4]
    #[arg(long, value_name = "N")]
    lambda: Option<u32>,
    #[command(flatten)]
    reading: VideoArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Lookahead {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let settings = self.settings()?;
        let outputs = Outputs::create(&self.out, &[Format::Csv, Format::Svg], &[&self.video])?;
        let mut video = self.reading.open(&self.video)?;
        let size = video.format().size;
        let work = Workload::of_frame(size, 30.0 * settings.references.len() as f64);
        let context = self.device.open_for(work.times(video.expected_frames()))?;
        let stream = context.lookahead_stream(size, &settings)?;
        let plot = outputs.get(Format::Svg);
        let mut others = settings.references;
        others.retain(|&distance| distance != -1);
        let mut writer = CostWriter {
            rows: outputs.rows(columns(&others))?,
            history: plot.map(|_| Vec::new()),
            others,
        };
        video.feed(&context, stream, &mut writer)?;

        if let Some((file, history)) = plot.zip(writer.history) {
            let name = self.video.file_name().unwrap_or_default();
            plot::write_plot(file, &name.to_string_lossy(), &history)?;
        }
        outputs.commit()?;
        let frames = count(video.frames_read(), "frame");
        report::summary(&format!("{frames} of {size}"), start, &context);
        Ok(())
    }

    fn settings(&self) -> Result<LookaheadSettings> {
        let mut settings = LookaheadSettings::new(&self.distances);
        if self.distances.is_empty() {
            settings.references = (1..=self.references).map(|back| -back).collect();
        }
        set(&mut settings.scale, self.scale);
        set(&mut settings.lambda, self.lambda);
        settings.validate()?;
        ensure!(
            settings.references.contains(&-1),
            "--distances is {:?}, but must include -1, from which the column inter is predicted",
            self.distances
        );
        Ok(settings)
    }
}

/// The header, which lives as long as the program does.
fn columns(others: &[i32]) -> &'static [&'static str] {
    let name = |&distance: &i32| {
        let side = if distance < 0 { "before" } else { "after" };
        &*format!("{side}_{}", distance.abs()).leak()
    };
    Vec::from_iter(COLUMNS.into_iter().chain(others.iter().map(name))).leak()
}

/// What is plotted of one frame.
struct Totals {
    frame: u64,
    blocks: usize,
    intra: u64,
    inter: u64,
    best: u64,
}

struct CostWriter {
    rows: Option<Rows>,
    /// Every frame so far, if they are to be plotted.
    history: Option<Vec<Totals>>,
    /// The distances of the references, other than the frame before.
    others: Vec<i32>,
}

impl Consumer<FrameCosts> for CostWriter {
    fn result(&mut self, costs: FrameCosts, _: SourceFrame) -> Result<()> {
        let intra = costs.intra_total();
        let from = |distance| costs.total(&[distance]).unwrap_or(intra);
        let totals = Totals {
            frame: costs.frame,
            blocks: costs.grid.area(),
            intra,
            inter: from(-1),
            best: costs.best_total(),
        };
        if let Some(rows) = &mut self.rows {
            let shares = [
                share(&costs, |best| matches!(best, Prediction::Intra(_))),
                share(&costs, |best| matches!(best, Prediction::Bi(_))),
            ];
            let others: Vec<_> = self.others.iter().copied().map(from).collect();
            rows.write([(
                [totals.frame, intra, totals.inter, totals.best],
                shares,
                others,
            )])?;
        }
        if let Some(history) = &mut self.history {
            history.push(totals);
        }
        Ok(())
    }
}

/// The share of blocks whose best prediction is of a kind, to three decimals.
fn share(costs: &FrameCosts, is_kind: impl Fn(&Prediction) -> bool) -> f32 {
    let count = costs.best.iter().filter(|best| is_kind(best)).count();
    (1000.0 * count as f32 / costs.best.len() as f32).round() / 1000.0
}

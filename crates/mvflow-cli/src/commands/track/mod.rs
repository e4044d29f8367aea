//! `mvflow track`.

mod outcome;
mod pair;
mod settings;
mod video;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use mvflow::Point;

use crate::args::{CornerArgs, DeviceArgs, FrameArgs, refuse};
use crate::input::{ListedPoint, PointList, read_points};
use crate::output::{Format, Outputs};
use crate::report;

const FOR_DETECTING: &str = "is for detecting corners, which --points replaces";

const EXAMPLES: &str = "\
Examples:
  mvflow track a.png b.png --out tracks.png
  mvflow track a.png b.png --points points.csv --out in-b.csv
  mvflow track b.png c.png --points in-b.csv --out in-c.csv
  mvflow track clip.mp4 --preset robust --max 500 --out tracks.csv --out trails.mp4
  mvflow track clip.mp4 --anchor --subpixel --margin 8 --mask road.png --crowding 5";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Track {
    #[command(flatten)]
    frames: FrameArgs,
    /// Write .csv; for two images .png; for a video .y4m, .mp4, .mkv or .mov. May be repeated
    /// [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// The points of the first frame: a CSV with columns x and y, such as corners and track write
    /// [default: detect corners]
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// Of track output with several frames, the one to take the points from [default: the last]
    #[arg(long, value_name = "N", requires = "points")]
    points_frame: Option<u64>,
    /// Where the points are expected in B, as another such list. They pair by id, or by row if it
    /// has no ids
    #[arg(long, value_name = "FILE", requires = "points")]
    guesses: Option<PathBuf>,
    /// In a video, add corners to the given points as well
    #[arg(long, requires = "points", conflicts_with = "no_top_up")]
    top_up: bool,
    /// In a video, detect corners in the first frame only
    #[arg(long, conflicts_with = "points")]
    no_top_up: bool,
    /// Refine each point against the patch that it was born with, so that it does not drift; adds
    /// columns for the match and its warp
    #[arg(long)]
    anchor: bool,
    /// In a video, lose the younger of two points that come nearer than this
    #[arg(long, value_name = "PX")]
    crowding: Option<f32>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    tracker: settings::TrackerArgs,
    #[command(flatten, next_help_heading = "Corners")]
    corners: CornerArgs,
}

impl Track {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let settings = self.tracker.settings()?;
        if self.points.is_some() && !self.top_up {
            refuse(&self.corners.detecting_flags(), FOR_DETECTING)?;
        }
        let second = self.frames.second()?;
        let picture = second.map_or(Format::Overlay, |_| Format::Png);
        let inputs = (self.frames).with_inputs(&[&self.points, &self.guesses, &self.corners.mask]);
        let outputs = Outputs::create(&self.out, &[Format::Csv, picture], &inputs)?;
        let (found, context) = match second {
            Some(second) => self.track_pair(second, &settings, &outputs)?,
            None => self.track_video(settings, &outputs)?,
        };
        outputs.commit()?;
        report::summary(&found, start, &context);
        Ok(())
    }

    fn given_points(&self) -> Result<Option<PointList>> {
        (self
            .points
            .as_ref()
            .map(|path| read_points(path, self.points_frame)))
        .transpose()
    }
}

/// The tracker skips a point that is here, and takes such a guess for none.
const NOWHERE: Point = Point::new(f32::NAN, f32::NAN);

/// The points' positions, with NaN for those already lost.
fn live_positions(points: &[ListedPoint]) -> Vec<Point> {
    (points.iter())
        .map(|point| point.lost.map_or(point.position, |_| NOWHERE))
        .collect()
}

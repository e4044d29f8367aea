//! `mvflow track`.

mod settings;
mod video;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use mvflow::{Context, Point, TrackSettings, TrackStatus};

use super::corners::detect;
use crate::args::{CornerArgs, DeviceArgs, FOR_VIDEO, FrameArgs, refuse};
use crate::draw::{Canvas, draw_moves};
use crate::input::{ListedPoint, PointId, PointList, read_points};
use crate::output::{Format, Outputs, Rows, TRACK_COLUMNS, write_png};
use crate::report;

const EXAMPLES: &str = "\
Examples:
  mvflow track a.png b.png --out tracks.png
  mvflow track a.png b.png --points points.csv --out in-b.csv
  mvflow track b.png c.png --points in-b.csv --out in-c.csv
  mvflow track clip.mp4 --preset robust --max 500 --out tracks.csv --out trails.mp4";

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
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    tracker: settings::TrackerArgs,
    #[command(flatten, next_help_heading = "Corners")]
    corners: CornerArgs,
}

/// One row of the output, but for its frame.
#[derive(Clone)]
struct Outcome {
    id: PointId,
    position: Point,
    status: TrackStatus,
    error: f32,
}

impl Outcome {
    /// The tracker's result as one for `point`: with its id, and still lost if it was.
    fn of(self, point: &ListedPoint) -> Self {
        match point.lost {
            Some(status) => Self {
                id: point.id.clone(),
                position: point.position,
                status,
                error: 0.0,
            },
            None => Self {
                id: point.id.clone(),
                ..self
            },
        }
    }

    fn live_position(&self) -> Option<Point> {
        (self.status == TrackStatus::Tracked).then_some(self.position)
    }
}

impl Track {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let settings = self.tracker.settings()?;
        if self.points.is_some() && !self.top_up {
            refuse(
                &self.corners.flags(),
                "is for detecting corners, which --points replaces",
            )?;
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

    fn track_pair(
        &self,
        second: &Path,
        settings: &TrackSettings,
        outputs: &Outputs,
    ) -> Result<(String, Context)> {
        refuse(
            &[("--top-up", self.top_up), ("--no-top-up", self.no_top_up)],
            FOR_VIDEO,
        )?;
        let corner_settings = self.corners.settings()?;
        let given = self.given_points()?;
        let guesses = (self.guesses.as_ref().zip(given.as_ref()))
            .map(|(path, starts)| read_points(path, None)?.guesses_for(starts))
            .transpose()?;
        let (a, b) = self.frames.read_pair(second)?;
        let context = self.device.open()?;
        let points = match given {
            Some(list) => list.points,
            None => (detect(&context, &a, self.corners.mask.as_deref(), &corner_settings)?.iter())
                .zip(0..)
                .map(|(corner, id)| ListedPoint {
                    id: PointId::Number(id),
                    position: corner.position,
                    lost: None,
                })
                .collect(),
        };
        let starts = live_positions(&points);
        let tracks = match guesses {
            Some(guesses) => {
                let guesses: Vec<_> = guesses.iter().map(|g| g.unwrap_or(NOWHERE)).collect();
                context.track_points_guided(&a, &b, &starts, &guesses, settings)?
            }
            None => context.track_points(&a, &b, &starts, settings)?,
        };
        let outcomes: Vec<_> = (tracks.iter().zip(&points))
            .map(|(track, point)| {
                let outcome = Outcome {
                    id: point.id.clone(),
                    position: track.position,
                    status: track.status,
                    error: track.error,
                };
                outcome.of(point)
            })
            .collect();

        if let Some(mut rows) = outputs.rows(TRACK_COLUMNS)? {
            write_rows(&mut rows, 1, outcomes.clone())?;
        }
        let ends = || outcomes.iter().map(Outcome::live_position);
        if let Some(file) = outputs.get(Format::Png) {
            let mut canvas = Canvas::over(&b);
            draw_moves(&mut canvas, starts.into_iter().zip(ends()));
            write_png(file, &canvas.into_image().into())?;
        }
        let (tracked, all) = (
            ends().flatten().count(),
            report::count(points.len(), "point"),
        );
        Ok((format!("{tracked} of {all} tracked"), context))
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

fn write_rows(rows: &mut Rows, frame: u64, outcomes: Vec<Outcome>) -> Result<()> {
    let values = outcomes.into_iter().map(move |outcome| {
        let Point { x, y } = outcome.position;
        (
            frame,
            outcome.id,
            x,
            y,
            outcome.status.to_string(),
            outcome.error,
        )
    });
    rows.write_with(move |text| text.add(values))
}

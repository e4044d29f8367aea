//! `mvflow track` on two images.

use std::path::Path;

use anyhow::Result;
use mvflow::{Context, PlaneBuf, Point, TrackSettings, TrackStreamSettings};

use super::outcome::{Columns, Outcome, TrackRows};
use super::{FOR_DETECTING, NOWHERE, Track, live_positions};
use crate::args::{FOR_VIDEO, refuse};
use crate::commands::corners::detect;
use crate::draw::{Canvas, draw_moves};
use crate::input::{ListedPoint, PointId, read_points};
use crate::output::{Format, Outputs, write_png};
use crate::report;
use crate::workload::Workload;

impl Track {
    pub(super) fn track_pair(
        &self,
        second: &Path,
        settings: &TrackSettings,
        outputs: &Outputs,
    ) -> Result<(String, Context)> {
        let video_flags = [
            ("--top-up", self.top_up),
            ("--no-top-up", self.no_top_up),
            ("--crowding", self.crowding.is_some()),
        ];
        refuse(&video_flags, FOR_VIDEO)?;
        if self.points.is_some() {
            refuse(&self.corners.bounding_flags(), FOR_DETECTING)?;
        }
        let corner_settings = self.corners.settings()?;
        let given = self.given_points()?;
        let guesses = (self.guesses.as_ref().zip(given.as_ref()))
            .map(|(path, starts)| read_points(path, None)?.guesses_for(starts))
            .transpose()?;
        let (a, b) = self.frames.read_pair(second)?;
        let count = (given.as_ref()).map_or(corner_settings.max_corners, |list| list.points.len());
        let work = Workload::of_tracking(a.size(), settings, count);
        let context = self.device.open_for(work)?;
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
        let guesses: Option<Vec<_>> = guesses.map(|guesses| {
            guesses
                .iter()
                .map(|guess| guess.unwrap_or(NOWHERE))
                .collect()
        });
        let (outcomes, columns) = if self.anchor {
            let guesses = guesses.unwrap_or_default();
            (
                track_anchored(&context, [&a, &b], &starts, &guesses, settings)?,
                Columns::Anchored,
            )
        } else {
            let tracks = match guesses {
                Some(guesses) => {
                    context.track_points_guided(&a, &b, &starts, &guesses, settings)?
                }
                None => context.track_points(&a, &b, &starts, settings)?,
            };
            let outcomes = (0..)
                .zip(tracks)
                .map(|(id, track)| Outcome::of_pair(id, track));
            (outcomes.collect(), Columns::Pair)
        };
        let outcomes: Vec<_> = (outcomes.into_iter().zip(&points))
            .map(|(outcome, point)| outcome.of(point))
            .collect();

        if let Some(mut rows) = TrackRows::open(outputs, columns)? {
            rows.write(1, outcomes.clone())?;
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

/// Anchoring is the stream's, so the images become a video of two frames.
fn track_anchored(
    context: &Context,
    [a, b]: [&PlaneBuf; 2],
    starts: &[Point],
    guesses: &[Point],
    track: &TrackSettings,
) -> Result<Vec<Outcome>> {
    let mut settings = TrackStreamSettings::default();
    (settings.track, settings.anchor, settings.top_up) = (*track, true, false);
    let mut stream = context.track_stream_from(a.size(), starts, &settings)?;
    let guesses: Vec<_> = (0..).zip(guesses.iter().copied()).collect();
    let mut results = Vec::from_iter(stream.push(a)?);
    results.extend(stream.push_guided(b, &guesses)?);
    results.extend(stream.finish()?);

    // A point that starts outside the frame is reported there, and not again.
    let mut outcomes: Vec<_> = (results[0].tracks.iter())
        .map(|point| Outcome::of_video(point.id, point))
        .collect();
    for point in &results[1].tracks {
        outcomes[point.id as usize] = Outcome::of_video(point.id, point);
    }
    Ok(outcomes)
}

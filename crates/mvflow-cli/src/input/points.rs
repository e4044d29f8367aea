//! Lists of points.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mvflow::limits::MAX_POINTS;
use mvflow::{Point, TrackStatus};

use super::table::{Row, Schema, Table};
use crate::output::{CORNER_COLUMNS, TRACK_COLUMNS};
use crate::report::note;

const SCHEMA: Schema = Schema {
    required: &["x", "y"],
    headerless: |row| match row {
        [_, _] => Some(&["x", "y"]),
        // A score is a fraction, which tells it from the y of a list that starts with ids.
        [_, _, score] if score.parse().is_ok_and(|s: f32| s > 0.0 && s < 1.0) => {
            Some(CORNER_COLUMNS)
        }
        _ => (row.len() == TRACK_COLUMNS.len()).then_some(TRACK_COLUMNS),
    },
};

/// One row of a list of points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ListedPoint {
    /// Its id in the output of `track`; in any other list, its place from 0.
    pub id: u64,
    pub position: Point,
    /// Why `track` lost it, if it did. Such a position means little, so the point stays lost.
    pub lost: Option<TrackStatus>,
}

/// Reads a list of points. Of `track` output, it takes the rows of `frame`, or of the last frame.
pub fn read_points(path: &Path, frame: Option<u64>) -> Result<Vec<ListedPoint>> {
    let read = || parse(File::open(path)?, frame);
    read().with_context(|| format!("cannot read the points in {}", path.display()))
}

/// The columns that tell the output of `track` from other lists.
#[derive(Clone, Copy)]
struct TrackColumns {
    frame: usize,
    id: usize,
    status: usize,
}

impl TrackColumns {
    fn find(table: &Table) -> Result<Option<Self>> {
        let [frame, id, status] = ["frame", "id", "status"].map(|name| table.column(name));
        let columns = frame?.zip(id?).zip(status?);
        Ok(columns.map(|((frame, id), status)| Self { frame, id, status }))
    }

    fn status(self, row: &Row<'_>) -> Result<TrackStatus> {
        let text = row.text(self.status);
        ((0..).map_while(TrackStatus::from_code))
            .find(|status| status.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| row.refuse(self.status, "is not a status that track writes"))
    }
}

pub(super) fn parse(bytes: impl Read + 'static, wanted: Option<u64>) -> Result<Vec<ListedPoint>> {
    let mut table = Table::new(bytes, &SCHEMA)?;
    let (x, y) = (table.required("x")?, table.required("y")?);
    let track_columns = TrackColumns::find(&table)?;
    let mut points = Vec::new();
    let (mut chosen, mut has_other_frames) = (wanted, false);
    while let Some(row) = table.next_row()? {
        let mut point = ListedPoint {
            id: points.len() as u64,
            position: Point::new(row.number(x)? as f32, row.number(y)? as f32),
            lost: None,
        };
        if let Some(columns) = track_columns {
            let frame = Some(row.whole(columns.frame)?);
            has_other_frames |= chosen.is_some() && frame != chosen;
            if wanted.is_none() && frame > chosen {
                chosen = frame;
                points.clear();
            }
            if frame != chosen {
                continue;
            }
            point.id = row.whole(columns.id)?;
            point.lost = Some(columns.status(&row)?).filter(|&s| s != TrackStatus::Tracked);
        }
        ensure!(
            points.len() < MAX_POINTS,
            "line {}: there are more than {MAX_POINTS} points",
            row.line
        );
        points.push(point);
    }
    match (wanted, chosen) {
        (Some(frame), _) => ensure!(
            track_columns.is_some() && !points.is_empty(),
            "--points-frame is {frame}, but this is not output of track with rows for that frame"
        ),
        (None, Some(frame)) if has_other_frames => {
            note!(
                "note: taking the points of the last frame, {frame}; --points-frame picks another"
            );
        }
        _ => {}
    }
    Ok(points)
}

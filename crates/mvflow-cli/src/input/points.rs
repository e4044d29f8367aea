//! Lists of points.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mvflow::limits::MAX_POINTS;
use mvflow::{Point, TrackStatus};

use super::PointId;
use super::table::{Row, Schema, Table};
use crate::columns::{ANCHORED_TRACK_COLUMNS, CORNER_COLUMNS, TRACK_COLUMNS, VIDEO_TRACK_COLUMNS};
use crate::report::{count, note};

const SCHEMA: Schema = Schema {
    required: &["x", "y"],
    headerless: |row| match row {
        [_, _] => Some(&["x", "y"]),
        // A score is a fraction, which tells it from the y of a list that starts with ids.
        [_, _, score] if score.parse().is_ok_and(|s: f32| s > 0.0 && s < 1.0) => {
            Some(CORNER_COLUMNS)
        }
        _ => [TRACK_COLUMNS, VIDEO_TRACK_COLUMNS, ANCHORED_TRACK_COLUMNS]
            .into_iter()
            .find(|columns| columns.len() == row.len()),
    },
};

/// One row of a list of points.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedPoint {
    /// What the column `id` says; without one, its place from 0.
    pub id: PointId,
    pub position: Point,
    /// Why `track` lost it, if it did. Such a position means little, so the point stays lost.
    pub lost: Option<TrackStatus>,
}

pub struct PointList {
    pub points: Vec<ListedPoint>,
    /// Whether the table has a column `id`.
    has_ids: bool,
}

impl PointList {
    /// Takes these as guesses, and gives the one for each of `starts`, if it has one. They pair by
    /// id, or by row if the guesses have no ids.
    pub fn guesses_for(&self, starts: &Self) -> Result<Vec<Option<Point>>> {
        let live = |guess: &ListedPoint| guess.lost.is_none().then_some(guess.position);
        if !self.has_ids {
            ensure!(
                self.points.len() == starts.points.len(),
                "--guesses has {} for {}; without a column id, they pair by row",
                count(self.points.len(), "row"),
                count(starts.points.len(), "point")
            );
            return Ok(self.points.iter().map(live).collect());
        }
        let mut unused: HashMap<_, _> = self.points.iter().map(|row| (&row.id, row)).collect();
        let guesses = (starts.points.iter())
            .map(|point| unused.remove(&point.id).and_then(live))
            .collect();
        let paired = self.points.len() - unused.len();
        if let Some(stray) = self.points.iter().find(|row| unused.contains_key(&row.id)) {
            let finding = format!("--guesses has the id {}, which no point has", stray.id);
            ensure!(
                starts.has_ids,
                "{finding}: without a column id, --points counts from 0"
            );
            ensure!(paired > 0, "{finding}, and none that a point has");
            note!("note: {finding}; such guesses are left out");
        }
        if let unguided @ 1.. = starts.points.len() - paired {
            note!("note: no guess for {}", count(unguided, "point"));
        }
        Ok(guesses)
    }
}

/// Reads a list of points. Of `track` output, it takes the rows of `frame`, or of the last frame.
pub fn read_points(path: &Path, frame: Option<u64>) -> Result<PointList> {
    let read = || parse(File::open(path)?, frame);
    read().with_context(|| format!("cannot read the points in {}", path.display()))
}

/// The columns that tell the output of `track` from other lists.
#[derive(Clone, Copy)]
struct TrackColumns {
    frame: usize,
    status: usize,
}

impl TrackColumns {
    fn find(table: &Table) -> Result<Option<Self>> {
        let [frame, id, status] = ["frame", "id", "status"].map(|name| table.column(name));
        let columns = id?.and(frame?.zip(status?));
        Ok(columns.map(|(frame, status)| Self { frame, status }))
    }

    fn status(self, row: &Row<'_>) -> Result<TrackStatus> {
        let text = row.text(self.status);
        ((0..).map_while(TrackStatus::from_code))
            .find(|status| status.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| row.refuse(self.status, "is not a status that track writes"))
    }
}

pub(super) fn parse(bytes: impl Read + 'static, wanted: Option<u64>) -> Result<PointList> {
    let mut table = Table::new(bytes, &SCHEMA)?;
    let (x, y) = (table.required("x")?, table.required("y")?);
    let track_columns = TrackColumns::find(&table)?;
    let id_column = table.column("id")?;
    let (mut points, mut ids) = (Vec::new(), HashSet::new());
    let (mut chosen, mut has_other_frames) = (wanted, false);
    while let Some(row) = table.next_row()? {
        let mut point = ListedPoint {
            id: PointId::Number(points.len() as u64),
            position: Point::new(row.number(x)? as f32, row.number(y)? as f32),
            lost: None,
        };
        if let Some(columns) = track_columns {
            let frame = Some(row.whole(columns.frame)?);
            has_other_frames |= chosen.is_some() && frame != chosen;
            if wanted.is_none() && frame > chosen {
                chosen = frame;
                points.clear();
                ids.clear();
            }
            if frame != chosen {
                continue;
            }
            point.lost = Some(columns.status(&row)?).filter(|&s| s != TrackStatus::Tracked);
        }
        if let Some(column) = id_column {
            if row.text(column).contains(char::REPLACEMENT_CHARACTER) {
                return Err(row.refuse(column, "is not Unicode; save the table as UTF-8"));
            }
            point.id = PointId::parse(row.text(column));
            if row.text(column).is_empty() || !ids.insert(point.id.clone()) {
                return Err(row.refuse(column, "an earlier point has too"));
            }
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
    Ok(PointList {
        points,
        has_ids: id_column.is_some(),
    })
}

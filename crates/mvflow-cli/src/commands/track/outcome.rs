//! The rows that `mvflow track` writes.

use anyhow::Result;
use mvflow::{AnchorMatch, Point, Track, VideoTrack};

use crate::columns::{ANCHORED_TRACK_COLUMNS, TRACK_COLUMNS, VIDEO_TRACK_COLUMNS};
use crate::input::{ListedPoint, PointId};
use crate::output::{Outputs, Rows};

/// One row of the output, but for its frame.
#[derive(Clone)]
pub struct Outcome {
    id: PointId,
    track: Track,
    age: u32,
    anchor: Option<AnchorMatch>,
}

impl Outcome {
    /// Of a point in the second of two images.
    pub fn of_pair(id: u64, track: Track) -> Self {
        Self {
            id: PointId::Number(id),
            track,
            age: 1,
            anchor: None,
        }
    }

    pub fn of_video(id: u64, point: &VideoTrack) -> Self {
        Self {
            id: PointId::Number(id),
            track: Track::new(point.position, point.status, point.error),
            age: point.age,
            anchor: point.anchor,
        }
    }

    /// The tracker's result as one for `point`: with its id, and still lost if it was.
    pub fn of(self, point: &ListedPoint) -> Self {
        Self {
            id: point.id.clone(),
            track: (point.lost)
                .map_or(self.track, |status| Track::new(point.position, status, 0.0)),
            ..self
        }
    }

    pub fn live_position(&self) -> Option<Point> {
        self.track.is_tracked().then_some(self.track.position)
    }

    fn common_values(&self, frame: u64) -> (u64, PointId, f32, f32, String, f32) {
        let Track {
            position,
            status,
            error,
            ..
        } = self.track;
        (
            frame,
            self.id.clone(),
            position.x,
            position.y,
            status.to_string(),
            error,
        )
    }

    /// They are empty for a point without an anchor.
    fn anchor_values(&self) -> (Option<u32>, Option<u8>, Option<f32>, [Option<f32>; 4]) {
        let anchor = self.anchor;
        (
            anchor.map(|found| found.age),
            anchor.map(|found| found.is_matched.into()),
            anchor.map(|found| found.correlation),
            std::array::from_fn(|entry| anchor.map(|found| found.warp[entry / 2][entry % 2])),
        )
    }
}

/// Each has the columns of the one before, and more.
#[derive(Clone, Copy)]
pub enum Columns {
    Pair,
    Video,
    Anchored,
}

pub struct TrackRows {
    rows: Rows,
    columns: Columns,
}

impl TrackRows {
    /// `None` if no CSV was asked for.
    pub fn open(outputs: &Outputs, columns: Columns) -> Result<Option<Self>> {
        let names = match columns {
            Columns::Pair => TRACK_COLUMNS,
            Columns::Video => VIDEO_TRACK_COLUMNS,
            Columns::Anchored => ANCHORED_TRACK_COLUMNS,
        };
        Ok(outputs.rows(names)?.map(|rows| Self { rows, columns }))
    }

    pub fn write(&mut self, frame: u64, outcomes: Vec<Outcome>) -> Result<()> {
        let columns = self.columns;
        self.rows.write_with(move |text| {
            let all = outcomes.iter();
            match columns {
                Columns::Pair => text.add(all.map(|one| one.common_values(frame))),
                Columns::Video => text.add(all.map(|one| (one.common_values(frame), one.age))),
                Columns::Anchored => text
                    .add(all.map(|one| (one.common_values(frame), one.age, one.anchor_values()))),
            }
        })
    }
}

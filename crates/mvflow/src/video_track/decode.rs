//! Putting a frame's results together from what the GPU wrote.

use mvflow_core::anchor::AnchorMatch;
use mvflow_core::video_track::VideoTrack;
use mvflow_core::{Error, Result};
use mvflow_shaders::anchor::AnchorRecord;
use mvflow_shaders::track::TrackRecord;
use mvflow_shaders::video_track::{HEADER_BYTES, VideoTrackRecord};

use crate::engine::{Download, Readback};
use crate::track::decode_tracks;

/// Each may be longer than what it holds.
pub(super) struct Downloads {
    pub report: Download<u32>,
    /// For the points that were followed, which lead the report.
    pub anchors: Option<Download<AnchorRecord>>,
    /// For the live points, in the right frame.
    pub matches: Option<Download<TrackRecord>>,
}

impl Downloads {
    pub fn decode(&self, readback: &Readback<'_>) -> Result<Vec<VideoTrack>> {
        let (header, records) = readback.get(&self.report).split_at(HEADER_BYTES / 4);
        let records: &[VideoTrackRecord] =
            leading(bytemuck::cast_slice(records), header[0] as usize)?;
        let tracks = decode_tracks(
            records
                .iter()
                .map(|record| bytemuck::cast(record.track_bits)),
        )?;
        let label = |(record, track): (&VideoTrackRecord, _)| {
            let id = u64::from(record.id[1]) << 32 | u64::from(record.id[0]);
            VideoTrack::new(id, record.age, track)
        };
        let mut points: Vec<_> = records.iter().zip(tracks).map(label).collect();

        if let Some(anchors) = &self.anchors {
            for (point, found) in points.iter_mut().zip(readback.get(anchors)) {
                point.anchor = (point.is_tracked() && point.age > 0 && found.age > 0).then(|| {
                    AnchorMatch::from_fixed(
                        found.warp,
                        found.correlation,
                        found.age,
                        found.is_matched != 0,
                    )
                });
            }
        }
        if let Some(matches) = &self.matches {
            let count = points.iter().filter(|point| point.is_tracked()).count();
            let matches = decode_tracks(leading(readback.get(matches), count)?.iter().copied())?;
            let alive = points.iter_mut().filter(|point| point.is_tracked());
            alive
                .zip(matches)
                .for_each(|(point, found)| point.right = Some(found));
        }
        Ok(points)
    }
}

fn leading<T>(records: &[T], count: usize) -> Result<&[T]> {
    let too_many = || {
        Error::Device(format!(
            "the tracker reported {count} points, more than it can have"
        ))
    };
    records.get(..count).ok_or_else(too_many)
}

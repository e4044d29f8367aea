//! Reading the tracker's records.

use mvflow_core::track::{Track, TrackStatus};
use mvflow_core::{Error, Point, Result};
use mvflow_shaders::track::TrackRecord;

/// What the GPU wrote, as tracks. A status that no shader writes is the device's failure.
pub(crate) fn decode_tracks(records: impl Iterator<Item = TrackRecord>) -> Result<Vec<Track>> {
    // The refusal comes after the loop: a branch out of it makes 10,000 points take five times as long.
    let mut are_known = true;
    let decode = |record: TrackRecord| {
        let ([x, y], status) = (record.position, TrackStatus::from_code(record.status));
        are_known &= status.is_some();
        Track::new(
            Point::new(x, y),
            status.unwrap_or(TrackStatus::Inconsistent),
            record.error,
        )
    };
    let tracks = records.map(decode).collect();
    let unknown = || Error::Device("the tracker wrote an unknown status".to_owned());
    are_known.then_some(tracks).ok_or_else(unknown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_status_is_the_devices_failure() {
        let decode = |status| {
            decode_tracks([0, status, 0].into_iter().map(|status| TrackRecord {
                status,
                ..Default::default()
            }))
        };
        assert_eq!(decode(3).unwrap()[1].status, TrackStatus::Inconsistent);
        assert!(matches!(decode(99), Err(Error::Device(_))));
    }
}

//! A thousand points kept alive through a stream.

use anyhow::{Result, ensure};
use mvflow::{FrameTracks, TrackStreamSettings};

use super::Row;
use crate::bench::{Bench, Timing};

pub const ROWS: &[Row] = &[("stream_track", stream_track)];

fn stream_track(bench: &Bench<'_>) -> Result<Timing> {
    let settings = TrackStreamSettings::classic();
    bench.stream(
        |context| context.track_stream(bench.input.a.size(), &settings),
        |frames| {
            let found = frames[0].tracks.len();
            ensure!(found > 0, "no corners were found");
            for FrameTracks { frame, tracks, .. } in &frames[1..] {
                let kept = tracks
                    .iter()
                    .filter(|track| track.age > 0 && track.is_tracked())
                    .count();
                ensure!(
                    10 * kept >= 9 * found,
                    "frame {frame} kept only {kept} of {found} points"
                );
            }
            Ok(())
        },
    )
}

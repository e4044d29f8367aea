//! A thousand points kept alive through a stream.

use anyhow::{Result, ensure};
use mvflow::{FrameTracks, TrackStreamSettings};

use super::Row;
use crate::bench::{Bench, Timing};

pub const ROWS: &[Row] = &[
    ("stream_track", |bench| stream_track(bench, false)),
    ("stream_anchor", |bench| stream_track(bench, true)),
];

fn stream_track(bench: &Bench<'_>, anchor: bool) -> Result<Timing> {
    let mut settings = TrackStreamSettings::classic();
    settings.anchor = anchor;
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
                let matches = tracks.iter().filter_map(|track| track.anchor);
                let matched = matches.filter(|found| found.is_matched).count();
                ensure!(
                    !anchor || 2 * matched >= kept,
                    "frame {frame} matched only {matched} of {kept} anchors"
                );
            }
            Ok(())
        },
    )
}

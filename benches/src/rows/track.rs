//! Both pyramids, and the classic tracker on the strongest 1,000 points or on all of them.

use anyhow::{Result, ensure};
use mvflow::{Track, TrackSettings};

use super::Row;
use crate::bench::{Bench, Fresh, Timing};

pub const ROWS: &[Row] = &[
    ("track_1k", |bench| classic(bench, 1000)),
    ("track_10k", |bench| classic(bench, usize::MAX)),
];

fn classic(bench: &Bench<'_>, most: usize) -> Result<Timing> {
    let points = &bench.input.points[..most.min(bench.input.points.len())];
    bench.call(
        Fresh::Both,
        |context, first, second| {
            context.track_points(first, second, points, &TrackSettings::classic())
        },
        |tracks| check_against_opencv(bench, tracks),
    )
}

fn check_against_opencv(bench: &Bench<'_>, tracks: &[Track]) -> Result<()> {
    let Some(folder) = &bench.input.references else {
        return Ok(());
    };
    let rows = csv::Reader::from_path(folder.join("opencv-tracks.csv"))?.into_deserialize();
    let expected = rows.collect::<Result<Vec<(f32, f32, u8, f32)>, _>>()?;
    let near = tracks
        .iter()
        .zip(expected.iter().cycle())
        .filter(|(track, (x, y, ..))| (track.position.x - x).hypot(track.position.y - y) <= 0.1)
        .count();
    ensure!(
        100 * near >= 99 * tracks.len(),
        "only {near} of {} tracks are within 0.1 px of OpenCV's",
        tracks.len()
    );
    Ok(())
}

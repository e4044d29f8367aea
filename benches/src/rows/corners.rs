//! A thousand corners of one frame.

use anyhow::{Result, ensure};
use mvflow::CornerSettings;

use super::Row;
use crate::bench::{Bench, Fresh, Timing};

pub const ROWS: &[Row] = &[("corners", corners)];

fn corners(bench: &Bench<'_>) -> Result<Timing> {
    let settings = CornerSettings::default();
    bench.call(
        Fresh::First,
        |context, frame, _| context.detect_corners(frame, &settings),
        |corners| {
            // Resized frames may hold fewer.
            let expected = if bench.input.references.is_some() {
                settings.max_corners
            } else {
                1
            };
            ensure!(
                corners.len() >= expected,
                "only {} corners were found",
                corners.len()
            );
            Ok(())
        },
    )
}

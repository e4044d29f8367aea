//! The corners of one frame: the best thousand, and the best of each cell of a grid.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use mvflow::{Corner, CornerSettings, Point, Size};

use super::Row;
use crate::bench::{Bench, Fresh, Timing};

pub const ROWS: &[Row] = &[("corners", corners), ("corners_grid", corners_grid)];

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

/// The best corner of each cell of about 32 pixels.
fn corners_grid(bench: &Bench<'_>) -> Result<Timing> {
    let size = bench.input.a.size();
    let cells = |length: u32| length.div_ceil(32).min(CornerSettings::MAX_GRID);
    let grid = Size::new(cells(size.width), cells(size.height));
    let mut settings = CornerSettings::default();
    (settings.grid, settings.max_corners, settings.min_distance) = (Some(grid), grid.area(), 0.0);
    bench.call(
        Fresh::First,
        |context, frame, _| context.detect_corners(frame, &settings),
        |corners| {
            let cell_of = |corner: &Corner| {
                let Point { x, y } = corner.position;
                [
                    x as u32 * grid.width / size.width,
                    y as u32 * grid.height / size.height,
                ]
            };
            let filled = corners.iter().map(cell_of).collect::<HashSet<_>>().len();
            ensure!(
                filled == corners.len() && 4 * filled >= grid.area(),
                "{} corners fill {filled} of {} cells",
                corners.len(),
                grid.area()
            );
            Ok(())
        },
    )
}

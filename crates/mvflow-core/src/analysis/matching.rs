//! How alike two thumbnails are when no points were tracked between them.

use std::ops::Range;

use super::area::Area;
use super::thumbnail::{Moments, Thumbnail};

/// Unrelated shots stay under this correlation, however well they are matched.
pub(super) const SAME_PICTURE: f64 = 0.85;

/// The area is shifted as a whole by up to one in this many of its columns, and as far up and down.
/// More follows faster motion, and makes unrelated pictures more alike.
const REACH_ONE_IN: usize = 8;

/// Steps of that search on each side of no shift.
const STEPS: isize = 4;

/// The area is then cut into this many tiles across and down, which each find their own shift.
const TILES: usize = 3;

/// The correlation of two thumbnails within `area`, once each tile is moved to its best match.
pub(super) fn matched_correlation([first, second]: [&Thumbnail; 2], area: &Area) -> f64 {
    let width = first.size.width as usize;
    // Every second row of a blurred thumbnail says as much as all of them.
    let overlap = |[columns, rows]: &[Range<usize>; 2], [dx, dy]: [isize; 2]| {
        let staying = |part: &Range<usize>, whole: &Range<usize>, by: isize| {
            part.start.max(whole.start.saturating_add_signed(-by))
                ..part.end.min(whole.end.saturating_add_signed(-by))
        };
        let columns = staying(columns, &area.columns, dx);
        let mut moments = Moments::default();
        for y in staying(rows, &area.rows, dy)
            .step_by(2)
            .filter(|_| !columns.is_empty())
        {
            let start = y * width + columns.start;
            let moved = start.saturating_add_signed(dy * width.cast_signed() + dx);
            moments.add_rows([
                &first.pixels[start..][..columns.len()],
                &second.pixels[moved..][..columns.len()],
            ]);
        }
        moments
    };
    let best = |part: &[Range<usize>; 2],
                centre: [isize; 2],
                [steps_x, steps_y]: [isize; 2],
                step: isize| {
        let rows = -steps_y..=steps_y;
        let shifts = rows.flat_map(|y| {
            (-steps_x..=steps_x).map(move |x| [centre[0] + x * step, centre[1] + y * step])
        });
        let scored = shifts.map(|shift| (overlap(part, shift).correlation(), shift));
        scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(centre, |(_, shift)| shift)
    };

    let step = area
        .columns
        .len()
        .div_ceil(REACH_ONE_IN * STEPS as usize)
        .cast_signed();
    let steps_y = STEPS.min(area.rows.len().cast_signed() / (4 * step));
    let shared = best(
        &[area.columns.clone(), area.rows.clone()],
        [0, 0],
        [STEPS, steps_y],
        step,
    );
    let cut = |range: &Range<usize>, tile: usize| {
        range.start + range.len() * tile / TILES..range.start + range.len() * (tile + 1) / TILES
    };
    let mut matched = Moments::default();
    for tile in 0..TILES * TILES {
        let tile = [
            cut(&area.columns, tile % TILES),
            cut(&area.rows, tile / TILES),
        ];
        matched.merge(overlap(&tile, best(&tile, shared, [step.min(2); 2], 1)));
    }
    matched.correlation()
}

//! Turns the hardware's matches into a field.
//!
//! The hardware's scores include its costs and are on a scale that depends on the driver, so each
//! distortion is measured again here, as the other back ends define it.

use mvflow_core::search::{
    BlockField, Metric, MotionVector, SearchMethod, SearchRequest, VectorCost,
};
use mvflow_core::{Plane, Result, Size};

use crate::engine::{MACROBLOCK, Match, positions};
use crate::window::Offset;

/// The predictor of the block that holds a pixel, to the nearest whole pixel.
pub(crate) fn window_centre(request: &SearchRequest<'_>, [x, y]: [u32; 2]) -> Offset {
    let (settings, frame) = (request.settings(), request.source().size());
    let side = settings
        .partitions
        .map_or(settings.block.side(), |_| MACROBLOCK);
    let index = y / side * settings.predictor_grid(frame).width + x / side;
    let predictor = request
        .predictors()
        .map_or(MotionVector::ZERO, |all| all[index as usize]);
    [predictor.x, predictor.y].map(|n| (i32::from(n.saturating_add(2))) >> 2)
}

/// Takes a match for each cell of the frame, in reading order.
pub(crate) fn measure(request: &SearchRequest<'_>, matches: Vec<Match>) -> Result<BlockField> {
    let (settings, frame) = (request.settings(), request.source().size());
    let side = settings.cell().side();
    let grid = frame.cells(side);
    let mut measured: Vec<(MotionVector, u32)> = Vec::with_capacity(matches.len());
    for (cell, found) in positions(grid).zip(&matches) {
        let ([x, y], part) = (cell.map(|n| n * side), found.shape.size());
        let corner = [x - x % part.width, y - y % part.height];
        let first_cell = (corner[1] / side * grid.width + corner[0] / side) as usize;
        let earlier = measured.get(first_cell).copied();
        measured.push(earlier.unwrap_or_else(|| measure_part(request, corner, found)));
    }
    let (vectors, distortions) = measured.into_iter().unzip();
    let field = BlockField::new(frame, settings.cell(), vectors, distortions)?;
    match settings.partitions {
        Some(_) => field.with_shapes(matches.iter().map(|found| found.shape).collect()),
        None => Ok(field),
    }
}

/// Without a cost, the hardware breaks a tie towards the window's corner. Preferring the centre
/// whenever it matches as well keeps flat areas still.
fn measure_part(
    request: &SearchRequest<'_>,
    corner: [u32; 2],
    found: &Match,
) -> (MotionVector, u32) {
    let settings = request.settings();
    let at = |vector| {
        let (source, reference) = (request.source(), request.reference());
        let size = found.shape.size();
        (
            vector,
            distortion(source, reference, corner, size, vector, settings.metric),
        )
    };
    let moved = at(found.vector);
    let [x, y] = window_centre(request, corner);
    let centre = MotionVector::new(4 * x as i16, 4 * y as i16);
    let centre_is_searched = matches!(settings.method,
        SearchMethod::Exhaustive(window) if window.x().contains(&0) && window.y().contains(&0));
    if settings.cost != VectorCost::NONE || !centre_is_searched || centre == found.vector {
        return moved;
    }
    std::cmp::min_by_key(at(centre), moved, |&(_, distortion)| distortion)
}

fn distortion(
    source: Plane<'_>,
    reference: Plane<'_>,
    [left, top]: [u32; 2],
    size: Size,
    vector: MotionVector,
    metric: Metric,
) -> u32 {
    let pixel = |plane: Plane<'_>, x: i32, y: i32| {
        let row = plane.row(y.clamp(0, plane.size().height as i32 - 1) as u32);
        i32::from(row[x.clamp(0, row.len() as i32 - 1) as usize])
    };
    let difference = |x: u32, y: u32| {
        let (x, y) = ((left + x) as i32, (top + y) as i32);
        let (u, v) = (x + i32::from(vector.x >> 2), y + i32::from(vector.y >> 2));
        let (fx, fy) = (i32::from(vector.x & 3), i32::from(vector.y & 3));
        let row = |v| (4 - fx) * pixel(reference, u, v) + fx * pixel(reference, u + 1, v);
        pixel(source, x, y) - (((4 - fy) * row(v) + fy * row(v + 1) + 8) >> 4)
    };
    if metric == Metric::Sad {
        return positions(size)
            .map(|[x, y]| difference(x, y).unsigned_abs())
            .sum();
    }
    let step = |[a, b, c, d]: [i32; 4]| {
        let details = [a - b + c - d, a + b - c - d, a - b - c + d];
        (
            a + b + c + d,
            details.map(i32::unsigned_abs).iter().sum::<u32>(),
        )
    };
    const QUAD: [[u32; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];
    let blocks = positions(size.cells(4)).map(|[x, y]| {
        let fine = QUAD.map(|[i, j]| {
            step(QUAD.map(|[k, l]| difference(4 * x + 2 * i + k, 4 * y + 2 * j + l)))
        });
        let (mean, coarse) = step(fine.map(|(sum, _)| sum));
        let fine: u32 = fine.iter().map(|(_, details)| details).sum();
        (2 * fine + coarse + mean.unsigned_abs() + 2) >> 2
    });
    blocks.sum()
}

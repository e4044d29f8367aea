//! Turns the hardware's matches into a field.
//!
//! The hardware's scores include its costs and are on a scale that depends on the driver, so each
//! distortion is measured again here, by the code that defines it for the other back ends.

use mvflow_core::Result;
use mvflow_core::search::{BlockField, MotionVector, SearchMethod, SearchRequest, VectorCost};
use mvflow_cpu::pyramid::Pyramid;
use mvflow_cpu::search::{measure, window_centre};

use crate::engine::{Match, positions};
use crate::window::Offset;

/// The centre of each cell's window, in reading order.
pub(crate) fn centres(request: &SearchRequest<'_>) -> Vec<Offset> {
    let (settings, frame) = (request.settings(), request.source().size());
    let grid = frame.cells(settings.cell().side());
    let Some(predictors) = request.predictors() else {
        return vec![[0, 0]; grid.area()];
    };
    let cells_a_block = settings.predictor_block().side() / settings.cell().side();
    let columns = settings.predictor_grid(frame).width;
    let centre = |cell: [u32; 2]| {
        let block @ [x, y] = cell.map(|n| n / cells_a_block);
        window_centre(
            frame,
            settings,
            block,
            predictors[(y * columns + x) as usize],
        )
    };
    positions(grid).map(centre).collect()
}

/// Takes a match and a window's centre for each cell of the frame.
pub(crate) fn assemble(
    request: &SearchRequest<'_>,
    matches: &[Match],
    centres: &[Offset],
) -> Result<BlockField> {
    let settings = request.settings();
    let [source, reference] = [request.source(), request.reference()].map(Pyramid::new);
    let shapes: Option<Vec<_>> =
        (settings.partitions).map(|_| matches.iter().map(|found| found.shape).collect());
    let field_of =
        |vectors: Vec<_>| measure(&source, &reference, settings, &vectors, shapes.as_deref());

    let moved = field_of(matches.iter().map(|found| found.vector).collect());
    let centre_is_searched = matches!(settings.method,
        SearchMethod::Exhaustive(window) if window.x().contains(&0) && window.y().contains(&0));
    if settings.cost != VectorCost::NONE || !centre_is_searched {
        return Ok(moved);
    }

    // Without a cost, the hardware gives a tie to the first offset on its path, which need not be
    // the centre. Preferring the centre wherever it matches as well keeps flat areas still.
    let quarter_pixels = |&[x, y]: &Offset| MotionVector::new(4 * x as i16, 4 * y as i16);
    let still = field_of(centres.iter().map(quarter_pixels).collect());
    let better = |cell: usize| {
        let field = std::cmp::min_by_key(&still, &moved, |field| field.distortions()[cell]);
        (field.vectors()[cell], field.distortions()[cell])
    };
    let (vectors, distortions) = (0..matches.len()).map(better).unzip();
    let field = BlockField::new(moved.frame_size(), moved.cell(), vectors, distortions)?;
    match shapes {
        Some(shapes) => field.with_shapes(shapes),
        None => Ok(field),
    }
}

//! The last step of every search: half and quarter pixels, and the distortion of the winner.

use mvflow_core::Size;
use mvflow_core::search::{BlockField, BlockSize, MotionVector, Shape, Subpel};

use super::cost::vector_cost;
use super::diamond::RING;
use super::metric::distortion;
use super::{Match, Matches, Pair, Scene, add, map_cells};

pub(super) fn refine(
    scene: &Scene,
    matches: &Matches,
    subpel: Subpel,
    frame: Size,
    cell: BlockSize,
) -> BlockField {
    let side = scene.blocks.layer.side;
    let size_at = |cell| (matches.at(cell).shape).map_or(Size::new(side, side), Shape::size);
    // The top-left cell of the part that a cell lies in.
    let leader = |[x, y]: Pair| {
        let size = size_at([x, y]);
        [
            x & -((size.width / side) as i32),
            y & -((size.height / side) as i32),
        ]
    };
    let refined = map_cells(matches.grid, |cell| {
        let size = size_at(cell);
        let refine_part = match (size.width, size.height) {
            (16, 16) => refine_part::<16, 16>,
            (16, _) => refine_part::<16, 8>,
            (8, 16) => refine_part::<8, 16>,
            (8, 8) => refine_part::<8, 8>,
            (8, _) => refine_part::<8, 4>,
            (_, 8) => refine_part::<4, 8>,
            _ => refine_part::<4, 4>,
        };
        (leader(cell) == cell)
            .then(|| refine_part(scene, scene.blocks.origin(cell), matches.at(cell), subpel))
    });
    let (vectors, distortions) = map_cells(matches.grid, |cell| {
        let [x, y] = leader(cell);
        refined[(y * matches.grid.width as i32 + x) as usize].expect("leaders are refined")
    })
    .into_iter()
    .unzip();
    let field = BlockField::new(frame, cell, vectors, distortions);
    match matches.cells.iter().map(|cell| cell.shape).collect() {
        Some(shapes) => field.and_then(|field| field.with_shapes(shapes)),
        None => field,
    }
    .expect("the last pass has the grid of the result")
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn refine_part<const W: usize, const H: usize>(
    scene: &Scene,
    origin: Pair,
    start: &Match,
    subpel: Subpel,
) -> (MotionVector, u32) {
    let level = scene.blocks.layer.level;
    let source = scene.source.patch::<W, H>(origin);
    let mut best = (u32::MAX, start.vector, 0);
    for (step, ring) in [(4, &[[0, 0]][..]), (2, &RING), (1, &RING)] {
        if step < subpel.step() as i32 {
            break;
        }
        let centre = best.1;
        for [x, y] in ring {
            let vector = add(centre, [(x * step) << level, (y * step) << level]);
            let patch = (scene.reference).sample(origin, [vector[0] >> level, vector[1] >> level]);
            let distortion = distortion(scene.blocks.layer.metric, &source, &patch);
            let total = distortion + vector_cost(&scene.blocks.layer.cost, vector, start.predictor);
            if total < best.0 {
                best = (total, vector, distortion);
            }
        }
    }
    let (_, [x, y], distortion) = best;
    (MotionVector::new(x as i16, y as i16), distortion)
}

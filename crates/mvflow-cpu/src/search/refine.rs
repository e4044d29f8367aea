//! The last step of every search: half and quarter pixels, and the distortion of the winner.

use std::hint::select_unpredictable;

use mvflow_core::Size;
use mvflow_core::search::pattern::RING;
use mvflow_core::search::schedule::Finish;
use mvflow_core::search::{BlockField, BlockSize, Shape, Subpel};

use super::cost::{cheapest_vector, vector_cost, vector_costs};
use super::lanes::Lanes;
use super::matcher::{Matcher, cheapest};
use super::patch::patch_of;
use super::{Match, Matches, Pair, Scene, add, map_cells, motion_vector, tuned};

/// A block's or part's final vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Refined {
    pub(super) vector: Pair,
    pub(super) distortion: u32,
    pub(super) total: u32,
}

pub(super) fn refine(scene: &Scene, matches: &Matches, finish: &Finish, frame: Size) -> BlockField {
    let layer = &scene.blocks.layer;
    let shapes: Option<Vec<_>> = matches.cells.iter().map(|cell| cell.shape).collect();
    let cells = match scene.simd().filter(|_| shapes.is_none()) {
        Some(simd) => tuned::refine(simd, scene, matches, finish.subpel),
        None => refine_parts(scene, matches, finish.subpel),
    };

    let cell = BlockSize::with_side(layer.span()).expect("a result's cells are blocks");
    let vectors = cells.iter().map(|cell| motion_vector(cell.vector));
    let distortions = cells.iter().map(|cell| cell.distortion);
    let mut field = BlockField::new(frame, cell, vectors.collect(), distortions.collect());
    if let Some(shapes) = shapes {
        field = field.and_then(|field| field.with_shapes(shapes));
    }
    if finish.report_costs {
        let totals = cells.iter().map(|cell| cell.total);
        let predictors = (matches.cells.iter())
            .map(|cell| motion_vector(cheapest_vector(&layer.cost, cell.predictor)));
        field = field.and_then(|field| field.with_costs(totals.collect(), predictors.collect()));
    }
    field.expect("the last pass has the grid of the result")
}

/// Each cell has the result of the block or part that it lies in.
pub(super) fn refine_parts(scene: &Scene, matches: &Matches, subpel: Subpel) -> Vec<Refined> {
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
    let parts = map_cells(matches.grid, |cell| {
        let size = size_at(cell);
        let refine_part = match (size.width, size.height) {
            (64, _) => refine_part::<64, 64>,
            (32, _) => refine_part::<32, 32>,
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
    let columns = matches.grid.width as i32;
    let part_of = |[x, y]: Pair| parts[(y * columns + x) as usize].expect("leaders are refined");
    (parts.iter().zip(0..))
        .map(|(part, index)| {
            part.unwrap_or_else(|| part_of(leader([index % columns, index / columns])))
        })
        .collect()
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn refine_part<const W: usize, const H: usize>(
    scene: &Scene,
    origin: Pair,
    start: &Match,
    subpel: Subpel,
) -> Refined {
    let (blocks, layer) = (&scene.blocks, &scene.blocks.layer);
    let level = layer.level;
    // A part moves no further than its macroblock may.
    let side = start.shape.map_or(layer.side, |_| 16);
    let allowed = blocks.as_vectors(blocks.allowed(origin.map(|at| at & -(side as i32)), side));
    let source = patch_of::<W, H>(scene.source, origin);
    let matcher = Matcher::new(scene, &source, origin);
    let on_level = |[x, y]: Pair| [x >> level, y >> level];
    let distortion = matcher.at_one(on_level(start.vector));
    let mut best = Refined {
        vector: start.vector,
        distortion,
        total: distortion + vector_cost(&layer.cost, start.vector, start.predictor),
    };
    for step in [2, 1] {
        if step < subpel.step() as i32 {
            break;
        }
        let (centre, step) = (best.vector, step << level);
        let ring = const { Lanes::new(&RING) };
        let vectors = ring.map(|[x, y]| add(centre, [x.wrapping_mul(step), y.wrapping_mul(step)]));
        let inside = vectors.mask(|vector| allowed.contains(vector));
        let distortions = matcher.at(vectors.map(on_level), inside);
        let (total, lane) = cheapest(
            distortions,
            vector_costs(&layer.cost, vectors, start.predictor),
        );
        let tried = Refined {
            vector: vectors.get(lane),
            distortion: distortions[lane],
            total,
        };
        best = select_unpredictable(total < best.total, tried, best);
    }
    best
}

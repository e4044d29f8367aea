//! The cheapest way to split each macroblock, from the best offset of each of its 41 parts.

use mvflow_core::search::schedule::QUADRANT_WINDOW;
use mvflow_core::search::{Partitions, SearchWindow, Shape};

use super::cost::vector_cost;
use super::exhaustive::{Candidate, offsets, predictor};
use super::metric::{rounded, tile_sums};
use super::patch::patch_of;
use super::{Match, Matches, Pair, Predictors, Scene, add, map_cells};

/// Where the parts of each shape start in a list of all parts, and where the list ends.
const FIRST_PART: [usize; 8] = [0, 1, 3, 5, 9, 17, 25, 41];
const PARTS: usize = FIRST_PART[7];
/// The total of a forbidden shape. It is above any real total, and four of it do not overflow.
const FORBIDDEN: u32 = 1 << 28;

/// The 4x4 cells of a macroblock, in rows.
type Cells<T> = [[T; 4]; 4];

/// Tries `window` around each macroblock's predictor.
pub(super) fn search_window(
    scene: &Scene,
    shapes: &Partitions,
    window: SearchWindow,
    predictors: Option<Predictors>,
) -> Matches {
    split_all(scene, |block| {
        let predictor = predictor(scene, predictors, block);
        let best = search_parts(scene, block, predictor, window, &[predictor]);
        decide(scene, shapes, &best, predictor)
    })
}

/// Tries a small window around the vector of each of a macroblock's 8x8 `quadrants`.
pub(super) fn search_around(scene: &Scene, shapes: &Partitions, quadrants: &Matches) -> Matches {
    split_all(scene, |block| {
        let found =
            [[0, 0], [1, 0], [0, 1], [1, 1]].map(|at| quadrants.at(add(add(block, block), at)));
        let predictor = found[0].predictor;
        let seeds = found.map(|quadrant| quadrant.vector);
        let best = search_parts(scene, block, predictor, QUADRANT_WINDOW, &seeds);
        decide(scene, shapes, &best, predictor)
    })
}

fn split_all(scene: &Scene, split: impl Fn(Pair) -> Cells<Match> + Sync) -> Matches {
    let macroblocks = map_cells(scene.blocks.grid(), split);
    let (columns, grid) = (
        scene.blocks.grid().width as usize,
        scene.blocks.size.cells(4),
    );
    let cells = map_cells(grid, |cell| {
        let [x, y] = cell.map(|index| index as usize);
        macroblocks[y / 4 * columns + x / 4][y % 4][x % 4]
    });
    Matches {
        cells,
        grid,
        span: 4,
    }
}

/// The place in the list of all parts of the one with `shape` that covers a cell.
#[inline(always)]
fn part_at(shape: Shape, x: usize, y: usize) -> usize {
    let [width, height] = [
        shape.size().width as usize / 4,
        shape.size().height as usize / 4,
    ];
    FIRST_PART[shape as usize] + y / height * (4 / width) + x / width
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn search_parts(
    scene: &Scene,
    block: Pair,
    predictor: Pair,
    window: SearchWindow,
    seeds: &[Pair],
) -> [Candidate; PARTS] {
    let (origin, centre) = (
        scene.blocks.origin(block),
        scene.blocks.offset_of(predictor),
    );
    let metric = scene.blocks.layer.metric;
    let source = patch_of::<16, 16>(scene.source, origin);
    let allowed = scene.blocks.allowed(origin, 16);
    let mut best = [Candidate::WORST; PARTS];
    for (index, seed) in seeds.iter().enumerate() {
        if seeds[..index].contains(seed) {
            continue;
        }
        for offset in offsets(window, scene.blocks.offset_of(*seed), allowed) {
            let patch = scene.reference.patch::<16, 16>(add(origin, offset));
            let mut tiles = [[0; 4]; 4];
            for (y, sums) in tiles.iter_mut().enumerate() {
                *sums = tile_sums(metric, &source.as_chunks().0[y], &patch.as_chunks().0[y]);
            }
            let cost = vector_cost(
                &scene.blocks.layer.cost,
                scene.blocks.vector_of(offset),
                predictor,
            );
            for (best, sum) in best.iter_mut().zip(part_sums(&tiles)) {
                best.consider(rounded(metric, sum).wrapping_add(cost), offset, centre);
            }
        }
    }
    best
}

#[inline(always)]
fn part_sums(tiles: &Cells<u32>) -> [u32; PARTS] {
    let mut sums = [0_u32; PARTS];
    for &shape in Shape::ALL {
        for (cell, &tile) in tiles.as_flattened().iter().enumerate() {
            let sum = &mut sums[part_at(shape, cell % 4, cell / 4)];
            *sum = sum.wrapping_add(tile);
        }
    }
    sums
}

fn decide(
    scene: &Scene,
    shapes: &Partitions,
    best: &[Candidate; PARTS],
    predictor: Pair,
) -> Cells<Match> {
    // The cheapest of some shapes for the square of `side` cells at a corner. The first wins ties.
    let cheapest = |choices: &[Shape], [left, top]: [usize; 2], side: usize| {
        let total = |shape: Shape| {
            let size = shape.size();
            let parts = (top..top + side)
                .step_by(size.height as usize / 4)
                .flat_map(|y| {
                    let columns = (left..left + side).step_by(size.width as usize / 4);
                    columns.map(move |x| best[part_at(shape, x, y)].total)
                });
            (shapes.penalty(shape)).map_or(FORBIDDEN, |penalty| penalty + parts.sum::<u32>())
        };
        (choices.iter().map(|&shape| (total(shape), shape)))
            .min_by_key(|choice| choice.0)
            .expect("there is a choice")
    };
    let (major, minor) = Shape::ALL.split_at(Shape::S8x8 as usize);
    let whole = cheapest(major, [0, 0], 4);
    let quadrants = [[0, 0], [2, 0], [0, 2], [2, 2]].map(|corner| cheapest(minor, corner, 2));
    let split = quadrants.iter().map(|quadrant| quadrant.0).sum::<u32>() < whole.0;
    std::array::from_fn(|y| {
        std::array::from_fn(|x| {
            let (_, shape) = if split {
                quadrants[y / 2 * 2 + x / 2]
            } else {
                whole
            };
            Match {
                vector: scene.blocks.vector_of(best[part_at(shape, x, y)].offset()),
                predictor,
                shape: Some(shape),
            }
        })
    })
}

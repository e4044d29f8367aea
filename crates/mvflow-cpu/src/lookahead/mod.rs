//! The lookahead: a block search in each reference, then intra and bi-predicted costs.

mod intra;

use mvflow_core::lookahead::{
    BLOCK_SIDE, FrameCosts, INTRA_BITS, LookaheadSettings, PairCosts, Prediction, ReferenceCosts,
    pairs,
};
use mvflow_core::search::{BlockField, Metric, VectorCost};

use crate::pyramid::Pyramid;
use crate::search::cost::vector_cost;
use crate::search::metric::distortion;
use crate::search::patch::{Padded, Patch};
use crate::search::{Pair, map_cells, median, motion_vector, pair, run_passes};

type Block = Patch<{ BLOCK_SIDE as usize }, { BLOCK_SIDE as usize }>;

/// The costs of frame number `frame`. There is one entry in `references` for each of the settings',
/// which is `None` where the video has no such frame.
pub fn estimate(
    frame: u64,
    source: &Pyramid,
    references: &[Option<&Pyramid>],
    settings: &LookaheadSettings,
) -> FrameCosts {
    let size = source.size();
    let (passes, finish) = (settings.passes(size), settings.finish(size));
    let (level, grid) = (finish.layer.level, finish.layer.grid(size));
    let scaled = Padded::new(source.level(level), BLOCK_SIDE);
    let (intra, modes) = map_cells(grid, |block| {
        let (satd, mode) = intra::best_mode(&scaled, origin(block));
        (satd + settings.lambda * INTRA_BITS, mode)
    })
    .into_iter()
    .unzip();
    let mut costs = FrameCosts::new(frame, size, settings.block(size), intra, modes);

    let has_pairs = references.iter().flatten().count() > 1;
    let mut predictions = Vec::new();
    for (&distance, reference) in settings.references.iter().zip(references) {
        let Some(reference) = reference else { continue };
        let field = run_passes(source, reference, &passes, &finish, None);
        if has_pairs {
            predictions.push(predict(reference, level, &field));
        }
        let field = with_costs(field, &finish.layer.cost);
        costs.references.push(ReferenceCosts::new(distance, field));
    }
    for both in pairs(costs.references.len()) {
        let references = both.map(|index| &costs.references[index]);
        let bi = map_cells(grid, |block @ [x, y]| {
            let at = (y * grid.width as i32 + x) as usize;
            let [first, second] =
                references.map(|one| one.costs()[at] - one.field.distortions()[at]);
            let predicted = both.map(|index| &predictions[index][at]);
            bi_distortion(&scaled.patch(origin(block)), predicted) + first + second
        });
        let distances = references.map(|reference| reference.distance);
        costs.pairs.push(PairCosts::new(distances, bi));
    }
    (costs.best_costs, costs.best) = (0..grid.area()).map(|at| cheapest(&costs, at)).unzip();
    costs
}

fn origin(block: Pair) -> Pair {
    block.map(|index| index * BLOCK_SIDE as i32)
}

/// Each block of the scaled frame, as its vector predicts it.
fn predict(reference: &Pyramid, level: u32, field: &BlockField) -> Vec<Block> {
    let scaled = Padded::new(reference.level(level), BLOCK_SIDE);
    map_cells(field.grid(), |block| {
        scaled.sample(
            origin(block),
            vector_at(field, block).map(|part| part >> level),
        )
    })
}

fn vector_at(field: &BlockField, [x, y]: Pair) -> Pair {
    pair(field.vectors()[(y * field.grid().width as i32 + x) as usize])
}

/// Costs the final vectors as an encoder codes them: against neighbours that come before them.
fn with_costs(field: BlockField, cost: &VectorCost) -> BlockField {
    let columns = field.grid().width as i32;
    let (costs, predictors) = map_cells(field.grid(), |block @ [x, y]| {
        let predictor = match block {
            [0, 0] => [0, 0],
            [_, 0] => vector_at(&field, [x - 1, 0]),
            _ => {
                let left = if x > 0 { [x - 1, y] } else { [x, y - 1] };
                let neighbours = [left, [x, y - 1], [(x + 1).min(columns - 1), y - 1]];
                median(neighbours.map(|neighbour| vector_at(&field, neighbour)))
            }
        };
        let satd = field.distortions()[(y * columns + x) as usize];
        let total = satd + vector_cost(cost, vector_at(&field, block), predictor);
        (total, motion_vector(predictor))
    })
    .into_iter()
    .unzip();
    (field.with_costs(costs, predictors)).expect("there is a cost for each block")
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn bi_distortion(block: &Block, predictions: [&Block; 2]) -> u32 {
    let mut mean = *predictions[0];
    let others = predictions[1].as_flattened();
    for (pixel, &other) in mean.as_flattened_mut().iter_mut().zip(others) {
        *pixel = (u16::from(*pixel) + u16::from(other)).div_ceil(2) as u8;
    }
    distortion(Metric::Satd, block, &mean)
}

/// The first of the cheapest predictions of block `at`, after its cost.
fn cheapest(costs: &FrameCosts, at: usize) -> (u32, Prediction) {
    let intra = (costs.intra[at], Prediction::Intra(costs.intra_modes[at]));
    let inter =
        (costs.references.iter()).map(|one| (one.costs()[at], Prediction::Inter(one.distance)));
    let bi = (costs.pairs.iter()).map(|two| (two.costs[at], Prediction::Bi(two.distances)));
    (inter.chain(bi)).fold(
        intra,
        |best, other| if other.0 < best.0 { other } else { best },
    )
}

//! One pass of the diamond search: the best of some seeds, wider patterns if that is poor, then a
//! walk downhill.

use mvflow_core::search::pattern::{
    CHEAPEST_SEED, FIRST_PIXEL_ROUND, FIRST_RING_ROUND, GIVEN_SEED, ROUND_COUNT, ROUNDS, SEEDS,
    STILL_SEED,
};

use super::cost::{cheapest_vector, vector_cost};
use super::metric::distortion;
use super::{Match, Matches, Pair, Predictors, Scene, add, for_side, median};

pub(super) fn search(
    scene: &Scene,
    parents: &Matches,
    poor_total: u32,
    predictors: Option<Predictors>,
) -> Matches {
    let search_block = for_side!(search_block, scene.blocks.layer.side);
    scene.match_blocks(|block| search_block(scene, parents, poor_total, predictors, block))
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn search_block<const N: usize>(
    scene: &Scene,
    parents: &Matches,
    poor_total: u32,
    predictors: Option<Predictors>,
    block: Pair,
) -> Match {
    let (blocks, layer) = (&scene.blocks, &scene.blocks.layer);
    let origin = blocks.origin(block);
    let parent = block.map(|index| (index as u32 * layer.span() / parents.span) as i32);
    let towards = block.map(|index| (index & 1) * 2 - 1);
    let inherited = |[x, y]: Pair| {
        let step = [x * towards[0], y * towards[1]];
        parents.at(add(parent, step)).vector
    };
    let given = predictors.map(|predictors| predictors.at(layer, block));
    let predictor = given
        .filter(|_| predictors.is_some_and(|predictors| predictors.set_costs))
        .unwrap_or_else(|| median([[1, 0], [0, 1], [1, 1]].map(inherited)));
    let predictor = blocks.confine(origin, predictor);
    let mut seeds = SEEDS.map(inherited);
    seeds[CHEAPEST_SEED as usize] = cheapest_vector(&layer.cost, predictor);
    seeds[STILL_SEED as usize] = [0, 0];
    seeds[GIVEN_SEED as usize] = given.unwrap_or(seeds[GIVEN_SEED as usize]);

    let source = scene.source.patch::<N, N>(origin);
    let (touching, allowed) = (blocks.touching(origin), blocks.allowed(origin, layer.side));
    let (mut least, mut best) = (u32::MAX, [0, 0]);
    // Seeds repeat and patterns overlap, and an offset that was tried cannot win again.
    let mut tried = [0; SEEDS.len() * ROUND_COUNT as usize];
    let mut count = 0;
    for round in 0..ROUND_COUNT {
        if round < FIRST_RING_ROUND && least < poor_total {
            continue;
        }
        let pattern = &ROUNDS[round.min(FIRST_RING_ROUND) as usize];
        let centre = best;
        for (&step, seed) in pattern.iter().zip(seeds) {
            let offset = match round {
                0 => blocks.offset_of(seed),
                1..FIRST_PIXEL_ROUND => blocks.offset_of(inherited(step)),
                _ => add(centre, step),
            };
            let offset = allowed.clamp(touching.clamp(offset));
            let packed = (offset[1] << 16).wrapping_add(offset[0]);
            if tried[..count].contains(&packed) {
                continue;
            }
            tried[count] = packed;
            count += 1;
            let patch = scene.reference.patch(add(origin, offset));
            let total = distortion(layer.metric, &source, &patch)
                + vector_cost(&layer.cost, blocks.vector_of(offset), predictor);
            if total < least {
                (least, best) = (total, offset);
            }
        }
        if round >= FIRST_RING_ROUND && best == centre {
            break;
        }
    }
    Match {
        vector: blocks.vector_of(best),
        predictor,
        shape: None,
    }
}

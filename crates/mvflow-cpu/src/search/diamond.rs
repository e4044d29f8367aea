//! One pass of the diamond search: the best of some seeds, wider patterns if that is poor, then a
//! walk downhill.

use std::hint::select_unpredictable;

use mvflow_core::search::pattern::{
    CHEAPEST_SEED, FIRST_PIXEL_ROUND, FIRST_RING_ROUND, GIVEN_SEED, ROUND_COUNT, ROUNDS, STILL_SEED,
};

use super::cost::{cheapest_vector, vector_costs};
use super::lanes::Lanes;
use super::matcher::{Matcher, cheapest};
use super::patch::patch_of;
use super::{Match, Matches, Pair, Predictors, Scene, add, for_side, median};

const PATTERNS: [Lanes; ROUNDS.len()] = {
    let (mut patterns, mut round) = ([Lanes::new(&ROUNDS[0]); ROUNDS.len()], 1);
    while round < ROUNDS.len() {
        patterns[round] = Lanes::new(&ROUNDS[round]);
        round += 1;
    }
    patterns
};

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
    let parent = block.map(|index| (index * layer.span() as i32) >> parents.span.trailing_zeros());
    let towards = block.map(|index| (index & 1) * 2 - 1);
    let inherited = |[x, y]: Pair| {
        let step = [x * towards[0], y * towards[1]];
        parents.at(add(parent, step)).vector
    };
    let given = predictors.map(|predictors| predictors.at(layer, block));
    let mut seeds = PATTERNS[0].map(inherited);
    // The three cells that the block lies towards.
    let nearest = [seeds.get(3), seeds.get(4), seeds.get(5)];
    let predictor = given
        .filter(|_| predictors.is_some_and(|predictors| predictors.set_costs))
        .unwrap_or_else(|| median(nearest));
    let predictor = blocks.confine(origin, predictor);
    seeds.set(
        CHEAPEST_SEED as usize,
        cheapest_vector(&layer.cost, predictor),
    );
    seeds.set(STILL_SEED as usize, [0, 0]);
    if let Some(given) = given {
        seeds.set(GIVEN_SEED as usize, given);
    }

    let source = patch_of::<N, N>(scene.source, origin);
    let matcher = Matcher::new(scene, &source, origin);
    let bounds = blocks
        .touching(origin)
        .moved_into(blocks.allowed(origin, layer.side));
    let (mut least, mut best) = (u32::MAX, [0, 0]);
    // Seeds repeat and patterns overlap, and an offset that was tried cannot win again. The last one
    // tried is kept for each place on an 8x8 torus.
    let mut tried = [i32::MIN; 64];
    for round in 0..ROUND_COUNT {
        if round < FIRST_RING_ROUND && least < poor_total {
            continue;
        }
        let (pattern, centre) = (PATTERNS[round.min(FIRST_RING_ROUND) as usize], best);
        let offsets = match round {
            0 => seeds.map(|seed| blocks.offset_of(seed)),
            1..FIRST_PIXEL_ROUND => pattern.map(inherited).map(|seed| blocks.offset_of(seed)),
            _ => pattern.map(|step| add(centre, step)),
        };
        let offsets = offsets.map(|offset| bounds.clamp(offset));
        let fresh = offsets.mask(|[x, y]| {
            let packed = (y << 16).wrapping_add(x);
            std::mem::replace(&mut tried[(x & 7 | (y & 7) << 3) as usize], packed) != packed
        });
        let distortions = matcher.at(offsets.map(|[x, y]| [x << 2, y << 2]), fresh);
        let vectors = offsets.map(|offset| blocks.vector_of(offset));
        let (total, lane) = cheapest(distortions, vector_costs(&layer.cost, vectors, predictor));
        best = select_unpredictable(total < least, offsets.get(lane), best);
        least = least.min(total);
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

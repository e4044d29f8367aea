//! One pass of the diamond search: the best of a few seeds, then a walk downhill.

use mvflow_core::search::schedule::MAX_STEPS;

use super::cost::{cheapest, vector_cost};
use super::metric::distortion;
use super::{Guide, Match, Matches, Pair, Scene, add};

/// The diamond and its corners. Of equal steps the first wins, so that along an edge, where one
/// axis makes no difference, that axis stays still.
pub(super) const RING: [Pair; 8] = [
    [-1, 0],
    [1, 0],
    [0, -1],
    [-1, -1],
    [1, -1],
    [0, 1],
    [-1, 1],
    [1, 1],
];

pub(super) fn search(
    scene: &Scene,
    parents: &Matches,
    steps: u32,
    guide: Option<Guide>,
) -> Matches {
    let search_block = match scene.blocks.layer.side {
        4 => search_block::<4>,
        8 => search_block::<8>,
        _ => search_block::<16>,
    };
    scene.match_blocks(|block| search_block(scene, parents, steps, guide, block))
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn search_block<const N: usize>(
    scene: &Scene,
    parents: &Matches,
    steps: u32,

    guide: Option<Guide>,
    block: Pair,
) -> Match {
    let origin = scene.blocks.origin(block);
    let parent =
        block.map(|index| (index as u32 * scene.blocks.layer.span() / parents.span) as i32);
    let inherited = |offset| parents.at(add(parent, offset)).vector;
    // The three neighbours of the parent that the block is nearest to.
    let [x, y] = block.map(|index| (index & 1) * 2 - 1);
    let near = [[x, 0], [0, y], [x, y]].map(inherited);
    let given = guide.map(|guide| guide.at(&scene.blocks.layer, block));
    let predictor = given.filter(|_| guide.is_some_and(|guide| guide.predicts));
    let predictor = scene
        .blocks
        .confine(origin, predictor.unwrap_or_else(|| median(near)));
    let seeds = [
        cheapest(&scene.blocks.layer.cost, predictor),
        inherited([0, 0]),
        [0, 0],
        near[0],
        near[1],
        near[2],
        inherited([-x, 0]),
        given.unwrap_or(inherited([0, -y])),
    ];

    let source = scene.source.patch::<N, N>(origin);
    let mut best = (u32::MAX, [0, 0]);
    // Seeds repeat and rings overlap, and a vector that was tried cannot win again.
    let mut tried = [[0, 0]; 8 * (1 + MAX_STEPS as usize)];
    let mut count = 0;
    let mut attempt = |best: &mut (u32, Pair), vector: Pair| {
        let offset = scene.blocks.offset_of(scene.blocks.confine(origin, vector));
        if tried[..count].contains(&offset) {
            return;
        }
        tried[count] = offset;
        count += 1;
        let vector = scene.blocks.vector_of(offset);
        let patch = scene.reference.patch(add(origin, offset));
        let total = distortion(scene.blocks.layer.metric, &source, &patch)
            + vector_cost(&scene.blocks.layer.cost, vector, predictor);
        if total < best.0 {
            *best = (total, vector);
        }
    };
    for seed in seeds {
        attempt(&mut best, seed);
    }
    for _ in 0..steps {
        let centre = best.1;
        for step in RING {
            attempt(&mut best, add(centre, scene.blocks.vector_of(step)));
        }
        if best.1 == centre {
            break;
        }
    }
    Match {
        vector: best.1,
        predictor,
        shape: None,
    }
}

fn median([a, b, c]: [Pair; 3]) -> Pair {
    [0, 1].map(|axis| a[axis].min(b[axis]).max(a[axis].max(b[axis]).min(c[axis])))
}

//! Every whole-pixel offset of a window, for each block.

use mvflow_core::search::SearchWindow;

use super::blocks::Bounds;
use super::cost::vector_cost;
use super::metric::distortion;
use super::{Match, Matches, Pair, Predictors, Scene, add, for_side};

/// One offset tried. The least wins: by cost, then nearest the predictor, then in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub(super) total: u32,
    /// Pixels across plus pixels down.
    distance: u32,
    y: i32,
    x: i32,
}

impl Candidate {
    pub(super) const WORST: Self = Self {
        total: u32::MAX,
        distance: 0,
        y: 0,
        x: 0,
    };

    /// Becomes `offset` if that is better. `centre` is the predictor in whole pixels.
    #[inline(always)]
    pub(super) fn consider(&mut self, total: u32, [x, y]: Pair, centre: Pair) {
        if total <= self.total {
            let distance = x.abs_diff(centre[0]) + y.abs_diff(centre[1]);
            *self = (*self).min(Self {
                total,
                distance,
                y,
                x,
            });
        }
    }

    pub(super) fn offset(&self) -> Pair {
        [self.x, self.y]
    }
}

/// The offsets of `window` around `centre`, with its corners moved into those `allowed`.
pub(super) fn offsets(
    window: SearchWindow,
    centre: Pair,
    allowed: Bounds,
) -> impl Iterator<Item = Pair> {
    let (x, y) = (window.x(), window.y());
    let [left, top] = allowed.clamp(add(centre, [*x.start(), *y.start()]));
    let [right, bottom] = allowed.clamp(add(centre, [*x.end(), *y.end()]));
    (top..bottom + 1).flat_map(move |y| (left..right + 1).map(move |x| [x, y]))
}

/// The caller's predictor for a block, or zero.
pub(super) fn predictor(scene: &Scene, predictors: Option<Predictors>, block: Pair) -> Pair {
    let given = predictors.map_or([0, 0], |predictors| {
        predictors.at(&scene.blocks.layer, block)
    });
    scene.blocks.confine(scene.blocks.origin(block), given)
}

pub(super) fn search(
    scene: &Scene,
    window: SearchWindow,
    predictors: Option<Predictors>,
) -> Matches {
    let search_block = for_side!(search_block, scene.blocks.layer.side);
    scene.match_blocks(|block| {
        search_block(
            scene,
            window,
            scene.blocks.origin(block),
            predictor(scene, predictors, block),
        )
    })
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn search_block<const N: usize>(
    scene: &Scene,
    window: SearchWindow,
    origin: Pair,
    predictor: Pair,
) -> Match {
    let source = scene.source.patch::<N, N>(origin);
    let centre = scene.blocks.offset_of(predictor);
    let mut best = Candidate::WORST;
    for offset in offsets(window, centre, scene.blocks.allowed(origin, N as u32)) {
        let patch = scene.reference.patch(add(origin, offset));
        let distortion = distortion(scene.blocks.layer.metric, &source, &patch);
        if distortion <= best.total {
            let cost = vector_cost(
                &scene.blocks.layer.cost,
                scene.blocks.vector_of(offset),
                predictor,
            );
            best.consider(distortion + cost, offset, centre);
        }
    }
    Match {
        vector: scene.blocks.vector_of(best.offset()),
        predictor,
        shape: None,
    }
}

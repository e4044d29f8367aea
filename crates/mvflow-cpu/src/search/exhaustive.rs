//! Every whole-pixel offset of a window, for each block.

use mvflow_core::search::SearchWindow;

use super::cost::vector_cost;
use super::metric::distortion;
use super::{Guide, Match, Matches, Pair, Scene, add};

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

/// The offsets of `window` around `centre`.
pub(super) fn offsets(window: SearchWindow, centre: Pair) -> impl Iterator<Item = Pair> {
    (window.y()).flat_map(move |y| window.x().map(move |x| add(centre, [x, y])))
}

/// The caller's predictor for a block, or zero.
pub(super) fn predictor(scene: &Scene, guide: Option<Guide>, block: Pair) -> Pair {
    let given = guide.map_or([0, 0], |guide| guide.at(&scene.blocks.layer, block));
    scene.blocks.confine(scene.blocks.origin(block), given)
}

pub(super) fn search(scene: &Scene, window: SearchWindow, guide: Option<Guide>) -> Matches {
    let search_block = match scene.blocks.layer.side {
        4 => search_block::<4>,
        8 => search_block::<8>,
        _ => search_block::<16>,
    };
    scene.match_blocks(|block| {
        search_block(
            scene,
            window,
            scene.blocks.origin(block),
            predictor(scene, guide, block),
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
    for offset in offsets(window, centre) {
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

//! Every whole-pixel offset of a window, for each block.

use mvflow_core::search::SearchWindow;

use super::blocks::Bounds;
use super::cost::vector_cost;
use super::matcher::Matcher;
use super::patch::patch_of;
use super::simd::STRIP;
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
fn bounds(window: SearchWindow, centre: Pair, allowed: Bounds) -> Bounds {
    let (x, y) = (window.x(), window.y());
    Bounds {
        low: add(centre, [*x.start(), *y.start()]),
        high: add(centre, [*x.end(), *y.end()]),
    }
    .moved_into(allowed)
}

/// Each offset within those [`bounds`].
pub(super) fn offsets(
    window: SearchWindow,
    centre: Pair,
    allowed: Bounds,
) -> impl Iterator<Item = Pair> {
    let Bounds { low, high } = bounds(window, centre, allowed);
    (low[1]..high[1] + 1).flat_map(move |y| (low[0]..high[0] + 1).map(move |x| [x, y]))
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
    let source = patch_of::<N, N>(scene.source, origin);
    let (blocks, matcher) = (&scene.blocks, Matcher::new(scene, &source, origin));
    let centre = blocks.offset_of(predictor);
    let bounds = bounds(window, centre, blocks.allowed(origin, N as u32));
    let consider = |best: &mut Candidate, distortion: u32, offset: Pair| {
        if distortion <= best.total {
            let cost = vector_cost(&blocks.layer.cost, blocks.vector_of(offset), predictor);
            best.consider(distortion + cost, offset, centre);
        }
    };
    // The order does not matter, and a good start lets most offsets be dropped on their distortion.
    let (mut best, start) = (Candidate::WORST, bounds.clamp(centre));
    consider(
        &mut best,
        matcher.at_one([4 * start[0], 4 * start[1]]),
        start,
    );
    for y in bounds.low[1]..=bounds.high[1] {
        for left in (bounds.low[0]..=bounds.high[0]).step_by(STRIP) {
            let columns = left..(left + STRIP as i32).min(bounds.high[0] + 1);
            match matcher.across([left, y]) {
                Some(strip)
                    if u32::from(strip.into_iter().fold(u16::MAX, u16::min)) > best.total => {}
                Some(strip) => (columns.zip(strip))
                    .for_each(|(x, sad)| consider(&mut best, sad.into(), [x, y])),
                None => columns
                    .for_each(|x| consider(&mut best, matcher.at_one([4 * x, 4 * y]), [x, y])),
            }
        }
    }
    Match {
        vector: scene.blocks.vector_of(best.offset()),
        predictor,
        shape: None,
    }
}

//! Sparse point tracking.
//!
//! Everything is computed in integers, and every window sum is exact before it is rounded, so the
//! order in which a GPU adds cannot matter.

mod exposure;
mod lucas_kanade;
mod patch;
mod position;
mod solver;

use mvflow_core::track::fixed::{MAX_REFINEMENT, ONE, SEED_BLOCK, Thresholds};
use mvflow_core::track::{Track, TrackMethod, TrackSettings, TrackStatus};
use mvflow_core::{Point, Size};
use rayon::prelude::*;

use self::lucas_kanade::{Leg, LevelPair, LucasKanade};
use self::position::Pair;
use crate::motion::{self, MotionField};
use crate::pyramid::Pyramid;

/// Points in one parallel task. Fewer spend more time allocating windows than tracking.
const POINTS_PER_TASK: usize = 32;

/// The settings that each step consults.
#[derive(Clone, Copy)]
struct Rules {
    method: TrackMethod,
    window: Size,
    iterations: u32,
    thresholds: Thresholds,
}

/// One direction between the two frames.
struct Way<'a> {
    levels: Vec<LevelPair<'a>>,
    /// The motion of the blocks, if the method starts from that.
    blocks: Option<MotionField>,
}

impl Way<'_> {
    /// Follows `point` from `guess`, a displacement, or else from its block's vector or from rest.
    fn follow(&self, tracker: &mut LucasKanade, point: Pair, guess: Option<Pair>) -> Leg {
        let (None, Some(blocks)) = (guess, &self.blocks) else {
            return tracker.follow(&self.levels, point, guess.unwrap_or_default());
        };
        let block = point.nearest() >> SEED_BLOCK.side().ilog2();
        let vector =
            blocks.vectors[block.y as usize * blocks.grid.width as usize + block.x as usize];
        let seed = Pair::new(vector.x.into(), vector.y.into()).map(|quarters| quarters * (ONE / 4));
        let leg = tracker.follow(&self.levels[..1], point, seed);
        let stayed_near = (leg.end - point - seed).length_squared() <= MAX_REFINEMENT.pow(2);
        Leg {
            is_alike: leg.is_alike && stayed_near,
            ..leg
        }
    }
}

/// Follows each of `points` from `first` into `second`, starting at its guess if that is finite.
pub fn track(
    first: &Pyramid<'_>,
    second: &Pyramid<'_>,
    points: &[Point],
    guesses: Option<&[Point]>,
    settings: &TrackSettings,
) -> Vec<Track> {
    let rules = Rules {
        method: settings.method,
        window: settings.window,
        iterations: settings.iterations,
        thresholds: Thresholds::new(settings),
    };
    let [there, back] = match settings.seed_search() {
        Some(search) => motion::estimate(first, second, &search, None).map(Some),
        None => [None, None],
    };
    let way = |frames: [_; 2], blocks| Way {
        levels: (0..=settings.top_level(first.size()))
            .map(|level| frames.map(|frame| Pyramid::level(frame, level)))
            .collect(),
        blocks,
    };
    let (there, back) = (way([first, second], there), way([second, first], back));

    let track_one = |tracker: &mut LucasKanade, (index, &given): (usize, &Point)| {
        let Some(point) = Pair::from_point(given).filter(|point| point.is_inside(first.size()))
        else {
            return Track::new(given, TrackStatus::OutOfFrame, 0.0);
        };
        let guess = guesses.and_then(|guesses| Some(Pair::from_point(guesses[index])? - point));
        let out = there.follow(tracker, point, guess);
        if let (TrackStatus::Tracked, Some(limit)) =
            (out.status, rules.thresholds.round_trip_squared)
        {
            let home = back.follow(tracker, out.end, guess.map(|guess| -guess));
            if !out.is_alike || !home.is_alike || (home.end - point).length_squared() > limit {
                return Track::new(out.end.to_point(), TrackStatus::Inconsistent, 0.0);
            }
        }
        Track::new(out.end.to_point(), out.status, out.error)
    };
    points
        .par_iter()
        .enumerate()
        .with_min_len(POINTS_PER_TASK)
        .map_init(|| LucasKanade::new(rules), track_one)
        .collect()
}

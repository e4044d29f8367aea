//! Sparse point tracking.
//!
//! Everything is computed in integers, and every window sum is exact before it is rounded, so the
//! order in which a GPU adds cannot matter.

mod lucas_kanade;
mod patch;
mod position;
mod solver;

use mvflow_core::track::fixed::Thresholds;
use mvflow_core::track::{Track, TrackSettings, TrackStatus};
use mvflow_core::{Point, Size};
use rayon::prelude::*;

use self::lucas_kanade::{LevelPair, LucasKanade};
use self::position::Pair;
use crate::pyramid::Pyramid;

/// Points in one parallel task. Fewer spend more time allocating windows than tracking.
const POINTS_PER_TASK: usize = 32;

/// The settings that each step consults.
#[derive(Clone, Copy)]
struct Rules {
    window: Size,
    iterations: u32,
    thresholds: Thresholds,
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
        window: settings.window,
        iterations: settings.iterations,
        thresholds: Thresholds::new(settings),
    };
    let forward: Vec<LevelPair<'_>> = (0..=settings.top_level(first.size()))
        .map(|level| [first.level(level), second.level(level)])
        .collect();
    let backward: Vec<LevelPair<'_>> = forward.iter().map(|&[a, b]| [b, a]).collect();

    let track_one = |tracker: &mut LucasKanade, (index, &given): (usize, &Point)| {
        let Some(point) = Pair::from_point(given).filter(|point| point.is_inside(first.size()))
        else {
            return Track::new(given, TrackStatus::OutOfFrame, 0.0);
        };
        let guess = guesses.and_then(|guesses| Pair::from_point(guesses[index]));
        let flow = guess.unwrap_or(point) - point;
        let (end, status) = tracker.follow(&forward, point, flow);
        if status != TrackStatus::Tracked {
            return Track::new(end.to_point(), status, 0.0);
        }
        let error = tracker.error(second.level(0), point, end);
        // The way back starts from the position as it is stored, which is all that a shader has.
        let end = end.to_point();
        if let Some(limit) = rules.thresholds.round_trip_squared {
            let stored = Pair::from_point(end).expect("a position in the frame is finite");
            let (back, status) = tracker.follow(&backward, stored, -flow);
            if status == TrackStatus::Textureless || (back - point).length_squared() > limit {
                return Track::new(end, TrackStatus::Inconsistent, 0.0);
            }
        }
        Track::new(end, TrackStatus::Tracked, error)
    };
    points
        .par_iter()
        .enumerate()
        .with_min_len(POINTS_PER_TASK)
        .map_init(|| LucasKanade::new(rules), track_one)
        .collect()
}

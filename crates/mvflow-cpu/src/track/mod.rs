//! Sparse point tracking.
//!
//! Everything is computed in integers, and every window sum is exact before it is rounded, so the
//! order in which a GPU adds cannot matter.

mod bilinear;
mod exposure;
mod lucas_kanade;
mod patch;
mod position;
mod route;
mod solver;

use mvflow_core::track::fixed::{ONE, Thresholds};
use mvflow_core::track::{Track, TrackMethod, TrackSettings, TrackStatus};
use mvflow_core::{Point, Size};
use rayon::prelude::*;

use self::lucas_kanade::LucasKanade;
use self::route::{Route, Way};
use crate::motion;
use crate::pyramid::Pyramid;

pub(crate) use self::bilinear::{grey_at, is_inset, is_usable, pixel_at};
pub(crate) use self::position::{Pair, bit_length};
pub(crate) use self::solver::{Template, Tensor};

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

/// Follows each of `points` from `first` into `second`, starting at its guess if that is finite.
pub fn track(
    first: &Pyramid<'_>,
    second: &Pyramid<'_>,
    points: &[Point],
    guesses: Option<&[Point]>,
    settings: &TrackSettings,
) -> Vec<Track> {
    let seeds =
        (settings.seed_search()).map(|search| motion::estimate(first, second, &search, None));
    track_seeded([first, second], points, guesses, settings, seeds)
}

/// [`track`], for a caller who has the result of the settings' seed search, if they ask for one.
pub fn track_seeded(
    [first, second]: [&Pyramid<'_>; 2],
    points: &[Point],
    guesses: Option<&[Point]>,
    settings: &TrackSettings,
    seeds: Option<[motion::MotionField; 2]>,
) -> Vec<Track> {
    let rules = Rules {
        method: settings.method,
        window: settings.window,
        iterations: settings.iterations,
        thresholds: Thresholds::new(settings),
    };
    let [there, back] = seeds.map_or([None, None], |seeds| seeds.map(Some));
    let way = |frames: [_; 2], blocks| Way {
        levels: (0..=settings.top_level(first.size()))
            .map(|level| frames.map(|frame| Pyramid::level(frame, level)))
            .collect(),
        blocks,
    };
    let route = Route {
        there: way([first, second], there),
        back: way([second, first], back),
        round_trip_squared: rules.thresholds.round_trip_squared,
    };

    let track_one = |tracker: &mut LucasKanade, (index, &given): (usize, &Point)| {
        let Some(point) = Pair::from_point(given).filter(|point| point.is_inside(first.size()))
        else {
            return Track::new(given, TrackStatus::OutOfFrame, 0.0);
        };
        let guess = guesses.and_then(|guesses| Some(Pair::from_point(guesses[index])? - point));
        let leg = match guess {
            Some(guess) if settings.tries_both_starts() => {
                route.attempt_both(tracker, point, guess)
            }
            _ => route.attempt(tracker, point, guess),
        };
        Track::new(
            leg.end.to_point(),
            leg.status,
            leg.error as f32 / ONE as f32,
        )
    };
    points
        .par_iter()
        .enumerate()
        .with_min_len(POINTS_PER_TASK)
        .map_init(|| LucasKanade::new(rules), track_one)
        .collect()
}

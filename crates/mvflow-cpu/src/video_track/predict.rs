//! Turning the caller's predictions into a guess for each live point.

use mvflow_core::track::fixed::FRACTION_BITS;
use mvflow_core::video_track::{FixedHomography, Predictions, VideoTrack};
use mvflow_core::{Point, Size};

use crate::track::Pair;

const NO_GUESS: Point = Point::new(f32::NAN, f32::NAN);

/// A position's fractional bits, when it is read in the homography's units.
const POSITION_BITS: u32 = FRACTION_BITS + FixedHomography::UNIT_BITS;

/// `live` is in order of id. Predictions for other ids are ignored.
pub(super) fn guesses(live: &[VideoTrack], predictions: &Predictions, frame: Size) -> Vec<Point> {
    let mut guesses = vec![NO_GUESS; live.len()];
    for &(id, position) in predictions.points() {
        if let Ok(slot) = live.binary_search_by_key(&id, |point| point.id) {
            guesses[slot] = position;
        }
    }
    if let Some(homography) = predictions.homography(frame) {
        for (guess, point) in guesses.iter_mut().zip(live) {
            *guess = project(&homography, Pair::from_live(point.position))
                .map_or(NO_GUESS, Pair::to_point);
        }
    }
    guesses
}

/// `None` behind the camera, or past the reach of a position.
fn project(homography: &FixedHomography, point: Pair) -> Option<Pair> {
    let [x, y, depth] =
        (homography.0).map(|[a, b, c]| times_position(a, point.x) + times_position(b, point.y) + c);
    let image = Pair::new(x, y);
    let divide = |part: i32| ((i64::from(part) << POSITION_BITS) / i64::from(depth)) as i32;
    (depth > 0 && image.magnitude() / 2 < depth as u32).then(|| image.map(divide))
}

/// The product in halves of [`POSITION_BITS`], of which the lowest term is too small to count.
fn times_position(entry: i32, position: i32) -> i32 {
    let half = POSITION_BITS / 2;
    let [(a, a_low), (b, b_low)] =
        [entry, position].map(|value| (value >> half, value & ((1 << half) - 1)));
    a * b + ((a * b_low + a_low * b) >> half)
}

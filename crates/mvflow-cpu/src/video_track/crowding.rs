//! Dropping the younger of points that have come too near each other.

use std::collections::HashMap;

use mvflow_core::track::TrackStatus;
use mvflow_core::track::fixed::{FRACTION_BITS, ONE};
use mvflow_core::video_track::{CrowdRules, VideoTrack};

use crate::track::Pair;

/// `report` is in order of id, so the oldest point comes first.
pub(super) fn thin(report: &mut [VideoTrack], rules: &CrowdRules) {
    let place_of = |point: &VideoTrack| {
        Pair::from_live(point.position)
            .map(|at| (at + ONE / 2) >> (FRACTION_BITS - CrowdRules::BITS))
    };
    // The place of each cell's oldest point so far, whether or not that stays.
    let mut oldest = HashMap::new();
    let reach = -(CrowdRules::REACH as i32)..=CrowdRules::REACH as i32;
    for point in report.iter_mut().filter(|point| point.is_tracked()) {
        let place = place_of(point);
        let cell = place.map(|at| at / rules.cell_side as i32);
        let is_near = |&other: &Pair| {
            let Pair { x, y } = place - other;
            x.unsigned_abs().pow(2) + y.unsigned_abs().pow(2) < rules.distance_squared
        };
        let mut around = reach
            .clone()
            .flat_map(|y| reach.clone().map(move |x| (cell.x + x, cell.y + y)));
        if around.any(|cell| oldest.get(&cell).is_some_and(is_near)) {
            point.lose(TrackStatus::Crowded);
        }
        oldest.entry((cell.x, cell.y)).or_insert(place);
    }
}

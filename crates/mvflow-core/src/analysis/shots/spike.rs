//! Cuts that two frames leave in doubt, and that stand out from the frames around them.
//!
//! Two similar shots score just too little. A video that plays small in a still surround looks like
//! a caption that appears, or like a fast object before a still camera. But motion changes every
//! frame about as much, and a caption stands still before and after.

use super::history::History;
use crate::analysis::area::Area;

/// Later frames that [`confirm`] reads.
pub(super) const AHEAD: u64 = 4;

/// The least score of a pair that may yet be a cut. Less takes dropped frames for one.
pub(super) const DOUBTFUL_SCORE: f32 = 0.4;

/// The least score of a confirmed cut: over the threshold, even when it is printed with few digits.
const LEAST_CONFIRMED: f32 = 0.55;

/// A cut changes the thumbnail by this many times the variance that the frames near it do.
const SPIKE: f64 = 3.0;

/// The variance in squared grey levels by which a playing video changes in [`AHEAD`] frames.
const PLAYING_VARIANCE: f64 = 0.25;

/// Makes `frame` a cut if it was in doubt, and is one.
pub(super) fn confirm(history: &mut History, frame: u64) {
    let Some((area, score)) = history[frame].doubt.take() else {
        return;
    };
    let whole = Area::whole(history[frame].thumbnail.size);
    let change = |from: u64, offset: i64, area| {
        let to = history.beside(from, offset)?;
        Some(
            history[from]
                .thumbnail
                .difference(&history[to].thumbnail, area)
                .variance,
        )
    };
    let own = change(frame, -1, &whole).unwrap_or_default();
    // Two pairs on each side, since every second frame may be a repeat.
    let near = [-2, -1, 1, 2]
        .into_iter()
        .filter_map(|offset| change(history.beside(frame, offset)?, -1, &whole));
    let is_spike = near.reduce(f64::max).is_some_and(|near| own > SPIKE * near);
    let interior = area.interior();
    let plays = |(side, outwards): (u64, i64)| {
        change(side, outwards * AHEAD as i64, &interior)
            .is_some_and(|change| change > PLAYING_VARIANCE)
    };
    // One of the two shots may be still, if nothing else in the frame has moved for a while.
    let needed = if interior.is_near(history.area()) {
        1
    } else {
        2
    };
    let playing_sides = || {
        [(frame - 1, -1), (frame, 1)]
            .into_iter()
            .filter(|&side| plays(side))
            .count()
    };
    if is_spike && (area.is_large() || playing_sides() >= needed) {
        history[frame].cut_score = score.max(LEAST_CONFIRMED);
    }
}

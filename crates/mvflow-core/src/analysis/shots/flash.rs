//! Flashes: a few frames that interrupt a shot, or that stand beside a cut.
//!
//! No points were tracked across a flash, so the frames on its two sides are compared by their
//! thumbnails alone.

use std::ops::Range;

use super::fade;
use super::history::History;
use crate::analysis::SampleGrid;
use crate::analysis::cut::{self, CUT_SCORE};
use crate::analysis::matching::SAME_PICTURE;

/// The most frames in a flash. A longer interruption is a shot.
const LONGEST: u64 = 3;

/// Later frames that [`remove`] reads.
pub(super) const AHEAD: u64 = 2 * LONGEST + 1;

/// Each frame of a flash is this many grey levels brighter, or darker, than both frames beside it.
const LEAST_JUMP: f64 = 6.0;

/// A frame has lost its picture if this share of its pixels is at its brightest grey, and it is this
/// many grey levels brighter than the frames beside it.
const WASHED_OUT: f64 = 0.3;
const WASHED_OUT_JUMP: f64 = 20.0;

/// Fast motion excuses a correlation across a flash down to this share of the usual threshold. Less
/// loses cuts that a flash covers.
const LEAST_CONTINUITY: f64 = 0.6;

/// If a flash starts at `first`, leaves it no cut, or one if the shot changes under it.
pub(super) fn remove(grid: &SampleGrid, history: &mut History, first: u64) {
    for length in (1..=LONGEST).rev() {
        let flash = first..first + length;
        if flash.end > history.end() {
            continue;
        }
        let sides = [history.beside(first, -1), history.beside(flash.end, 0)];
        let Some(score) = score_across(grid, history, &flash, sides) else {
            continue;
        };
        let pairs = flash.start..history.end().min(flash.end + 1);
        // A frame that kept some of its picture shows on which side of it the cut is. If both sides
        // look like one, the shot starts with its first clear frame.
        let likeness = |frame: u64| history[frame].cut_score.min(CUT_SCORE);
        let cut = pairs
            .clone()
            .max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)));
        for frame in pairs {
            history[frame].clear_cut();
            history[frame].gain = 1.0;
        }
        if let Some(cut) = cut.filter(|_| score > CUT_SCORE) {
            history[cut].cut_score = score;
        }
        // The later stages see the shot as if it had held still instead.
        for frame in flash {
            let [before, after] = sides;
            let side = if Some(frame) < cut {
                before.or(after)
            } else {
                after.or(before)
            };
            if let Some(side) = side {
                history.repeat(frame, side);
            }
        }
        return;
    }
}

/// The cut score from the frame before `flash` to the frame after, or `None` if it is no flash.
/// A side is missing at the start and the end of the video.
fn score_across(
    grid: &SampleGrid,
    history: &History,
    flash: &Range<u64>,
    sides: [Option<u64>; 2],
) -> Option<f32> {
    let present = || sides.into_iter().flatten();
    let jump = |frame: u64, direction: f64| {
        let jumps = present()
            .map(|side| direction * (history.tones(frame).mean - history.tones(side).mean));
        jumps.fold(f64::MAX, f64::min)
    };
    let stands_out = |direction| {
        flash
            .clone()
            .all(|frame| jump(frame, direction) > LEAST_JUMP)
    };
    let is_lit = stands_out(1.0) || stands_out(-1.0);
    let has_lost_picture = |frame: u64| {
        let tones = history.tones(frame);
        present().all(|side| fade::is_faded(tones.contrast, history.contrast(side)))
            || (tones.clipped > WASHED_OUT && jump(frame, 1.0) > WASHED_OUT_JUMP)
    };
    let is_blinding = is_lit && flash.clone().any(has_lost_picture);
    if fade::is_between_ramps(history, sides) {
        return None;
    }
    let [Some(before), Some(after)] = sides else {
        return is_blinding.then_some(0.0);
    };

    let cuts = (before + 1..=after)
        .filter(|&frame| history[frame].is_cut())
        .count();
    if is_blinding {
        let correlation = history.correlation(before, after) / continuity(history, before, after);
        Some(cut::unlikeness(grid, correlation))
    } else if is_lit && cuts == 0 {
        let is_faint = |frame| 2.0 * history.contrast(frame) < history.contrast(before);
        flash.clone().any(is_faint).then_some(0.0)
    } else {
        let interrupts = is_lit || (history[flash.start].is_cut() && history[after].is_cut());
        (interrupts && history.correlation(before, after) > SAME_PICTURE).then_some(0.0)
    }
}

/// The correlation that the motion beside a flash leaves between frames as far apart as its sides.
fn continuity(history: &History, before: u64, after: u64) -> f64 {
    let gap = (after - before).cast_signed();
    let beside = [(before, -gap), (after, gap)]
        .into_iter()
        .filter_map(|(side, offset)| {
            let other = history.beside(side, offset)?;
            let (first, second) = (side.min(other), side.max(other));
            let has_cut = (first + 1..=second).any(|frame| history[frame].is_cut());
            (!has_cut).then(|| history.correlation(first, second))
        });
    beside.fold(1.0, f64::min).max(LEAST_CONTINUITY)
}

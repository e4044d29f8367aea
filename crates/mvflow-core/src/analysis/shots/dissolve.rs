//! Dissolves, and the single mixed frame of a cut between two fields.
//!
//! A frame that is a share s of the way from picture A to picture B has the energy
//! (1 - s) E(A) + s E(B) - s (1 - s) E(A - B): it sags along a parabola whose depth the two ends
//! give. Motion within either shot hardly changes its energy, so this holds for moving shots too.

use super::fade;
use super::history::History;
use crate::analysis::SampleGrid;
use crate::analysis::cut::{self, CUT_SCORE};
use crate::analysis::matching::SAME_PICTURE;
use crate::analysis::thumbnail::Energy;

/// The most frames from the last of one shot to the first of the next. A longer dissolve is found
/// by its middle.
pub(super) const LONGEST: u64 = 88;

/// The ends' detail may correlate this much, as a logo or the middle of a longer dissolve makes it.
/// More takes slow motion and a change of focus for a blend.
const MOST_CORRELATION: f64 = 0.45;

/// How far the detail may be from the parabola, as a root mean square and a share of its depth.
/// More finds dissolves between busier shots, and takes motion blur for one.
const MOST_MISFIT: f64 = 0.25;

/// The same for the variance, which things that come into view change more.
const MOST_VARIANCE_MISFIT: f64 = 0.4;

/// How far the middle frame's mean may be from the line between the ends', as a share of the standard
/// deviation of their difference. More takes a dip in the exposure for a blend.
const MOST_MEAN_MISFIT: f64 = 0.25;

/// The most that the middle frame may differ from the blend of the ends, and then the most that one
/// step may change, both as shares of the ends' difference. A frame that has nothing to do with the
/// ends has 0.75, and a cut is a step of 1. A poor blend with large steps is a whip pan.
const STEP_LIMITS: [(f64, f64); 2] = [(0.4, 0.6), (0.6, 0.17)];

/// The most that two frames of a blend differ, as a share of what unrelated frames would. An even
/// mix and one of its parts have a third.
const MOST_UNSHARED: f64 = 0.7;

/// Spans that are examined for each last frame, which bounds the cost.
const CANDIDATES: usize = 3;

/// The frames between `before` and `after` are blends of those two.
#[derive(Clone, Copy, Debug)]
struct Span {
    before: u64,
    after: u64,
    /// Lower is more like a whole dissolve.
    cost: f64,
}

/// The spans that were found and are not yet marked, oldest first. None overlaps another.
#[derive(Debug, Default)]
pub(super) struct Dissolves(Vec<Span>);

impl Dissolves {
    /// Looks for a dissolve that is over at `after`. Takes each frame in turn.
    pub fn look_back(&mut self, grid: &SampleGrid, history: &History, after: u64) {
        let earliest = after.saturating_sub(LONGEST).max(history.start());
        let energies: Vec<_> = (earliest..=after)
            .map(|frame| history.energy(frame))
            .collect();
        let mut candidates: Vec<_> = (earliest..after.saturating_sub(1))
            .filter_map(|before| {
                let span = &energies[(before - earliest) as usize..];
                Some((rough_misfit(span)?, before, span))
            })
            .collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, before, energies) in candidates.into_iter().take(CANDIDATES) {
            if let Some(span) = examine(grid, history, before, after, energies) {
                self.keep_if_best(span);
            }
        }
        // Fast motion spoils the parabola, but a frame between two cuts that holds both its
        // neighbours is still a mix of them.
        let is_mixed = |frame: u64| history[frame].is_cut() && shares_picture(history, frame);
        if after >= earliest + 2 && is_mixed(after - 1) && is_mixed(after) {
            self.keep_if_best(Span {
                before: after - 2,
                after,
                cost: f64::MAX,
            });
        }
    }

    fn keep_if_best(&mut self, span: Span) {
        let apart = self.0.partition_point(|other| other.after <= span.before);
        if self.0[apart..].iter().all(|other| span.cost < other.cost) {
            self.0.truncate(apart);
            self.0.push(span);
        }
    }

    /// Marks the span that starts at `frame`, which is about to leave the history.
    pub fn mark(&mut self, history: &mut History, frame: u64) {
        let Some(&Span { before, after, .. }) = self.0.first().filter(|span| span.before <= frame)
        else {
            return;
        };
        self.0.remove(0);
        (before + 1..=after).for_each(|frame| history[frame].clear_cut());
        if after - before == 2 {
            // One mixed frame is a cut, between its fields or blended by a change of frame rate.
            history[before + 1].camera = Default::default();
            history[after].cut_score = 1.0;
        } else {
            (before + 1..after).for_each(|frame| history[frame].dissolve = true);
        }
    }
}

/// How far a span's `energies` are from the parabola of `depth`, as a share of it.
fn misfit(energies: &[Energy], of: impl Fn(&Energy) -> f64, depth: f64) -> f64 {
    let steps = energies.len() - 1;
    let (first, last, step) = (of(&energies[0]), of(&energies[steps]), 1.0 / steps as f64);
    let (mut misses, mut sags, mut share) = (0.0, 0.0, 0.0);
    for energy in &energies[1..steps] {
        share += step;
        let sag = share * (1.0 - share) * depth;
        let miss = first + share * (last - first) - sag - of(energy);
        misses += miss * miss;
        sags += sag * sag;
    }
    (misses / sags.max(f64::MIN_POSITIVE)).sqrt()
}

/// The misfit if the ends are unrelated, which needs no look at the thumbnails. `None` if the span
/// cannot be a dissolve.
fn rough_misfit(energies: &[Energy]) -> Option<f64> {
    let ends = energies[0].detail + energies[energies.len() - 1].detail;
    let middle = energies[energies.len() / 2].detail + energies[(energies.len() - 1) / 2].detail;
    if middle > 0.85 * ends {
        return None;
    }
    let misfit = misfit(energies, |energy| energy.detail, ends);
    (misfit < MOST_CORRELATION + MOST_MISFIT).then_some(misfit)
}

fn examine(
    grid: &SampleGrid,
    history: &History,
    before: u64,
    after: u64,
    energies: &[Energy],
) -> Option<Span> {
    let [first, last] = [before, after].map(|end| history.energy(end).detail);
    let across = history.difference(before, after);
    let correlation = (first + last - across.detail) / (2.0 * (first * last).sqrt()).max(1.0);
    // One picture that dims sags too. Only the rest of the depth speaks for a second picture.
    let dimming = first + last - 2.0 * (first * last).sqrt();
    let telling = (1.0 - dimming / across.detail.max(1.0)).max(f64::MIN_POSITIVE);
    let detail_misfit = misfit(energies, |energy| energy.detail, across.detail) / telling;
    let variance_misfit = misfit(energies, |energy| energy.variance, across.variance);
    let fits = correlation < MOST_CORRELATION
        && detail_misfit < MOST_MISFIT
        && variance_misfit < MOST_VARIANCE_MISFIT;
    let are_two_shots = || match history.correlation(before, after) {
        correlation if after - before == 2 => cut::unlikeness(grid, correlation) > CUT_SCORE,
        correlation => correlation < SAME_PICTURE,
    };
    let is_dissolve = fits
        && !fade::is_near(history, before, after)
        && is_gradual_blend(history, before, after, across)
        && are_two_shots();
    is_dissolve.then_some(Span {
        before,
        after,
        cost: detail_misfit + correlation.max(0.0) + variance_misfit / 4.0,
    })
}

/// Whether the thumbnails themselves go from one end to the other, whose difference is `across`.
fn is_gradual_blend(history: &History, before: u64, after: u64, across: Energy) -> bool {
    let middle = before.midpoint(after);
    let share = (middle - before) as f64 / (after - before) as f64;
    let [first, last, mean] = [before, after, middle].map(|frame| history.tones(frame).mean);
    if (first + share * (last - first) - mean).abs() > MOST_MEAN_MISFIT * across.variance.sqrt() {
        return false;
    }
    let to_end = |end| history.difference(middle, end).detail / across.detail;
    let residual = (1.0 - share) * to_end(before) + share * to_end(after) - share * (1.0 - share);
    let Some(&(_, largest_step)) = STEP_LIMITS.iter().find(|(most, _)| residual < *most) else {
        return false;
    };
    (before + 1..=after).all(|frame| {
        history.step(frame) < largest_step * across.variance && shares_picture(history, frame)
    })
}

/// Whether `frame` holds some of the frame before, in the same place.
fn shares_picture(history: &History, frame: u64) -> bool {
    let unrelated = history.energy(frame - 1).variance + history.energy(frame).variance;
    history.step(frame) < MOST_UNSHARED * unrelated
}

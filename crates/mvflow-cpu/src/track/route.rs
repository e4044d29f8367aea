//! One point's way between two frames: where it starts, whether its match is believed, and which of
//! two matches is kept.

use mvflow_core::track::TrackStatus;
use mvflow_core::track::fixed::{
    CLOSE_MISMATCH, GUESS_ALLOWANCE_EIGHTHS, MAX_OCCLUDING_MISMATCH, MAX_POLISH, MAX_REFINEMENT,
    MAX_TOTAL_MISMATCH, NO_MATCH, OCCLUDING_STEP, ONE, SAME_PLACE, SEED_BLOCK, UNEVEN_STEP,
};

use super::lucas_kanade::{Leg, LevelPair, LucasKanade};
use super::position::Pair;
use crate::motion::MotionField;

/// One direction between the two frames.
pub(super) struct Way<'a> {
    pub levels: Vec<LevelPair<'a>>,
    /// The motion of the blocks, if the method starts from that.
    pub blocks: Option<MotionField>,
}

impl Way<'_> {
    /// Follows `point` from `guess`, a displacement, or else from its block's vector or from rest.
    /// A leg that strays from a start that should be nearly right has no match.
    fn follow(&self, tracker: &mut LucasKanade, point: Pair, guess: Option<Pair>) -> Leg {
        let (levels, start) = match (guess, &self.blocks) {
            (None, Some(blocks)) => (&self.levels[..1], block_vector(blocks, point.nearest())),
            _ => (&self.levels[..], guess.unwrap_or_default()),
        };
        let leg = tracker.follow(levels, point, start, false);
        let is_far = (leg.end - point - start).length_squared() > MAX_REFINEMENT.pow(2);
        let is_excused = guess.is_some() && leg.mismatch < CLOSE_MISMATCH;
        if self.blocks.is_some() && is_far && !is_excused {
            return Leg {
                mismatch: NO_MATCH,
                ..leg
            };
        }
        leg
    }

    /// The most whole pixels, on either axis, by which the four blocks nearest to `point` move
    /// otherwise than its own.
    fn step_near(&self, point: Pair) -> u32 {
        let Some(blocks) = &self.blocks else { return 0 };
        let (pixel, reach) = (point.nearest(), SEED_BLOCK.side() as i32 / 2);
        let step = |(x, y)| {
            let other = block_vector(blocks, pixel + Pair::new(x * reach, y * reach));
            (other - block_vector(blocks, pixel)).magnitude() / ONE as u32
        };
        [(-1, -1), (1, -1), (-1, 1), (1, 1)]
            .map(step)
            .into_iter()
            .fold(0, u32::max)
    }

    /// The robust method's last descents, with the source window at its fractional place.
    ///
    /// A sharp window that is matched to an interpolated one errs by hundredths of a pixel, and in a
    /// steady pan always the same way; so does a gain measured before the windows were aligned. With
    /// both windows interpolated, a frame's error as the target is undone when it is the source.
    fn polish(&self, tracker: &mut LucasKanade, point: Pair, rough: Leg) -> Leg {
        if rough.mismatch >= CLOSE_MISMATCH && self.step_near(point) >= UNEVEN_STEP {
            return rough;
        }
        let leg = tracker.follow(&self.levels[..1], point, rough.end - point, true);
        let is_near = (leg.end - rough.end).length_squared() <= MAX_POLISH.pow(2);
        if leg.status == TrackStatus::Tracked && is_near {
            leg
        } else {
            rough
        }
    }
}

/// The displacement of the block nearest to `pixel`.
fn block_vector(blocks: &MotionField, pixel: Pair) -> Pair {
    let block = pixel >> SEED_BLOCK.side().ilog2();
    let column = block.x.clamp(0, blocks.grid.width as i32 - 1) as usize;
    let row = block.y.clamp(0, blocks.grid.height as i32 - 1) as usize;
    let vector = blocks.vectors[row * blocks.grid.width as usize + column];
    Pair::new(vector.x.into(), vector.y.into()).map(|quarters| quarters * (ONE / 4))
}

/// Both directions between the two frames.
pub(super) struct Route<'a> {
    pub there: Way<'a>,
    pub back: Way<'a>,
    pub round_trip_squared: Option<u32>,
}

impl Route<'_> {
    /// Follows `point` from one start, and checks the match by a round trip if there is one.
    pub fn attempt(&self, tracker: &mut LucasKanade, point: Pair, guess: Option<Pair>) -> Leg {
        let out = self.there.follow(tracker, point, guess);
        if out.status != TrackStatus::Tracked {
            return out;
        }
        if let Some(limit) = self.round_trip_squared {
            let home = self
                .back
                .follow(tracker, out.end, guess.map(|guess| -guess));
            let step = self
                .there
                .step_near(point)
                .max(self.back.step_near(out.end));
            let is_alike = out.mismatch + home.mismatch < MAX_TOTAL_MISMATCH
                && (step < OCCLUDING_STEP
                    || out.mismatch.max(home.mismatch) < MAX_OCCLUDING_MISMATCH);
            if !is_alike || (home.end - point).length_squared() > limit {
                return Leg {
                    status: TrackStatus::Inconsistent,
                    error: 0,
                    ..out
                };
            }
        }
        match self.there.blocks {
            Some(_) => self.there.polish(tracker, point, out),
            None => out,
        }
    }

    /// The better of the matches found without `guess` and with it.
    pub fn attempt_both(&self, tracker: &mut LucasKanade, point: Pair, guess: Pair) -> Leg {
        let plain = self.attempt(tracker, point, None);
        let is_found = plain.status == TrackStatus::Tracked;
        let agrees =
            |place: Pair| is_found && (place - plain.end).length_squared() <= SAME_PLACE.pow(2);
        if agrees(point + guess) {
            return plain;
        }
        let guessed = self.attempt(tracker, point, Some(guess));
        let allowance = (plain.error + ONE as u32) * GUESS_ALLOWANCE_EIGHTHS / 8;
        let is_as_good = !is_found || guessed.error <= plain.error + allowance;
        if guessed.status == TrackStatus::Tracked && is_as_good && !agrees(guessed.end) {
            guessed
        } else {
            plain
        }
    }
}

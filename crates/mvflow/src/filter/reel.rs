//! What is kept of a video's latest frames.

use std::collections::VecDeque;
use std::ops::{Index, RangeInclusive};

use mvflow_core::analysis::Analysis;

use super::Reach;

/// A value for each of the latest frames, by the frame's number.
pub(crate) struct Reel<T> {
    values: VecDeque<T>,
    kept: usize,
    /// The number of the next frame.
    end: u64,
}

impl<T> Reel<T> {
    pub(crate) fn new(reach: Reach) -> Self {
        Self {
            values: VecDeque::new(),
            kept: reach.kept(),
            end: 0,
        }
    }

    /// Takes the next frame's value, and drops the one that no step will read again.
    pub(crate) fn push(&mut self, value: T) {
        if self.values.len() == self.kept {
            self.values.pop_front();
        }
        self.values.push_back(value);
        self.end += 1;
    }
}

impl<T> Index<u64> for Reel<T> {
    type Output = T;

    fn index(&self, frame: u64) -> &T {
        &self.values[self.values.len() - (self.end - frame) as usize]
    }
}

/// The frame that is due, and those around it.
pub(crate) struct Shot<'a> {
    pub(crate) frame: u64,
    /// The frames within the filter's reach that no cut parts from it.
    pub(crate) frames: RangeInclusive<u64>,
    /// Each frame against the one before, for all that are within reach.
    pub(crate) analyses: &'a Reel<Analysis>,
}

impl<'a> Shot<'a> {
    pub(super) fn around(frame: u64, reach: Reach, analyses: &'a Reel<Analysis>) -> Self {
        let first = frame.saturating_sub(reach.behind as u64);
        let last = (frame + reach.ahead as u64).min(analyses.end - 1);
        let is_cut = |frame: &u64| analyses[*frame].cut;
        let start = (first..=frame).rev().find(is_cut).unwrap_or(first);
        let end = (frame + 1..=last).find(is_cut).map_or(last, |cut| cut - 1);
        Self {
            frame,
            frames: start..=end,
            analyses,
        }
    }

    /// Whether the frame that is due starts a new shot.
    pub(crate) fn is_cut(&self) -> bool {
        self.analyses[self.frame].cut
    }
}

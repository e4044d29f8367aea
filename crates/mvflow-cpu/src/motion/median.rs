//! A weighted vector median of confirmed vectors, which removes strays and fills occlusions.

use std::iter::successors;

use super::field::{AROUND, Field, View, Xy};
use super::schedule::{CONFIRMED_WEIGHT, MEDIAN_REACH, MEDIAN_WEIGHT};

pub(super) fn median(view: &View) -> Field {
    Field::from_fn(&view.field.stage, |cell| {
        let own = view.field.at(cell);
        let doubt = if view.confirmed(cell) {
            1
        } else {
            CONFIRMED_WEIGHT
        };
        let mut votes = [(own, MEDIAN_WEIGHT / doubt); 9];
        for (vote, step) in votes[1..].iter_mut().zip(AROUND) {
            *vote = nearest_confirmed(view, cell, step).unwrap_or((own, 0));
        }
        let spread = |&vector: &Xy| -> u32 {
            let pull = |&(other, weight): &(Xy, u32)| weight * (vector - other).length();
            votes.iter().map(pull).sum()
        };
        let vectors = votes.iter().map(|vote| vote.0);
        vectors.min_by_key(spread).unwrap_or(own)
    })
}

/// The first confirmed vector 1, 2, 4 or more steps away, and its weight.
fn nearest_confirmed(view: &View, cell: Xy, step: Xy) -> Option<(Xy, u32)> {
    successors(Some(1), |&steps| {
        (steps < MEDIAN_REACH).then_some(2 * steps)
    })
    .map(|steps| (cell + step * steps as i32, steps))
    .find(|&(other, _)| view.confirmed(other))
    .map(|(other, steps)| (view.field.at(other), MEDIAN_WEIGHT / (steps + 1)))
}

//! Hashes of every job's results on fixed input, so that a twin and its shader cannot change
//! together unnoticed.
//!
//! Each job has a module of cases, and a list of their hashes beside it. A failure prints the lines
//! that would make the list pass. Each list says which of its lines may ever change.

mod analysis;
mod blocks;
mod corners;
mod digest;
mod filters;
mod flow;
mod footage;
mod lookahead;
mod motion;
mod pyramid;
mod search;
mod track;
mod video_track;

use std::collections::BTreeSet;

use mvflow::Context;
use mvflow_tests::both;

use digest::{Digest, Hashed};

/// The cases that one back end has run, each as a line of its job's list.
#[derive(Default)]
struct Cases(Vec<String>);

impl Cases {
    fn add(&mut self, name: &str, result: &impl Hashed) {
        self.0.push(format!("{:016x} {name}", Digest::of(result)));
    }
}

/// Checks that `job` gives exactly the lines of `list` on both back ends. `#` starts a comment.
#[track_caller]
fn assert_golden(list: &str, job: impl Fn(&Context, &mut Cases)) {
    let listed: BTreeSet<_> = (list.lines())
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    for context in both() {
        let mut cases = Cases::default();
        job(context, &mut cases);
        let found: Vec<_> = cases.0.iter().map(String::as_str).collect();
        let gone = listed.iter().filter(|line| !found.contains(line));
        let new = found.iter().filter(|line| !listed.contains(*line));
        let changes: Vec<_> = (gone.map(|line| format!("- {line}")))
            .chain(new.map(|line| format!("+ {line}")))
            .collect();
        assert!(
            changes.is_empty(),
            "the results on {} differ from the list:\n{}",
            context.device(),
            changes.join("\n")
        );
    }
}

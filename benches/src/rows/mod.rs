//! The rows of the benchmark.

mod corners;
mod flow;
mod lookahead;
mod motion;
mod pyramid;
mod search;
mod track;
mod video_track;

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

use crate::bench::{Bench, Timing};

/// A name, and what checks and times it.
pub type Row = (&'static str, fn(&Bench<'_>) -> Result<Timing>);

pub fn all() -> Vec<Row> {
    let host: &[Row] = &[("host_copy", host_copy)];
    [
        pyramid::ROWS,
        track::ROWS,
        corners::ROWS,
        search::ROWS,
        lookahead::ROWS,
        motion::ROWS,
        flow::ROWS,
        video_track::ROWS,
        host,
    ]
    .concat()
}

/// The copy that a stream cannot avoid: the two frames in turn, into one of three buffers.
fn host_copy(bench: &Bench<'_>) -> Result<Timing> {
    let frames = [bench.input.a.pixels(), bench.input.b.pixels()];
    let mut copies = [(); 3].map(|()| vec![1; frames[0].len()]);
    let mut number = 0;
    let wall_us = bench.median(|| {
        number += 1;
        let start = Instant::now();
        black_box(&mut copies[number % 3]).copy_from_slice(black_box(frames[number % 2]));
        Ok(start.elapsed())
    })?;
    Ok(Timing {
        wall_us,
        ..Timing::default()
    })
}

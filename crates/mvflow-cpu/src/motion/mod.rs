//! True motion: one vector and one confidence for each block, in both directions.
//!
//! Frames are matched on their `census` codes, which no gain or offset changes. `seed` searches a
//! small pyramid level in full. On each level from there down, `propagate` lets every cell adopt a
//! better vector from the cells around it. `median` then replaces the vectors that the opposite
//! direction does not confirm, and `subpel` adds fractions and confidences. Every pass reads only
//! the pass before, so no result depends on the order of the cells.

mod census;
mod field;
mod median;
mod propagate;
pub mod schedule;
mod seed;
mod subpel;

use mvflow_core::Size;
use mvflow_core::search::{MotionVector, SearchSettings};

use crate::pyramid::Pyramid;
use census::Census;
use field::{Field, View};
use schedule::Stage;

/// The motion of one frame's blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MotionField {
    /// Columns and rows of blocks.
    pub grid: Size,
    /// Each block's vector at full size, row after row.
    pub vectors: Vec<MotionVector>,
    /// How far to trust each vector, from 0 to 255.
    pub confidences: Vec<u8>,
}

/// Finds the blocks of `a` in `b`, and those of `b` in `a`, and returns them in that order.
///
/// Of the settings, `block`, `subpel` and `half_size` count. The `predictors`, one for each block of
/// `a`, are further candidates; the opposite direction tries them negated.
pub fn estimate(
    a: &Pyramid,
    b: &Pyramid,
    settings: &SearchSettings,
    predictors: Option<&[MotionVector]>,
) -> [MotionField; 2] {
    let stages = schedule::stages(a.size(), settings);
    let (coarsest, finest) = (&stages[0], &stages[stages.len() - 1]);
    let codes_of = |stage: &Stage| [a, b].map(|frame| Census::new(frame.level(stage.level)));
    let guide = predictors.map(|vectors| propagate::Guide {
        vectors,
        blocks: finest,
    });

    let mut codes = codes_of(coarsest);
    let mut fields = [0, 1].map(|from| seed::seed(coarsest, &codes[from], &codes[1 - from]));
    for stage in &stages {
        if stage != coarsest {
            codes = codes_of(stage);
            fields = fields.map(|field| field.descend(stage));
        }
        for &stride in stage.strides {
            fields = both_ways(&codes, &fields, |view| {
                propagate::propagate(view, stride, guide)
            });
        }
    }
    fields = both_ways(&codes, &fields, median::median);
    both_ways(&codes, &fields, |view| {
        subpel::subpel(view, settings.subpel)
    })
}

fn both_ways<T>(codes: &[Census; 2], fields: &[Field; 2], pass: impl Fn(&View) -> T) -> [T; 2] {
    [0, 1].map(|from| pass(&View::new(codes, fields, from)))
}

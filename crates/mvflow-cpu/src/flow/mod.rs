//! Dense optical flow: a vector, a confidence and an occlusion flag for every pixel.
//!
//! The [true-motion search](crate::motion) gives each cell of 8x8 pixels an affine model, in both
//! directions. A cell collects the distinct models around it as its `candidates`, and each of its
//! pixels must `choose` the one that matches best. `confirm` checks those picks against the opposite
//! direction's, and `render` turns them into vectors, through a `median` where a cell had a choice.
//!
//! Those modules define the results. With AVX2 or NEON, `tuned` computes the same.

mod candidates;
mod cell;
mod choose;
mod confirm;
mod median;
mod render;
mod tuned;

use mvflow_core::Result;
use mvflow_core::flow::{Flow, FlowSettings, directions};
use mvflow_core::search::Direction;

use self::cell::{Cell, Cells};
use self::choose::Chooser;
use self::render::Sources;
use crate::motion::affine::Affine;
use crate::motion::field::Field;
use crate::motion::{self, Fitted};
use crate::pyramid::Pyramid;
use crate::simd::Simd;

/// The flow from the first frame to the second, then that from the second to the first, each if
/// `direction` asks for it.
pub fn estimate(
    frames: [&Pyramid; 2],
    settings: &FlowSettings,
    direction: Direction,
) -> Result<[Option<Flow>; 2]> {
    estimate_with(Simd::detect(), frames, settings, direction)
}

/// Without `simd`, the plain twins do the work.
fn estimate_with(
    simd: Option<Simd>,
    frames: [&Pyramid; 2],
    settings: &FlowSettings,
    direction: Direction,
) -> Result<[Option<Flow>; 2]> {
    let (search, effort) = settings.search();
    let Fitted {
        codes,
        models,
        confidences,
    } = motion::search(simd, frames, &search, effort, None);
    let greys = frames.map(|frame| frame.level(0));
    let cells = [0, 1].map(|from| {
        let chooser = Chooser {
            grey: greys[from],
            source: &codes[from],
            target: &codes[1 - from],
            opposite: &models[1 - from],
        };
        Cells(match simd {
            Some(simd) => tuned::cells(simd, &chooser, &models[from], &confidences[from]),
            None => cells(&chooser, &models[from], &confidences[from]),
        })
    });
    let mut flows = [None, None];
    for from in directions(direction) {
        let (own, opposite) = (&cells[from], &cells[1 - from]);
        let confirmed = confirm::confirm(simd, own, opposite);
        let sources = Sources {
            grey: greys[from],
            own,
            opposite,
            confirmed: &confirmed,
        };
        flows[from] = Some(render::render(simd, &sources)?);
    }
    Ok(flows)
}

/// Every cell, with its candidates and its picks.
fn cells(chooser: &Chooser, models: &Field<Affine>, confidences: &[u8]) -> Field<Cell> {
    Field::from_fn(&models.stage, |place| {
        let mut cell = candidates::candidates(models, confidences, place);
        if cell.is_contested() {
            cell.picks = choose::choose(chooser, &cell, place);
        }
        cell
    })
}

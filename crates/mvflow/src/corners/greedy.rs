//! The general way to choose corners: sort the candidates, and take them strongest first.

use std::time::Duration;

use mvflow_core::Result;
use mvflow_core::corners::CornerRules;
use mvflow_shaders::corners::{
    self as shaders, CornerParams, SELECT_STEPS, SETTLE_GROUPS, SORT_ROUNDS, THREADS,
};

use super::plan::Buffers;
use crate::device::{Commands, Kernel, Recorder};

/// The most that one batch or one corner takes in the selection, on an H200.
const SELECT_STEP_TIME: Duration = Duration::from_micros(2);

/// For fewer corners, the selection needs too few batches to repay another dispatch.
const FEWEST_TO_SETTLE: u32 = 200;

/// How many corners a frame is expected to need. Only speed depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    /// As many as the settings allow.
    Full,
    /// A few, to replace the points that a video has lost.
    TopUp,
}

#[derive(Debug)]
pub(super) struct Greedy {
    gather: Kernel,
    sort: Vec<Kernel>,
    sort_groups: u32,
    settle: Option<Kernel>,
    select: Kernel,
    select_dispatches: u32,
    /// The sort goes back and forth between this and the buffer of the squares.
    list: wgpu::Buffer,
}

impl Greedy {
    /// The size of a list with a candidate from every square.
    pub(super) fn list_bytes(rules: &CornerRules) -> u64 {
        8 * rules.squares().area() as u64
    }

    pub(super) fn new(
        recorder: &Recorder,
        rules: &CornerRules,
        params: &CornerParams,
        demand: Demand,
    ) -> Result<Self> {
        let sort = |round| recorder.kernel(shaders::sort(), &CornerParams { round, ..*params });
        let has_grid = rules.regions.area() > 1 || rules.quota < rules.max_corners;
        // At worst every square has a candidate, and all are needed to fill the results.
        let most_steps = (rules.squares().area() as u32).div_ceil(THREADS) + rules.capacity();
        Ok(Self {
            gather: recorder.kernel(shaders::gather(), params)?,
            sort: (0..SORT_ROUNDS).map(sort).collect::<Result<_>>()?,
            sort_groups: params.sort_groups,
            settle: (demand == Demand::Full && !has_grid && rules.capacity() >= FEWEST_TO_SETTLE)
                .then(|| recorder.kernel(shaders::settle(), params))
                .transpose()?,
            select: recorder
                .kernel(shaders::select(has_grid), params)?
                .taking(SELECT_STEP_TIME * most_steps.min(SELECT_STEPS)),
            select_dispatches: most_steps.div_ceil(SELECT_STEPS),
            list: recorder.buffer("corner candidates", Self::list_bytes(rules))?,
        })
    }

    pub(super) fn encode(&self, commands: &mut Commands<'_>, buffers: &Buffers) -> Result<()> {
        let Buffers {
            squares,
            scratch,
            results,
        } = buffers;
        let groups = [self.sort_groups, 1];
        let (mut list, mut spare) = (&self.list, squares);
        commands.dispatch(&self.gather, &[squares, list, scratch, results], groups)?;
        for round in &self.sort {
            commands.dispatch(round, &[list, spare, scratch], groups)?;
            std::mem::swap(&mut list, &mut spare);
        }
        if let Some(settle) = &self.settle {
            commands.dispatch(settle, &[list, scratch], [SETTLE_GROUPS, 1])?;
        }
        for _ in 0..self.select_dispatches {
            commands.dispatch(&self.select, &[list, scratch, results], [1, 1])?;
        }
        Ok(())
    }
}

//! The whole-pixel passes of a diamond or exhaustive search.

use std::time::Duration;

use mvflow_core::search::pattern::{ROUND_COUNT, SEEDS};
use mvflow_core::search::schedule::{self, Pass, QUADRANT_WINDOW};
use mvflow_core::search::{Metric, SearchWindow};
use mvflow_core::{Result, Size};
use mvflow_shaders::search::{self as shaders, FieldLayout, SearchParams};

use super::params::{FieldAllocator, pass_params};
use crate::device::{Commands, Kernel, Pyramid, Recorder};

/// What the SAD of one 4x4 tile at one offset adds to a dispatch that fills an H200.
const TILE_PICOSECONDS: u64 = 2;
/// How many times as long a tile takes with the Haar or SATD metric.
const TRANSFORM_FACTOR: u64 = 6;

#[derive(Debug)]
pub(crate) struct Passes {
    dispatches: Vec<Dispatch>,
    pub(crate) reductions: u32,
    /// Where the last pass's field lies in its [buffer](Self::field).
    pub(crate) last: FieldLayout,
}

#[derive(Debug)]
struct Dispatch {
    kernel: Kernel,
    groups: [u32; 2],
    /// It then has no binding to spare for the field before, and shares that one's buffer.
    takes_predictors: bool,
    field: wgpu::Buffer,
}

impl Passes {
    /// `predictors` are the layout and the role of those that the search is given, if any.
    pub(crate) fn new(
        recorder: &Recorder,
        size: Size,
        passes: &[Pass],
        predictors: Option<(FieldLayout, u32)>,
    ) -> Result<Self> {
        let predictors_of = |pass: &Pass| predictors.filter(|_| pass.takes_predictors);
        let (mut dispatches, mut last) = (Vec::new(), FieldLayout::default());
        for sharers in passes.chunk_by(|_, next| predictors_of(next).is_some()) {
            let mut allocator = FieldAllocator::default();
            let outputs: Vec<_> = (sharers.iter())
                .map(|pass| allocator.place_pass(size, pass))
                .collect();
            let field = recorder.buffer("search pass", allocator.bytes())?;
            for (pass, output) in sharers.iter().zip(outputs) {
                let mut params = pass_params(size, pass);
                (params.input, params.output) = (last, output);
                if let Some(predictors) = predictors_of(pass) {
                    (params.predictors, params.predictor_role) = predictors;
                }
                let (shader, groups) = shaders::for_pass(pass, size);
                let blocks_per_group = pass.layer.grid(size).width.div_ceil(groups[0]);
                let group_time = blocks_time(pass, blocks_per_group);
                let slice = |first_row| SearchParams {
                    first_row,
                    ..params
                };
                dispatches.push(Dispatch {
                    kernel: recorder.sliced_kernel(shader, groups, group_time, slice)?,
                    groups,
                    takes_predictors: predictors_of(pass).is_some(),
                    field: field.clone(),
                });
                last = output;
            }
        }
        Ok(Self {
            dispatches,
            reductions: passes[0].layer.level,
            last,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.dispatches.len()
    }

    /// The buffer that a pass writes.
    pub(crate) fn field(&self, pass: usize) -> &wgpu::Buffer {
        &self.dispatches[pass].field
    }

    /// The buffer that the last pass writes.
    pub(crate) fn last_field(&self) -> &wgpu::Buffer {
        self.field(self.len() - 1)
    }

    /// `pair` is the source, then the reference.
    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        pair: [&Pyramid; 2],
        predictors: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        (0..self.len()).try_for_each(|pass| self.encode_pass(commands, pass, pair, predictors))
    }

    /// The same for one pass alone.
    pub(crate) fn encode_pass(
        &self,
        commands: &mut Commands<'_>,
        pass: usize,
        pair: [&Pyramid; 2],
        predictors: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        let [source, reference] = pair.map(Pyramid::buffer);
        let dispatch = &self.dispatches[pass];
        let given = if dispatch.takes_predictors {
            predictors
        } else {
            pass.checked_sub(1).map(|before| self.field(before))
        };
        // A first pass without predictors never reads that binding.
        let buffers = [reference, source, given.unwrap_or(source), &dispatch.field];
        commands.dispatch(&dispatch.kernel, &buffers, dispatch.groups)
    }
}

/// The most that `count` blocks of a pass add to its time on an H200.
fn blocks_time(pass: &Pass, count: u32) -> Duration {
    let area = |window: SearchWindow| (window.x().count() * window.y().count()) as u64;
    // The offsets tried, and the work on each beyond its metric, in tiles of SAD. A diamond pass
    // reads its pixels from the frame, which takes about twice as long as the metric.
    let tiles = u64::from(pass.layer.side / 4).pow(2);
    let (offsets, overhead) = match pass.kernel {
        schedule::Kernel::Diamond { .. } => {
            (u64::from(ROUND_COUNT) * SEEDS.len() as u64, 2 * tiles + 8)
        }
        schedule::Kernel::Exhaustive(window) => (area(window), 2),
        schedule::Kernel::Partition(_, Some(window)) => (area(window), tiles),
        schedule::Kernel::Partition(_, None) => (4 * area(QUADRANT_WINDOW), 2 * tiles),
    };
    let factor = if pass.layer.metric == Metric::Sad {
        1
    } else {
        TRANSFORM_FACTOR
    };
    let picoseconds = u64::from(count) * offsets * (factor * tiles + overhead) * TILE_PICOSECONDS;
    Duration::from_nanos(picoseconds.div_ceil(1000))
}

#[cfg(test)]
mod tests {
    use mvflow_core::search::{BlockSize, SearchSettings};

    use super::*;

    /// An H200 takes 0.26 s for this search.
    #[test]
    fn the_estimate_covers_a_measured_search() {
        let size = Size::new(7680, 4320);
        let mut settings = SearchSettings::exhaustive(SearchWindow::new(-128..=128, -128..=128));
        settings.block = BlockSize::B16;
        let pass = schedule::passes(size, &settings)[0];
        let estimate = blocks_time(&pass, pass.layer.grid(size).area() as u32);
        assert!((260..400).contains(&estimate.as_millis()), "{estimate:?}");
    }
}

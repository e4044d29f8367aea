//! The whole-pixel passes of a diamond or exhaustive search.

use mvflow_core::search::SearchSettings;
use mvflow_core::search::schedule::{self, Pass};
use mvflow_core::{Result, Size};
use mvflow_shaders::search::{self as shaders, DIAMOND_BLOCKS, FieldLayout, SearchParams};

use super::params::{Guidance, Shelf, metric_of, pass_params};
use crate::device::{Commands, Kernel, Pyramid, Recorder};

#[derive(Debug)]
pub(super) struct Passes {
    /// Each kernel, and the workgroups that cover the frame.
    dispatches: Vec<(Kernel, [u32; 2])>,
    pub(super) reductions: u32,
    /// What every pass finds.
    pub(super) fields: wgpu::Buffer,
    /// Where the last pass's field lies in it.
    pub(super) last: FieldLayout,
}

impl Passes {
    pub(super) fn new(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
        guidance: Guidance,
    ) -> Result<Self> {
        let passes = schedule::passes(size, settings);
        let (mut shelf, mut last) = (Shelf::default(), FieldLayout::default());
        let mut dispatches = Vec::new();
        for pass in &passes {
            let mut params = pass_params(size, pass);
            (params.input, params.output) = (last, shelf.place_pass(size, pass));
            if pass.guided {
                (params.guide, params.guide_role) =
                    (guidance.layout(size, settings), guidance.role());
            }
            dispatches.push(dispatch(recorder, size, pass, &params)?);
            last = params.output;
        }
        Ok(Self {
            dispatches,
            reductions: passes[0].layer.level,
            fields: recorder.buffer("search passes", shelf.bytes())?,
            last,
        })
    }

    /// `pair` is the source, then the reference.
    pub(super) fn encode(
        &self,
        commands: &mut Commands<'_>,
        pair: [&Pyramid; 2],
        guide: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        let [source, reference] = pair.map(Pyramid::buffer);
        // A shader without a guide never reads that binding.
        let buffers = [reference, source, guide.unwrap_or(source), &self.fields];
        (self.dispatches.iter())
            .try_for_each(|(kernel, groups)| commands.dispatch(kernel, &buffers, *groups))
    }
}

fn dispatch(
    recorder: &Recorder,
    size: Size,
    pass: &Pass,
    params: &SearchParams,
) -> Result<(Kernel, [u32; 2])> {
    let (metric, side) = (metric_of(&pass.layer), pass.layer.side);
    let [left, top, right, bottom] = params.window;
    let small = left.abs_diff(right).max(top.abs_diff(bottom)) < shaders::SMALL_WINDOW;
    let (shader, blocks_per_group) = match pass.kernel {
        schedule::Kernel::Diamond { .. } => (shaders::diamond(metric, side), DIAMOND_BLOCKS),
        schedule::Kernel::Exhaustive(_) => (shaders::exhaustive(metric, side, small), 1),
        schedule::Kernel::Partition(..) => (shaders::partition(metric, small), 1),
    };
    let grid = pass.layer.grid(size);
    Ok((
        recorder.kernel(shader, params)?,
        [grid.width.div_ceil(blocks_per_group), grid.height],
    ))
}

//! Recording dense flow.

use mvflow_core::flow::tuning::CELL;
use mvflow_core::flow::{FlowSettings, directions};
use mvflow_core::search::Direction;
use mvflow_core::{Result, Size};
use mvflow_shaders::flow::{self as shaders, CANDIDATES_TILE, COLUMNS, FlowParams, RECORD_WORDS};

use super::buffers::{FlowBuffers, VECTOR_BYTES, strides};
use crate::device::{Commands, Kernel, Pyramid, Recorder, level_layout};
use crate::motion::{MotionPlan, signed};

/// Dense optical flow between frames of one size, with its result left on the GPU.
///
/// ```no_run
/// # use mvflow::{gpu::*, *};
/// # fn frame(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, [before, now]: [&gpu::Pyramid; 2], texture: &wgpu::Texture) -> Result<()> {
/// let plan = FlowPlan::new(recorder, Size::new(1920, 1080), &FlowSettings::fast(), Direction::Forward)?;
/// plan.record(encoder, before, now)?;
/// let flow = plan.forward().expect("that direction was asked for");
/// // Bind `flow.vectors()` to a shader of your own, or:
/// flow.record_vectors_into(encoder, texture)?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct FlowPlan {
    size: Size,
    motion: MotionPlan,
    /// A record for each cell of both directions.
    cells: wgpu::Buffer,
    candidates: Kernel,
    /// Both directions always choose, since each is checked against the other.
    choose: [Kernel; 2],
    outputs: [Option<Output>; 2],
}

/// The last steps of one direction, and their result.
#[derive(Debug)]
struct Output {
    confirm: Kernel,
    render: Kernel,
    buffers: FlowBuffers,
}

impl FlowPlan {
    /// Compiles what `settings` need, and allocates for frames of `size`.
    ///
    /// The vectors take 8 bytes a pixel in one binding. A device that binds only 128 MiB, the least
    /// that any does, refuses frames over about 16 million pixels.
    pub fn new(
        recorder: &Recorder,
        size: Size,
        settings: &FlowSettings,
        direction: Direction,
    ) -> Result<Self> {
        size.validate_frame()?;
        // The largest buffers come first, so that a frame too large is refused before any work.
        let mut buffers = [None, None];
        for from in directions(direction) {
            buffers[from] = Some(FlowBuffers::new(recorder, size)?);
        }
        let (search, effort) = settings.search();
        let motion = MotionPlan::new(recorder, size, &search, false, effort)?;
        let (grid, [vector_stride, mask_stride]) = (size.cells(CELL), strides(size));
        let params = [0, 1].map(|direction| FlowParams {
            codes: motion.code_plane(),
            grid: signed(grid),
            direction,
            models: motion.models_at(0),
            confidences: motion.confidences_at(0),
            grey_stride: level_layout(size, 0).stride,
            vector_stride: vector_stride / VECTOR_BYTES,
            mask_stride: mask_stride / 4,
        });
        let kernel = |shader, from: usize| recorder.kernel(shader, &params[from]);
        let mut output = |from: usize| {
            let output = buffers[from].take().map(|buffers| {
                Ok(Output {
                    confirm: kernel(shaders::confirm(), from)?,
                    render: kernel(shaders::render(), from)?,
                    buffers,
                })
            });
            output.transpose()
        };
        let record_bytes = 4 * u64::from(RECORD_WORDS);
        Ok(Self {
            size,
            cells: recorder.buffer("flow cell", 2 * grid.area() as u64 * record_bytes)?,
            candidates: kernel(shaders::candidates(), 0)?,
            choose: [kernel(shaders::choose(), 0)?, kernel(shaders::choose(), 1)?],
            outputs: [output(0)?, output(1)?],
            motion,
        })
    }

    /// The reductions that its pyramids must have.
    pub fn reductions(&self) -> u32 {
        self.motion.reductions()
    }

    /// The flow from the first frame to the second, if the plan was made for that direction.
    pub fn forward(&self) -> Option<&FlowBuffers> {
        self.outputs[0].as_ref().map(|output| &output.buffers)
    }

    /// The flow from the second frame to the first, if the plan was made for that direction.
    pub fn backward(&self) -> Option<&FlowBuffers> {
        self.outputs[1].as_ref().map(|output| &output.buffers)
    }

    /// Records the flow between two frames.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        first: &Pyramid,
        second: &Pyramid,
    ) -> Result<()> {
        first.check("the first frame", self.size, self.reductions())?;
        second.check("the second frame", self.size, self.reductions())?;
        self.encode(&mut Commands::new(encoder), [first, second])
    }

    pub(crate) fn encode(&self, commands: &mut Commands<'_>, frames: [&Pyramid; 2]) -> Result<()> {
        self.motion.encode(commands, frames, None)?;
        let (cells, codes, grid) = (&self.cells, self.motion.codes(), self.size.cells(CELL));
        let [columns, rows] = CANDIDATES_TILE;
        let both_ways = [grid.width.div_ceil(columns), 2 * grid.height.div_ceil(rows)];
        commands.dispatch(&self.candidates, &[cells, self.motion.buffer()], both_ways)?;

        let groups = [grid.width.div_ceil(COLUMNS), grid.height];
        for (from, choose) in self.choose.iter().enumerate() {
            let buffers = [cells, &codes[from], &codes[1 - from], frames[from].buffer()];
            commands.dispatch(choose, &buffers, groups)?;
        }
        for output in self.outputs.iter().flatten() {
            commands.dispatch(&output.confirm, &[cells], groups)?;
        }
        for (output, frame) in self.outputs.iter().zip(frames) {
            let Some(Output {
                render, buffers, ..
            }) = output
            else {
                continue;
            };
            commands.dispatch(
                render,
                &[cells, frame.buffer(), buffers.vectors(), buffers.masks()],
                groups,
            )?;
        }
        Ok(())
    }
}

//! The fields between each of the latest frames and those before it, on a GPU.

use mvflow_core::field::FIELD_CELL_BITS;
use mvflow_core::{Result, Size};
use mvflow_shaders::field::{self as shaders, SmoothParams};

use super::Reach;
use crate::device::{Commands, Kernel, Recorder, tile_groups};
use crate::engine::{GpuFrame, Window};
use crate::motion::MotionPlan;

/// Finds and keeps what [`mvflow_cpu::field::Field::both_ways`] gives.
pub(crate) struct FieldPlan {
    smooth: Kernel,
    grid: Size,
    searched: usize,
    /// A ring, with a buffer for each distance of each frame that is kept.
    buffers: Vec<wgpu::Buffer>,
}

impl FieldPlan {
    pub(crate) fn new(
        recorder: &Recorder,
        size: Size,
        reach: Reach,
        smoothing: u32,
    ) -> Result<Self> {
        let grid = size.cells(1 << FIELD_CELL_BITS);
        let params = SmoothParams {
            grid: [grid.width, grid.height],
            smoothing,
            padding: 0,
        };
        let buffers = (0..reach.kept() * reach.searched)
            .map(|_| recorder.buffer("field", 2 * 4 * grid.area() as u64));
        Ok(Self {
            smooth: recorder.kernel(shaders::smooth_field(), &params)?,
            grid,
            searched: reach.searched,
            buffers: buffers.collect::<Result<_>>()?,
        })
    }

    /// The fields between `frame` and the one `distance` before it: from that one, and then to it.
    pub(crate) fn between(&self, frame: u64, distance: u64) -> &wgpu::Buffer {
        let index = frame * self.searched as u64 + distance - 1;
        &self.buffers[(index % self.buffers.len() as u64) as usize]
    }

    /// Records the fields of the frame that has arrived. `motion` has just searched the frame before it,
    /// and goes on to any earlier ones.
    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        frames: &Window<'_, GpuFrame>,
        motion: &MotionPlan,
    ) -> Result<()> {
        let earlier = (1..=self.searched).map_while(|distance| frames.get(-(distance as isize)));
        for (distance, earlier) in (1..).zip(earlier) {
            if distance > 1 {
                motion.encode(commands, [earlier, frames.current()], None)?;
            }
            let buffers = [motion.buffer(), self.between(frames.number(), distance)];
            commands.dispatch(
                &self.smooth,
                &buffers,
                tile_groups(self.grid.width, 2 * self.grid.height),
            )?;
        }
        Ok(())
    }
}

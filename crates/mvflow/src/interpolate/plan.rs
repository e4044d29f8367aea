//! The kernels and buffers of interpolation.

use std::time::Duration;

use mvflow_core::frame::FrameLayout;
use mvflow_core::interpolate::{CANDIDATES, CELL_BITS, Moment, SMOOTHING, compared_plane};
use mvflow_core::{Result, Size};
use mvflow_shaders::frame::PlaneParams;
use mvflow_shaders::interpolate::{self as shaders, CELL_WORDS, HEADER_WORDS};

use super::filter::REACH;
use crate::device::{Kernel, Recorder, tile_groups};
use crate::engine::{Batch, FrameDownload, GpuPlanes};
use crate::filter::FieldPlan;

/// Each of its threads takes up to 88 bicubic samples.
const BLEND_GROUP_TIME: Duration = Duration::from_nanos(150);

pub(super) struct InterpolatePlan {
    pub(super) fields: FieldPlan,
    grid: Size,
    cells: wgpu::Buffer,
    paths: Kernel,
    errors: Kernel,
    weigh: Kernel,
    /// One for each plane.
    blends: Vec<Kernel>,
    result: GpuPlanes,
}

impl InterpolatePlan {
    pub(super) fn new(recorder: &Recorder, layout: FrameLayout) -> Result<Self> {
        let grid = layout.size().cells(1 << CELL_BITS);
        let words = u64::from(HEADER_WORDS) + u64::from(CELL_WORDS) * grid.area() as u64;
        let (compared, span) = compared_plane(layout.format());
        let kernel = |shader, index| {
            let params = PlaneParams {
                grid: [grid.width, grid.height],
                span,
                ..PlaneParams::new(&layout, index)
            };
            recorder.kernel(shader, &params)
        };
        let blend = |index| Ok(kernel(shaders::blend(), index)?.taking(BLEND_GROUP_TIME));
        Ok(Self {
            grid,
            cells: recorder.buffer("interpolation", 4 * words)?,
            result: GpuPlanes::new(recorder, layout)?,
            fields: FieldPlan::new(recorder, layout.size(), REACH, SMOOTHING)?,
            paths: kernel(shaders::paths(), compared)?,
            errors: kernel(shaders::errors(), compared)?,
            weigh: kernel(shaders::weigh(), compared)?,
            blends: (0..layout.planes().len())
                .map(blend)
                .collect::<Result<_>>()?,
        })
    }

    /// Records one frame between two. `pairs` are the later frames of the three pairs that it reads.
    pub(super) fn encode(
        &self,
        batch: &mut Batch<'_>,
        frames: [&GpuPlanes; 2],
        pairs: [u64; 3],
        moment: Moment,
    ) -> Result<FrameDownload> {
        let (cells, Size { width, height }) = (&self.cells, self.grid);
        batch.upload(cells, 0, &[moment.phase, moment.bends[0], moment.bends[1]])?;
        let commands = batch.commands()?;
        let [before, own, after] = pairs.map(|frame| self.fields.between(frame, 1));
        let [earlier, later] = frames.map(|frame| frame.buffer());
        commands.dispatch(
            &self.paths,
            &[before, own, after, cells],
            tile_groups(width, height),
        )?;
        commands.dispatch(
            &self.errors,
            &[earlier, later, cells],
            tile_groups(width, CANDIDATES * height),
        )?;
        commands.dispatch(&self.weigh, &[cells], tile_groups(width, height))?;
        for (blend, plane) in self.blends.iter().zip(self.result.layout().planes()) {
            let buffers = [earlier, later, cells, self.result.buffer()];
            commands.dispatch(
                blend,
                &buffers,
                tile_groups(plane.stride, plane.size.height),
            )?;
        }
        batch.download_frame(&self.result)
    }
}

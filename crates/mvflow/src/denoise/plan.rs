//! The kernels and buffers of denoising.

use std::sync::Arc;
use std::time::Duration;

use mvflow_core::Result;
use mvflow_core::denoise::noise::{Scales, probes};
use mvflow_core::denoise::tuning::SMOOTHING;
use mvflow_core::frame::FrameLayout;
use mvflow_shaders::denoise::{self as shaders, AVERAGE_SIDE, HEADER_WORDS, SHRINK_SIDE};
use mvflow_shaders::frame::PlaneParams;

use crate::device::{Kernel, Recorder, tile_groups};
use crate::engine::{Batch, Download, FrameDownload, GpuPlanes};
use crate::filter::{FieldPlan, Reach, Reel};

/// Each of its workgroups takes 128 blocks through the transform and back.
const SHRINK_GROUP_TIME: Duration = Duration::from_nanos(100);

/// Two words, of a sample's sums or of a probe's.
const PAIR_BYTES: u64 = 8;

/// A frame that another borrows from, and where the field that leads to it is kept.
pub(super) struct Neighbour {
    pub(super) frame: u64,
    /// The later of the two frames.
    pub(super) later: u64,
    pub(super) distance: u64,
    /// 0 if that is the neighbour, else 1.
    pub(super) direction: usize,
}

impl Neighbour {
    pub(super) fn new(own: u64, frame: u64) -> Self {
        Self {
            frame,
            later: own.max(frame),
            distance: own.abs_diff(frame),
            direction: usize::from(frame < own),
        }
    }
}

pub(super) struct DenoisePlan {
    pub(super) fields: FieldPlan,
    planes: Vec<PlaneKernels>,
    sums: wgpu::Buffer,
    /// Every plane's probes.
    measurements: wgpu::Buffer,
    result: GpuPlanes,
}

struct PlaneKernels {
    measure: Kernel,
    /// One for each direction.
    averages: [Kernel; 2],
    shrink: Kernel,
}

impl DenoisePlan {
    pub(super) fn new(recorder: &Recorder, layout: FrameLayout, reach: Reach) -> Result<Self> {
        let bytes = 4 * u64::from(HEADER_WORDS) + PAIR_BYTES * layout.size().area() as u64;
        let sums = recorder.buffer("denoising", bytes)?;
        let (mut planes, mut probe_count) = (Vec::new(), 0);
        for (index, plane) in layout.planes().iter().enumerate() {
            let (params, (grid, spacing)) = (PlaneParams::new(&layout, index), probes(plane.size));
            let probing = PlaneParams {
                grid: [grid.width, grid.height],
                spacing,
                index: probe_count,
                ..params
            };
            let average = |direction| {
                recorder.kernel(
                    shaders::average(),
                    &PlaneParams {
                        spacing: [direction, 0],
                        ..params
                    },
                )
            };
            planes.push(PlaneKernels {
                measure: recorder.kernel(shaders::measure(), &probing)?,
                averages: [average(0)?, average(1)?],
                shrink: (recorder.kernel(shaders::shrink(), &params)?).taking(SHRINK_GROUP_TIME),
            });
            probe_count += grid.area() as u32;
        }
        Ok(Self {
            fields: FieldPlan::new(recorder, layout.size(), reach, SMOOTHING)?,
            planes,
            sums,
            measurements: recorder.buffer("noise", PAIR_BYTES * u64::from(probe_count))?,
            result: GpuPlanes::new(recorder, layout)?,
        })
    }

    /// Records the measuring of frame `number`, which is given before its predecessor.
    pub(super) fn measure(
        &self,
        batch: &mut Batch<'_>,
        [frame, before]: [&GpuPlanes; 2],
        number: u64,
    ) -> Result<Download<[u32; 2]>> {
        let buffers = [
            frame.buffer(),
            before.buffer(),
            self.fields.between(number, 1),
            &self.measurements,
        ];
        for (kernels, plane) in self.planes.iter().zip(self.result.layout().planes()) {
            let (grid, _) = probes(plane.size);
            (batch.commands()?).dispatch(
                &kernels.measure,
                &buffers,
                tile_groups(grid.width, grid.height),
            )?;
        }
        Ok(batch.download(&self.measurements, 0..self.measurements.size()))
    }

    pub(super) fn encode(
        &self,
        batch: &mut Batch<'_>,
        frames: &Reel<Arc<GpuPlanes>>,
        number: u64,
        neighbours: &[Neighbour],
        scales: &[Scales],
    ) -> Result<FrameDownload> {
        let (frame, sums) = (frames[number].buffer(), &self.sums);
        batch.upload(sums, 0, scales)?;
        let commands = batch.commands()?;
        for (kernels, plane) in self.planes.iter().zip(self.result.layout().planes()) {
            let groups = |side: u32| {
                [
                    plane.size.width.div_ceil(side),
                    plane.size.height.div_ceil(side),
                ]
            };
            let bytes = PAIR_BYTES * plane.size.area() as u64;
            (commands.encoder()).clear_buffer(sums, 4 * u64::from(HEADER_WORDS), Some(bytes));
            for neighbour in neighbours {
                let fields = self.fields.between(neighbour.later, neighbour.distance);
                let buffers = [frame, frames[neighbour.frame].buffer(), fields, sums];
                commands.dispatch(
                    &kernels.averages[neighbour.direction],
                    &buffers,
                    groups(AVERAGE_SIDE),
                )?;
            }
            commands.dispatch(
                &kernels.shrink,
                &[frame, sums, self.result.buffer()],
                groups(SHRINK_SIDE),
            )?;
        }
        batch.download_frame(&self.result)
    }
}

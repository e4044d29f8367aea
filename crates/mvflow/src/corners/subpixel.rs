//! Refining corners to sub-pixel places: the plan, and the job that runs it on the caller's points.

use std::time::Duration;

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::subpixel::{SubpixelRules, SubpixelSettings};
use mvflow_core::{Point, Result, Size, check_range};
use mvflow_shaders::corners::{SubpixelParams, subpixel};

use crate::device::{
    Commands, Kernel, Pyramid, Recorder, check_storage, level_layout, linear_groups,
};
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};
use crate::track::shared_capacity;

/// What one sample of one corner's window adds to a dispatch, on an H200.
const SAMPLE_PICOSECONDS: u32 = 25;

/// Refines the points in a buffer, as [`Context::refine_corners`](crate::Context::refine_corners) does.
///
/// The buffer starts with an `array<vec2<f32>>` of `capacity` positions, which are changed in place.
/// NaN marks an empty slot, and costs next to nothing.
#[derive(Debug)]
pub struct SubpixelPlan {
    size: Size,
    capacity: usize,
    /// Without a mask, and with one.
    kernels: [Kernel; 2],
}

impl SubpixelPlan {
    /// A plan for frames of `size` and `capacity` points.
    pub fn new(
        recorder: &Recorder,
        size: Size,
        capacity: usize,
        settings: &SubpixelSettings,
    ) -> Result<Self> {
        size.validate_frame()?;
        check_range("the number of points", capacity, 1..=MAX_POINTS)?;
        Self::with_margin(recorder, size, capacity, &SubpixelRules::new(settings)?, 0)
    }

    /// A plan that moves no point to within `margin` pixels of the frame's edge.
    pub(super) fn with_margin(
        recorder: &Recorder,
        size: Size,
        capacity: usize,
        rules: &SubpixelRules,
        margin: u32,
    ) -> Result<Self> {
        let Size { width, height } = rules.radius;
        let samples = rules.iterations * (2 * width + 3) * (2 * height + 3);
        let corner_time =
            Duration::from_nanos((samples * SAMPLE_PICOSECONDS).div_ceil(1000).into());
        let kernel = |has_mask| {
            let params = |first_row| SubpixelParams {
                frame: level_layout(size, 0),
                weights: bytemuck::cast(rules.weights),
                radius: [width, height],
                hole: [rules.hole.width, rules.hole.height],
                iterations: rules.iterations,
                settled_squared: rules.settled_squared,
                capacity: capacity as u32,
                margin,
                has_mask,
                first_row,
            };
            recorder.sliced_kernel(
                subpixel(),
                linear_groups(capacity as u32),
                corner_time,
                params,
            )
        };
        Ok(Self {
            size,
            capacity,
            kernels: [kernel(0)?, kernel(1)?],
        })
    }

    /// Records refining `points` in `frame`, which needs no reductions.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Pyramid,
        points: &wgpu::Buffer,
    ) -> Result<()> {
        frame.check("the frame", self.size, 0)?;
        check_storage("the buffer of points", points, point_bytes(self.capacity))?;
        if points == frame.buffer() {
            return Err(mvflow_core::Error::invalid(
                "the buffer of points",
                "the frame's own",
                "another buffer",
            ));
        }
        self.encode(
            &mut Commands::new(encoder),
            frame,
            None,
            points,
            self.capacity,
        )
    }

    /// Refines at least the first `count` points, and moves none to where `mask` is 0.
    pub(super) fn encode(
        &self,
        commands: &mut Commands<'_>,
        frame: &Pyramid,
        mask: Option<&Pyramid>,
        points: &wgpu::Buffer,
        count: usize,
    ) -> Result<()> {
        let buffers = [frame.buffer(), mask.unwrap_or(frame).buffer(), points];
        commands.dispatch(
            &self.kernels[usize::from(mask.is_some())],
            &buffers,
            linear_groups(count as u32),
        )
    }
}

fn point_bytes(count: usize) -> u64 {
    (count * size_of::<Point>()) as u64
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct SubpixelJob {
    size: Size,
    rules: SubpixelRules,
    capacity: usize,
}

impl SubpixelJob {
    pub(super) fn new(size: Size, count: usize, settings: &SubpixelSettings) -> Result<Self> {
        check_range("the number of points", count, 0..=MAX_POINTS)?;
        Ok(Self {
            size,
            rules: SubpixelRules::new(settings)?,
            capacity: shared_capacity(count),
        })
    }
}

impl Job for SubpixelJob {
    const NAME: &'static str = "corner refinement";
    type Input<'a> = &'a [Point];
    type Output = Vec<Point>;
    /// With the buffer of points.
    type Plan = (SubpixelPlan, wgpu::Buffer);
    type Key = Self;
    type Pending = Download<Point>;

    fn needs(&self) -> Needs {
        Needs::one(self.size)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, points: &[Point]) -> Result<Vec<Point>> {
        Ok(mvflow_cpu::corners::refine(
            frames.current().level(0),
            points,
            &self.rules,
        ))
    }

    fn key(&self) -> Self {
        *self
    }

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan> {
        let plan = SubpixelPlan::with_margin(recorder, self.size, self.capacity, &self.rules, 0)?;
        Ok((plan, recorder.buffer("points", point_bytes(self.capacity))?))
    }

    fn reductions(&self, _: &Self::Plan) -> u32 {
        0
    }

    fn encode(
        &mut self,
        (plan, buffer): &mut Self::Plan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        points: &[Point],
    ) -> Result<Download<Point>> {
        batch.upload(buffer, 0, points)?;
        plan.encode(
            batch.commands()?,
            frames.current(),
            None,
            buffer,
            points.len(),
        )?;
        Ok(batch.download(buffer, 0..point_bytes(points.len())))
    }

    fn decode(
        &mut self,
        _: &Self::Plan,
        points: Download<Point>,
        readback: &Readback<'_>,
    ) -> Result<Vec<Point>> {
        Ok(readback.get(&points).to_vec())
    }
}

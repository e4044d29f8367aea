//! A compiled shader with its parameters, how long it takes, and the buffers that it has been bound to.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use mvflow_core::Result;
use mvflow_shaders::Shader;

use super::pipeline::Pipeline;
use super::{catch_errors, lock};

/// The most estimated work in one dispatch, and in one submission of ours, as time on an NVIDIA H200.
/// A GPU 50 times slower then needs one second, half of what Windows allows before it resets it.
pub(super) const MAX_SUBMISSION_TIME: Duration = Duration::from_millis(20);

/// What a workgroup of an ordinary kernel adds to a dispatch that fills an H200. They take 2 to 25 ns.
const USUAL_GROUP_TIME: Duration = Duration::from_nanos(25);

/// Bind groups that a slice remembers: enough for four pyramids paired both ways. Each keeps its
/// buffers alive, so more would hold on to pyramids that the caller has dropped.
const REMEMBERED_GROUPS: usize = 8;

/// How many rows of workgroups, each taking `row_time`, one dispatch may have.
pub(super) fn rows_per_slice(row_time: Duration) -> u32 {
    (MAX_SUBMISSION_TIME.div_duration_f64(row_time) as u32).max(1)
}

/// Each shader that has been dispatched, in the order of their first dispatches.
pub(crate) type KernelLog = Arc<Mutex<Vec<Shader>>>;

/// A pipeline with fixed parameters, so that recording it needs no write through the queue.
#[derive(Debug)]
pub(crate) struct Kernel {
    device: wgpu::Device,
    pipeline: Arc<Pipeline>,
    slices: Vec<Slice>,
    rows_per_slice: u32,
    group_time: Duration,
    /// Where the self-test learns that this shader has run.
    pub(super) log: Option<Box<(KernelLog, Shader)>>,
}

/// The part of a dispatch that one set of parameters serves.
#[derive(Debug)]
pub(super) struct Slice {
    params: wgpu::Buffer,
    /// Bind groups beside their buffers, oldest first.
    remembered: Mutex<Vec<(Vec<wgpu::Buffer>, wgpu::BindGroup)>>,
}

impl Kernel {
    pub(super) fn new(
        device: &wgpu::Device,
        pipeline: Arc<Pipeline>,
        uniforms: Vec<wgpu::Buffer>,
        rows_per_slice: u32,
    ) -> Self {
        let slice = |params| Slice {
            params,
            remembered: Mutex::default(),
        };
        Self {
            device: device.clone(),
            pipeline,
            slices: uniforms.into_iter().map(slice).collect(),
            rows_per_slice,
            group_time: USUAL_GROUP_TIME,
            log: None,
        }
    }

    /// States the most that one workgroup adds to a dispatch's time on an H200, where that is more
    /// than [`USUAL_GROUP_TIME`]. Submissions are split by the sum of these.
    pub(crate) fn taking(self, group_time: Duration) -> Self {
        Self { group_time, ..self }
    }

    /// Compiles the shader, unless that has been done.
    pub(super) fn compile(&self) -> Result<()> {
        self.pipeline.compile(&self.device)
    }

    pub(super) fn pipeline(&self) -> &wgpu::ComputePipeline {
        (self.pipeline.compiled())
            .expect("a plan is handed over only once its shaders have compiled")
    }

    /// The slices that cover `rows` rows of workgroups, each with its number of rows.
    pub(super) fn slices(&self, rows: u32) -> impl Iterator<Item = (&Slice, u32)> {
        let first_rows = (0..rows).step_by(self.rows_per_slice as usize);
        debug_assert!(first_rows.len() <= self.slices.len());
        (self.slices.iter().zip(first_rows))
            .map(move |(slice, first_row)| (slice, self.rows_per_slice.min(rows - first_row)))
    }

    pub(super) fn log_dispatch(&self) {
        if let Some((log, shader)) = self.log.as_deref() {
            let mut log = lock(log);
            if !log.contains(shader) {
                log.push(shader.clone());
            }
        }
    }

    /// The estimated time of a dispatch, on an H200.
    pub(super) fn time(&self, [across, down]: [u32; 2]) -> Duration {
        self.group_time.saturating_mul(across.saturating_mul(down))
    }

    /// The group of a slice's parameters and `buffers`, which is remembered for the next time.
    pub(super) fn bind(&self, slice: &Slice, buffers: &[&wgpu::Buffer]) -> Result<wgpu::BindGroup> {
        let mut remembered = lock(&slice.remembered);
        let is_same = |old: &[wgpu::Buffer]| old.iter().eq(buffers.iter().copied());
        if let Some((_, group)) = remembered.iter().find(|(old, _)| is_same(old)) {
            return Ok(group.clone());
        }
        let group = self.create_group(
            slice,
            buffers.iter().map(|buffer| buffer.as_entire_binding()),
        )?;
        if remembered.len() == REMEMBERED_GROUPS {
            remembered.remove(0);
        }
        remembered.push((buffers.iter().copied().cloned().collect(), group.clone()));
        Ok(group)
    }

    /// A group for a kernel of one slice that is not remembered, and so keeps no caller's frame alive.
    pub(super) fn bind_once(
        &self,
        resources: &[wgpu::BindingResource<'_>],
    ) -> Result<wgpu::BindGroup> {
        self.create_group(&self.slices[0], resources.iter().cloned())
    }

    fn create_group<'a>(
        &self,
        slice: &'a Slice,
        resources: impl Iterator<Item = wgpu::BindingResource<'a>>,
    ) -> Result<wgpu::BindGroup> {
        let entries: Vec<_> = (0..)
            .zip(
                [slice.params.as_entire_binding()]
                    .into_iter()
                    .chain(resources),
            )
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some("mvflow"),
            layout: &self.pipeline.layout,
            entries: &entries,
        };
        catch_errors(&self.device, || self.device.create_bind_group(&descriptor))
    }
}

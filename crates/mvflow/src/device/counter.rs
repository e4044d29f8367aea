//! Counting the compute passes that ran to their end.

use mvflow_core::Result;
use mvflow_shaders::count_pass::{CountParams, count_pass};

use super::{Kernel, Recorder};

/// A word on the GPU that the last dispatch of each pass raises by one.
///
/// A driver's word is not enough: on Metal, wgpu reports a failed command buffer as done, and its
/// results then hold whatever was there before.
pub(crate) struct PassCounter {
    pub(crate) buffer: wgpu::Buffer,
    kernel: Kernel,
    group: wgpu::BindGroup,
}

impl PassCounter {
    /// A counter at zero.
    pub(crate) fn new(recorder: &Recorder) -> Result<Self> {
        let buffer = recorder.buffer("pass counter", 4)?;
        let kernel = recorder.kernel(count_pass(), &CountParams { step: 1 })?;
        let group = kernel.bind_once(&[buffer.as_entire_binding()])?;
        Ok(Self {
            buffer,
            kernel,
            group,
        })
    }

    pub(super) fn count(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(self.kernel.pipeline());
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

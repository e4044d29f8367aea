//! Recording dispatches and copies into an encoder, in as few compute passes as they allow.

use mvflow_core::Result;
use mvflow_shaders::GROUPS_PER_ROW;

use super::Kernel;

/// The dispatch for a line of `count` workgroups, of any length; see [`GROUPS_PER_ROW`].
pub(crate) fn linear_groups(count: u32) -> [u32; 2] {
    [count.min(GROUPS_PER_ROW), count.div_ceil(GROUPS_PER_ROW)]
}

/// Where passes write the times of their start and end, in pairs.
pub(crate) struct Timestamps<'a> {
    pub(crate) queries: &'a wgpu::QuerySet,
    pub(crate) written: &'a mut u32,
}

/// An encoder, with a compute pass that stays open from one dispatch to the next.
pub(crate) struct Commands<'a> {
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: &'a mut wgpu::CommandEncoder,
    timestamps: Option<Timestamps<'a>>,
}

impl<'a> Commands<'a> {
    pub(crate) fn new(encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self::timed(encoder, None)
    }

    pub(crate) fn timed(
        encoder: &'a mut wgpu::CommandEncoder,
        timestamps: Option<Timestamps<'a>>,
    ) -> Self {
        Self {
            pass: None,
            encoder,
            timestamps,
        }
    }

    /// Runs `kernel` with `buffers` at bindings 1 and up. wgpu orders it after earlier dispatches
    /// that share a written buffer with it; others may overlap with it.
    pub(crate) fn dispatch(
        &mut self,
        kernel: &Kernel,
        buffers: &[&wgpu::Buffer],
        groups: [u32; 2],
    ) -> Result<()> {
        self.dispatch_with_texture(kernel, None, buffers, groups)
    }

    /// The same, with the texture before the buffers.
    pub(super) fn dispatch_with_texture(
        &mut self,
        kernel: &Kernel,
        texture: Option<&wgpu::TextureView>,
        buffers: &[&wgpu::Buffer],
        [across, down]: [u32; 2],
    ) -> Result<()> {
        for (slice, rows) in kernel.slices(down) {
            let group = kernel.bind(slice, texture, buffers)?;
            let pass = self.pass.get_or_insert_with(|| {
                let timestamp_writes = self.timestamps.as_mut().map(|timestamps| {
                    *timestamps.written += 2;
                    wgpu::ComputePassTimestampWrites {
                        query_set: timestamps.queries,
                        beginning_of_pass_write_index: Some(*timestamps.written - 2),
                        end_of_pass_write_index: Some(*timestamps.written - 1),
                    }
                });
                let descriptor = wgpu::ComputePassDescriptor {
                    label: Some("mvflow"),
                    timestamp_writes,
                };
                self.encoder
                    .begin_compute_pass(&descriptor)
                    .forget_lifetime()
            });
            pass.set_pipeline(kernel.pipeline());
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(across, rows, 1);
        }
        Ok(())
    }

    /// The encoder, for copies and clears. This ends the pass, and a new one costs the host about as
    /// much as several dispatches: keep copies before the first dispatch or after the last.
    pub(crate) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder
    }
}

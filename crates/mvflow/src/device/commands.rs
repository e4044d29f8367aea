//! Recording dispatches and copies into an encoder, in as few compute passes as they allow.

use std::time::Duration;

use mvflow_core::Result;
use mvflow_shaders::GROUPS_PER_ROW;

use super::kernel::MAX_SUBMISSION_TIME;
use super::{Kernel, PassCounter};

/// The dispatch for a line of `count` workgroups, of any length; see [`GROUPS_PER_ROW`].
pub(crate) fn linear_groups(count: u32) -> [u32; 2] {
    [count.min(GROUPS_PER_ROW), count.div_ceil(GROUPS_PER_ROW)]
}

/// What is added to commands that we submit ourselves: every pass is counted, and may be timed, and
/// long work is cut into several submissions.
pub(crate) struct Submissions<'a> {
    device: &'a wgpu::Device,
    counter: &'a PassCounter,
    /// The first pass writes its start to query 0, and each pass its end to query 1.
    timestamps: Option<&'a wgpu::QuerySet>,
    /// The estimated time of the work in the open encoder.
    time: Duration,
    pub(crate) passes: u32,
    /// The submissions before the one in the open encoder.
    pub(crate) earlier: Vec<wgpu::CommandBuffer>,
}

impl<'a> Submissions<'a> {
    pub(crate) fn new(
        device: &'a wgpu::Device,
        counter: &'a PassCounter,
        timestamps: Option<&'a wgpu::QuerySet>,
    ) -> Self {
        Self {
            device,
            counter,
            timestamps,
            time: Duration::ZERO,
            passes: 0,
            earlier: Vec::new(),
        }
    }
}

/// An encoder, with a compute pass that stays open from one dispatch to the next.
pub(crate) struct Commands<'a> {
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: &'a mut wgpu::CommandEncoder,
    submissions: Option<Submissions<'a>>,
}

impl<'a> Commands<'a> {
    /// For the caller's encoder.
    pub(crate) fn new(encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self {
            pass: None,
            encoder,
            submissions: None,
        }
    }

    /// For an encoder of our own, which this replaces whenever it holds enough for a submission.
    pub(crate) fn for_submissions(
        encoder: &'a mut wgpu::CommandEncoder,
        submissions: Submissions<'a>,
    ) -> Self {
        Self {
            pass: None,
            encoder,
            submissions: Some(submissions),
        }
    }

    /// Runs `kernel` with `buffers` at bindings 1 and up. wgpu orders it after earlier dispatches
    /// that share a written buffer with it; others may overlap with it.
    pub(crate) fn dispatch(
        &mut self,
        kernel: &Kernel,
        buffers: &[&wgpu::Buffer],
        [across, down]: [u32; 2],
    ) -> Result<()> {
        for (slice, rows) in kernel.slices(down) {
            self.dispatch_bound(kernel, &kernel.bind(slice, buffers)?, [across, rows]);
        }
        Ok(())
    }

    /// Runs one slice of `kernel`, with a bind group that is made already.
    pub(super) fn dispatch_bound(
        &mut self,
        kernel: &Kernel,
        group: &wgpu::BindGroup,
        [across, down]: [u32; 2],
    ) {
        kernel.log_dispatch();
        self.make_room(kernel.time([across, down]));
        let pass = self.pass();
        pass.set_pipeline(kernel.pipeline());
        pass.set_bind_group(0, group, &[]);
        pass.dispatch_workgroups(across, down, 1);
    }

    /// The encoder, for copies and clears. This ends the pass, and a new one costs the host about as
    /// much as several dispatches: keep copies before the first dispatch or after the last.
    pub(crate) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        if let (Some(mut pass), Some(submissions)) = (self.pass.take(), &self.submissions) {
            submissions.counter.count(&mut pass);
        }
        self.encoder
    }

    /// Waits for the writes to all of `buffers` at once, so that the dispatches that read them next may
    /// overlap. Otherwise each has a barrier of its own, which waits for all the work before it.
    pub(crate) fn finish_writes<'b>(&mut self, buffers: impl Iterator<Item = &'b wgpu::Buffer>) {
        let to_read = |buffer| wgpu::BufferTransition {
            buffer,
            state: wgpu::BufferUses::STORAGE_READ_ONLY,
        };
        (self.pass()).transition_resources(buffers.map(to_read), std::iter::empty());
    }

    /// Ends commands that were made [`for_submissions`](Self::for_submissions). They get a pass even
    /// if they need none, so that the counter always moves.
    pub(crate) fn finish(mut self) -> Submissions<'a> {
        if (self.submissions.as_ref()).is_some_and(|submissions| submissions.passes == 0) {
            self.pass();
        }
        self.encoder();
        self.submissions
            .expect("these commands were made for submissions")
    }

    fn pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        self.pass.get_or_insert_with(|| {
            let timestamp_writes = self.submissions.as_mut().and_then(|submissions| {
                submissions.passes += 1;
                Some(wgpu::ComputePassTimestampWrites {
                    query_set: submissions.timestamps?,
                    beginning_of_pass_write_index: (submissions.passes == 1).then_some(0),
                    end_of_pass_write_index: Some(1),
                })
            });
            let descriptor = wgpu::ComputePassDescriptor {
                label: Some("mvflow"),
                timestamp_writes,
            };
            self.encoder
                .begin_compute_pass(&descriptor)
                .forget_lifetime()
        })
    }

    /// Starts another submission if work of `time` would make this one too long.
    fn make_room(&mut self, time: Duration) {
        let is_too_long = |submissions: &Submissions<'_>| {
            !submissions.time.is_zero() && submissions.time + time > MAX_SUBMISSION_TIME
        };
        let splits = self.submissions.as_ref().is_some_and(is_too_long);
        if splits {
            self.encoder();
        }
        let Some(submissions) = &mut self.submissions else {
            return;
        };
        if splits {
            let next = submissions
                .device
                .create_command_encoder(&Default::default());
            submissions
                .earlier
                .push(std::mem::replace(self.encoder, next).finish());
            submissions.time = Duration::ZERO;
        }
        submissions.time += time;
    }
}

//! Timing a batch's dispatches on the GPU.

use std::time::Duration;

use mvflow_core::Result;
use wgpu::BufferUsages as Usages;

use super::Download;
use super::batch::Downloads;
use crate::device::Recorder;

/// The start of a batch's first pass and the end of its last, however many it has.
const TIMESTAMPS: u32 = 2;
const BYTES: u64 = (TIMESTAMPS * wgpu::QUERY_SIZE) as u64;

pub(super) struct Timer {
    pub(super) queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Timer {
    pub(super) fn new(recorder: &Recorder) -> Result<Self> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("mvflow"),
            ty: wgpu::QueryType::Timestamp,
            count: TIMESTAMPS,
        };
        let usage = Usages::QUERY_RESOLVE | Usages::COPY_SRC;
        Ok(Self {
            queries: recorder.device().create_query_set(&descriptor),
            resolved: recorder.allocate("timestamps", BYTES, usage, false)?,
        })
    }

    pub(super) fn download(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        downloads: &mut Downloads,
    ) -> Download<u64> {
        encoder.resolve_query_set(&self.queries, 0..TIMESTAMPS, &self.resolved, 0);
        downloads.add(&self.resolved, 0..BYTES)
    }
}

/// The time between two timestamps, unless they cannot be true: macOS 26 leaves some at zero.
pub(super) fn elapsed([start, end]: [u64; 2], nanoseconds_per_tick: f32) -> Option<Duration> {
    let ticks = (start != 0 && end > start).then(|| end - start)?;
    Some(Duration::from_nanos(
        (ticks as f64 * f64::from(nanoseconds_per_tick)) as u64,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_that_are_zero_or_out_of_order_give_no_time() {
        assert_eq!(elapsed([100, 150], 2.0), Some(Duration::from_nanos(100)));
        for ticks in [[0, 0], [0, 150], [100, 0], [100, 100], [150, 100]] {
            assert_eq!(elapsed(ticks, 2.0), None, "{ticks:?}");
        }
    }
}

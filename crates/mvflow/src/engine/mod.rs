//! Runs any [`Job`] on any back end, as a blocking call or as a stream.
//!
//! [`Engine`] is the one place where the back end is chosen. On a GPU, a blocking call and a stream's
//! push are both one [`Batch`] with one readback, which lives in a slot until it has been read.

mod arena;
mod batch;
mod copy;
mod gpu;
mod history;
mod host;
mod job;
mod mappings;
mod planes;
mod pyramid;
mod queue;
mod readback;
mod results;
mod route;
mod runner;
mod slot;
mod source;
mod spares;
mod stage;
mod staging;
mod stream;
#[cfg(test)]
mod tests;
mod timer;
mod upload;

use std::sync::Arc;

use mvflow_core::frame::FrameFormat;
use mvflow_core::search::BlockSearch;
use mvflow_core::{Result, Size};

pub use pyramid::Pyramid;
pub use source::{AnyFrame, IntoFrame};
pub use staging::StagingFrame;
pub use stream::Stream;

pub(crate) use batch::Batch;
pub(crate) use gpu::Gpu;
pub(crate) use job::{CpuFrame, GpuFrame, Job, Needs, Window};
pub(crate) use planes::GpuPlanes;
pub(crate) use readback::{Download, Readback};
pub(crate) use results::FrameDownload;
pub(crate) use runner::MAX_IN_FLIGHT;
pub(crate) use source::{Frames, Source};
pub(crate) use stage::Stage;

use gpu::GpuRunner;
use host::HostRunner;
use job::Step;
use pyramid::Loaded;

/// What runs a context's work.
pub(crate) enum Engine {
    /// The twins, or with a device, VME in their place.
    Host(Option<Arc<dyn BlockSearch>>),
    Gpu(Gpu),
}

impl Engine {
    /// One step of `job`, on the whole window of frames that it [needs](Job::needs).
    pub(crate) fn call<'a, J: Job>(
        &self,
        mut job: J,
        frames: impl Into<Frames<'a>>,
        input: J::Input<'_>,
    ) -> Result<J::Output> {
        let frames = frames.into();
        frames.check_format(job.format())?;
        let index = job.needs().behind;
        let step = Step {
            number: index as u64,
            index,
        };
        match self {
            Self::Host(vme) => {
                vme.iter().try_for_each(|vme| job.use_vme(vme))?;
                host::call(job, frames, step, input)
            }
            Self::Gpu(gpu) => gpu.call(job, frames, step, input),
        }
    }

    /// A step of `job` for each frame of a video.
    pub(crate) fn stream<J: Job<Output: Send> + Send + 'static>(
        &self,
        mut job: J,
    ) -> Result<Stream<J::Output>> {
        let (size, format) = (job.needs().size, job.format());
        size.validate_frame()?;
        Ok(match self {
            Self::Host(vme) => {
                vme.iter().try_for_each(|vme| job.use_vme(vme))?;
                Stream::new(size, format, HostRunner::new(job))
            }
            Self::Gpu(gpu) => Stream::new(size, format, GpuRunner::new(&gpu.queue, job)?),
        })
    }

    pub(crate) fn load(&self, frame: Source<'_>) -> Result<Pyramid> {
        Ok(Pyramid(match self {
            Self::Host(_) => Loaded::Cpu(host::keep(frame)?),
            Self::Gpu(gpu) => Loaded::Gpu(gpu.load(frame)?),
        }))
    }

    pub(crate) fn staging_frame(&self, size: Size, format: FrameFormat) -> Result<StagingFrame> {
        size.validate_frame()?;
        match self {
            Self::Host(_) => Ok(StagingFrame::on_host(size, format)),
            Self::Gpu(Gpu { queue, .. }) => {
                StagingFrame::on_gpu(&queue.recorder, &queue.staging, size, format)
            }
        }
    }

    /// For what only a GPU has: timestamps, spare buffers and textures.
    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Host(_) => None,
            Self::Gpu(gpu) => Some(gpu),
        }
    }
}

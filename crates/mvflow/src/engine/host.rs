//! Running jobs on the host: their twins, or VME, which also takes frames from host memory.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Poll;

use mvflow_core::frame::{Frame, PlanarFrame};
use mvflow_core::{Error, PlaneBuf, Result};

use super::history::History;
use super::job::Step;
use super::mappings::Wait;
use super::planes::{Kept, Planes};
use super::pyramid::Loaded;
use super::runner::Runner;
use super::source::{Origin, foreign};
use super::{CpuFrame, Frames, Job, Pyramid, Source, StagingFrame, Window};

/// A frame that outlives the call that brought it.
pub(super) fn keep(source: Source<'_>) -> Result<Arc<CpuFrame<'static>>> {
    let grey = match source.origin {
        Origin::Host(frame) => frame
            .as_grey()
            .map_or_else(|| frame.to_grey(), |grey| grey.to_buf()),
        Origin::Staging(StagingFrame {
            mapped: None,
            mut host,
            size,
            format,
        }) => {
            if format.grey_map().is_identity() {
                host.truncate(size.area());
                PlaneBuf::new(host, size)?
            } else {
                Frame::new(&host, size, format)?.to_grey()
            }
        }
        Origin::Loaded(Pyramid(Loaded::Cpu(frame))) => return Ok(Arc::clone(frame)),
        Origin::Loaded(_) => return Err(foreign("the pyramid")),
        Origin::Staging(_) => return Err(foreign("the staging frame")),
        Origin::Device(_) => {
            return Err(Error::invalid(
                "the frame",
                "on a GPU",
                "in host memory for this back end",
            ));
        }
    };
    Ok(Arc::new(CpuFrame::owning(grey)))
}

/// A frame for one step, which is not copied if it is grey already.
fn borrow(source: Source<'_>) -> Result<Arc<CpuFrame<'_>>> {
    if let Origin::Host(frame) = &source.origin
        && let Some(grey) = frame.as_grey()
    {
        return Ok(Arc::new(CpuFrame::new(grey)));
    }
    keep(source)
}

/// A frame of the sequence, with a copy of its planes if `job` reads them. `grey` takes its grey, and
/// refuses it if it is not in host memory.
fn take_in<'a, 'k>(
    job: &impl Job,
    source: Source<'a>,
    grey: fn(Source<'a>) -> Result<Arc<CpuFrame<'k>>>,
) -> Result<Kept<CpuFrame<'k>>> {
    let whole = match &source.origin {
        _ if job.format().is_none() => None,
        Origin::Host(frame) => Some(*frame),
        Origin::Staging(frame) => Frame::new(&frame.host, frame.size, frame.format).ok(),
        Origin::Loaded(Pyramid(Loaded::Cpu(frame))) => Some(frame.level(0).into()),
        _ => None,
    };
    Ok(Kept {
        planes: whole.map(|frame| Planes::Cpu(Arc::new(PlanarFrame::from_frame(&frame)))),
        grey: grey(source)?,
    })
}

fn run_step<'a, J: Job>(
    job: &mut J,
    frames: impl Iterator<Item = &'a Kept<CpuFrame<'a>>> + Clone,
    companions: Vec<Option<Source<'a>>>,
    step: Step,
    input: J::Input<'_>,
) -> Result<J::Output> {
    let companions = (companions
        .into_iter()
        .map(|source| source.map(borrow).transpose()))
    .collect::<Result<Vec<_>>>()?;
    let window = Window {
        frames: frames.clone().map(|frame| &*frame.grey).collect(),
        planes: frames.filter_map(|frame| frame.planes.as_ref()).collect(),
        companions: companions.iter().map(Option::as_deref).collect(),
        step,
    };
    job.twin(&window, input)
}

pub(super) fn call<J: Job>(
    mut job: J,
    frames: Frames<'_>,
    step: Step,
    input: J::Input<'_>,
) -> Result<J::Output> {
    let sequence = frames
        .sequence
        .into_iter()
        .map(|source| take_in(&job, source, borrow))
        .collect::<Result<Vec<_>>>()?;
    run_step(&mut job, sequence.iter(), frames.companions, step, input)
}

/// A stream whose steps run during each push.
pub(super) struct HostRunner<J: Job> {
    job: J,
    history: History<Kept<CpuFrame<'static>>>,
    /// One for each push, so that results come out at the same pushes as on a GPU.
    results: VecDeque<Option<J::Output>>,
}

impl<J: Job> HostRunner<J> {
    pub(super) fn new(job: J) -> Self {
        Self {
            history: History::new(&job),
            job,
            results: VecDeque::new(),
        }
    }
}

impl<J: Job<Output: Send> + Send> Runner<J::Output> for HostRunner<J> {
    fn push(&mut self, mut frames: Frames<'_>, input: &dyn Any) -> Result<()> {
        let frame = (frames.sequence.pop())
            .map(|source| take_in(&self.job, source, keep))
            .transpose()?;
        let result = self.history.due().map(|step| {
            let window = self
                .history
                .frames
                .iter()
                .chain(&frame)
                .map(|frame| frame as _);
            run_step(
                &mut self.job,
                window,
                frames.companions,
                step,
                J::pushed_input(input),
            )
        });
        self.results.push_back(result.transpose()?);
        self.history.advance(frame);
        Ok(())
    }

    fn close(&mut self) {
        self.history.close();
    }

    fn running(&self) -> usize {
        self.results.len() + self.history.steps_left()
    }

    fn take(&mut self, _wait: Wait<'_>) -> Poll<Result<Option<J::Output>>> {
        if self.results.is_empty() {
            self.push(Frames::default(), &())?;
        }
        Poll::Ready(Ok(self.results.pop_front().flatten()))
    }
}

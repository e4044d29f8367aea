//! Running jobs on a GPU, as blocking calls and as streams.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Poll, ready};

use mvflow_core::Result;

use super::history::History;
use super::job::Step;
use super::mappings::{Wait, check_can_block};
use super::planes::Kept;
use super::pyramid::Uploaded;
use super::queue::{Queue, SPARE_PYRAMIDS};
use super::runner::{MAX_IN_FLIGHT, Runner};
use super::slot::{Slot, Ticket, is_fatal};
use super::spares::Spares;
use super::upload::{Arrivals, Wanted};
use super::{Frames, GpuFrame, Job, Source, Window};
use crate::device::Recorder;

/// Plans that a workspace keeps. More would spare a caller who cycles through many settings the
/// set-up, and hold their buffers meanwhile.
const KEPT_PLANS: usize = 6;

/// A device, and what calls on it leave behind for the next.
pub(crate) struct Gpu {
    pub(crate) queue: Arc<Queue>,
    /// One for each call that runs at the same time as others.
    workspaces: Spares<Workspace>,
}

/// What one blocking call at a time works with.
struct Workspace {
    slot: Slot,
    /// Each is a job's `(Key, Plan)`.
    plans: Spares<Box<dyn Any + Send>>,
}

impl Gpu {
    pub(crate) fn new(recorder: Recorder, is_hardware: bool) -> Self {
        Self {
            queue: Arc::new(Queue::new(recorder, is_hardware)),
            workspaces: Spares::new(usize::MAX),
        }
    }

    /// One step of `job`, with the plan that an earlier call made for an equal key, if one did.
    pub(super) fn call<J: Job>(
        &self,
        mut job: J,
        frames: Frames<'_>,
        step: Step,
        input: J::Input<'_>,
    ) -> Result<J::Output> {
        let queue = &*self.queue;
        self.in_workspace(|Workspace { slot, plans }| {
            let key = job.key();
            let kept = plans.take(|entry| {
                (entry.downcast_ref::<(J::Key, J::Plan)>()).is_some_and(|(old, _)| *old == key)
            });
            let mut entry: Box<(J::Key, J::Plan)> =
                match kept.and_then(|entry| entry.downcast().ok()) {
                    Some(entry) => entry,
                    None => Box::new((key, new_plan(&job, queue)?)),
                };
            let plan = &mut entry.1;
            let mut arrivals =
                Arrivals::new(queue, &queue.pyramids, frames, Wanted::by(&job, plan))?;
            let (pending, ticket) = arrivals.submit(queue, slot, |batch, arrivals| {
                job.encode(
                    plan,
                    batch,
                    &window(&VecDeque::new(), arrivals, step),
                    input,
                )
            })?;
            let output = slot.wait_and_read(queue, ticket, |readback| {
                job.decode(plan, pending, readback)
            });
            plans.put(entry);
            output
        })
    }

    /// Uploads a frame for later calls.
    pub(super) fn load(&self, frame: Source<'_>) -> Result<Arc<Uploaded>> {
        let queue = &*self.queue;
        self.in_workspace(|Workspace { slot, .. }| {
            let mut arrivals =
                Arrivals::new(queue, &queue.pyramids, [frame].into(), Wanted::default())?;
            let ((), ticket) = arrivals.submit(queue, slot, |_, _| Ok(()))?;
            slot.wait_and_read(queue, ticket, |_| Ok(arrivals.sequence.remove(0).grey))
        })
    }

    fn in_workspace<T>(&self, work: impl FnOnce(&mut Workspace) -> Result<T>) -> Result<T> {
        check_can_block()?;
        let mut workspace = match self.workspaces.take(|_| true) {
            Some(workspace) => workspace,
            None => Workspace {
                slot: Slot::new(&self.queue.recorder)?,
                plans: Spares::new(KEPT_PLANS),
            },
        };
        let outcome = work(&mut workspace);
        if !outcome.as_ref().is_err_and(is_fatal) {
            self.workspaces.put(workspace);
        }
        outcome
    }

    pub(crate) fn release_memory(&self) {
        self.workspaces.clear();
        self.queue.pyramids.clear();
        self.queue.planes.clear();
        self.queue.staging.clear();
        self.queue.results.clear();
    }
}

/// The pyramid's shader is compiled beside the job's, which brings the first result 75 ms sooner on an
/// H100 whose driver has cached neither.
fn new_plan<J: Job>(job: &J, queue: &Queue) -> Result<J::Plan> {
    (queue.recorder).compiling_together(|recorder| {
        let plan = job.plan(recorder)?;
        GpuFrame::prepare(recorder, job.reductions(&plan))?;
        Ok(plan)
    })
}

fn window<'a>(
    kept: &'a VecDeque<Kept<Uploaded>>,
    arrivals: &'a Arrivals<'_>,
    step: Step,
) -> Window<'a, GpuFrame> {
    let pyramid = |frame: &'a Arc<Uploaded>| -> &'a GpuFrame { frame };
    let frames = kept.iter().chain(&arrivals.sequence);
    Window {
        frames: frames.clone().map(|frame| pyramid(&frame.grey)).collect(),
        planes: frames.filter_map(|frame| frame.planes.as_ref()).collect(),
        companions: (arrivals.companions.iter())
            .map(|frame| frame.as_ref().map(pyramid))
            .collect(),
        step,
    }
}

/// A stream whose steps run while the host goes on. The queue keeps them in order, so one plan serves
/// all that are in flight.
pub(super) struct GpuRunner<J: Job> {
    queue: Arc<Queue>,
    job: J,
    plan: J::Plan,
    history: History<Kept<Uploaded>>,
    /// Its own, so that its kernels meet the same few pyramids again and keep their bind groups.
    pyramids: Arc<Spares<GpuFrame>>,
    /// Oldest first. A push that only fills the look-ahead has nothing pending.
    in_flight: VecDeque<(Slot, Ticket, Option<J::Pending>)>,
    free_slots: Vec<Slot>,
}

impl<J: Job> GpuRunner<J> {
    pub(super) fn new(queue: &Arc<Queue>, job: J) -> Result<Self> {
        Ok(Self {
            queue: Arc::clone(queue),
            plan: new_plan(&job, queue)?,
            history: History::new(&job),
            job,
            pyramids: Arc::new(Spares::new(SPARE_PYRAMIDS)),
            in_flight: VecDeque::new(),
            free_slots: Vec::new(),
        })
    }
}

impl<J: Job + Send> Runner<J::Output> for GpuRunner<J> {
    fn push(&mut self, frames: Frames<'_>, input: &dyn Any) -> Result<()> {
        let Self {
            queue,
            job,
            plan,
            history,
            ..
        } = self;
        // The stream goes on to wait for the oldest result, so refuse while nothing has changed.
        if self.in_flight.len() >= MAX_IN_FLIGHT {
            check_can_block()?;
        }
        let mut arrivals = Arrivals::new(queue, &self.pyramids, frames, Wanted::by(job, plan))?;
        let mut slot = self
            .free_slots
            .pop()
            .map_or_else(|| Slot::new(&queue.recorder), Ok)?;
        let (pending, ticket) = arrivals.submit(queue, &mut slot, |batch, arrivals| {
            let encode = |step| {
                job.encode(
                    plan,
                    batch,
                    &window(&history.frames, arrivals, step),
                    J::pushed_input(input),
                )
            };
            history.due().map(encode).transpose()
        })?;
        self.in_flight.push_back((slot, ticket, pending));
        history.advance(arrivals.sequence.pop());
        Ok(())
    }

    fn close(&mut self) {
        self.history.close();
    }

    fn running(&self) -> usize {
        self.in_flight.len() + self.history.steps_left()
    }

    fn take(&mut self, wait: Wait<'_>) -> Poll<Result<Option<J::Output>>> {
        while self.history.steps_left() > 0 && self.in_flight.len() < MAX_IN_FLIGHT {
            self.push(Frames::default(), &())?;
        }
        ready!(self.in_flight[0].0.wait(&self.queue, wait))?;
        let (mut slot, ticket, pending) =
            self.in_flight.pop_front().expect("it was just waited for");
        let output = slot.read(&self.queue, ticket, |readback| {
            (pending.map(|pending| self.job.decode(&self.plan, pending, readback))).transpose()
        });
        self.free_slots.push(slot);
        Poll::Ready(output)
    }
}

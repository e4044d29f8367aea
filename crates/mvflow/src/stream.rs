//! The streaming level: frames in, results out in order, with a few in flight.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::task::{Poll, Waker};

use mvflow_core::{Error, Point, Result, Size};
use mvflow_cpu::pyramid::Pyramid as CpuPyramid;

use crate::engine::{Batch, Downloads, GpuEngine, Slot, cannot_block, is_fatal};
use crate::{IntoFrame, device as gpu};

/// Frames that stay in flight after a push. Two keep the GPU busy while the host copies the next;
/// more only add latency and staging memory.
const MAX_IN_FLIGHT: usize = 2;

/// What a job sees of one push.
pub(crate) struct Step<'a, P> {
    /// Counts from 0.
    pub(crate) frame: u64,
    /// `None` for frame 0.
    pub(crate) previous: Option<&'a P>,
    pub(crate) current: &'a P,
    /// Predicted positions by track id.
    pub(crate) guesses: &'a [(u64, Point)],
}

/// A stream's work on the GPU. Refuse bad input before changing any state.
pub(crate) trait GpuJob<T>: Send {
    /// The reductions that it reads.
    fn reductions(&self) -> u32;

    /// Uploads what it needs beside the frame. This comes before any dispatch, so that all of them
    /// share a pass.
    fn upload(&mut self, _batch: &mut Batch<'_>, _step: &Step<'_, gpu::Pyramid>) -> Result<()> {
        Ok(())
    }

    /// Records one frame's kernels and downloads. The pyramids are reduced already.
    fn record(&mut self, batch: &mut Batch<'_>, step: &Step<'_, gpu::Pyramid>) -> Result<()>;

    /// Reads them. Frames are decoded in order, but later ones may have been recorded meanwhile.
    fn decode(&mut self, frame: u64, downloads: &mut Downloads<'_>) -> Result<T>;
}

type HostJob<T> = Box<dyn FnMut(&Step<'_, CpuPyramid<'static>>) -> Result<T> + Send>;

/// Frames in, one result a frame out, in order.
///
/// Each frame is uploaded and reduced once. On a GPU, [`push`](Self::push) returns while the frame is
/// still being worked on, and waits only when that would leave more than two in flight. A warm stream
/// allocates no GPU memory, and no stream starts a thread. Dropping one abandons its frames.
///
/// A refused frame changes nothing. After a failure of the device, every call returns that error.
pub struct Stream<T> {
    size: Size,
    pushed: u64,
    received: u64,
    failure: Option<Error>,
    worker: Worker<T>,
}

enum Worker<T> {
    Host {
        job: HostJob<T>,
        previous: Option<Box<CpuPyramid<'static>>>,
        results: VecDeque<T>,
    },
    Gpu(Box<GpuWorker<T>>),
}

struct GpuWorker<T> {
    engine: Arc<GpuEngine>,
    job: Box<dyn GpuJob<T>>,
    /// Frame n goes to pyramid n % 2. The queue runs in order, so two are enough.
    pyramids: [gpu::Pyramid; 2],
    slots: [Slot; MAX_IN_FLIGHT + 1],
}

fn slot_of(frame: u64) -> usize {
    (frame % (MAX_IN_FLIGHT as u64 + 1)) as usize
}

impl<T> Stream<T> {
    /// A stream that runs `job` during each push.
    pub(crate) fn on_host(
        size: Size,
        job: impl FnMut(&Step<'_, CpuPyramid<'static>>) -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        size.validate_frame()?;
        Ok(Self::new(
            size,
            Worker::Host {
                job: Box::new(job),
                previous: None,
                results: VecDeque::new(),
            },
        ))
    }

    pub(crate) fn on_gpu(
        engine: &Arc<GpuEngine>,
        size: Size,
        job: impl GpuJob<T> + 'static,
    ) -> Result<Self> {
        let pyramid = || gpu::Pyramid::new(&engine.recorder, size, job.reductions());
        let pyramids = [pyramid()?, pyramid()?];
        let worker = GpuWorker {
            engine: Arc::clone(engine),
            job: Box::new(job),
            pyramids,
            slots: Default::default(),
        };
        Ok(Self::new(size, Worker::Gpu(Box::new(worker))))
    }

    fn new(size: Size, worker: Worker<T>) -> Self {
        Self {
            size,
            pushed: 0,
            received: 0,
            failure: None,
            worker,
        }
    }

    /// The size that every frame must have.
    pub fn frame_size(&self) -> Size {
        self.size
    }

    /// Frames that were pushed and whose results have not been handed back.
    pub fn in_flight(&self) -> usize {
        (self.pushed - self.received) as usize
    }

    /// Whether the next push would wait for a result and return it.
    pub fn is_full(&self) -> bool {
        self.in_flight() == MAX_IN_FLIGHT
    }

    /// Copies the next frame and starts work on it. If the stream was [full](Self::is_full), waits for
    /// the oldest result and returns it.
    ///
    /// The frame is pixels, not a GPU's [`Pyramid`](crate::Pyramid). A browser cannot wait: there,
    /// await [`receive_async`](Self::receive_async) first whenever the stream is full.
    pub fn push<'a>(&mut self, frame: impl IntoFrame<'a>) -> Result<Option<T>> {
        self.push_with_guesses(frame, &[])
    }

    pub(crate) fn push_with_guesses<'a>(
        &mut self,
        frame: impl IntoFrame<'a>,
        guesses: &[(u64, Point)],
    ) -> Result<Option<T>> {
        let frame = frame.into_frame()?;
        if frame.resident().is_some() {
            return Err(Error::invalid(
                "a stream's frame",
                "a pyramid on a GPU",
                "pixels",
            ));
        }
        let plane = frame.plane()?;
        plane.size().check_equals("the frame", self.size)?;
        let (number, full) = (self.pushed, self.is_full());
        self.unless_failed(|worker| match worker {
            Worker::Host {
                job,
                previous,
                results,
            } => {
                let current = Box::new(CpuPyramid::owning(plane.to_buf()));
                results.push_back(job(&Step {
                    frame: number,
                    previous: previous.as_deref(),
                    current: &current,
                    guesses,
                })?);
                *previous = Some(current);
                Ok(())
            }
            Worker::Gpu(_) if full && cfg!(target_family = "wasm") => Err(cannot_block()),
            Worker::Gpu(worker) => {
                let GpuWorker {
                    engine,
                    job,
                    pyramids,
                    slots,
                } = &mut **worker;
                let pyramid = |frame: u64| &pyramids[(frame % 2) as usize];
                let step = Step {
                    frame: number,
                    previous: number.checked_sub(1).map(pyramid),
                    current: pyramid(number),
                    guesses,
                };
                slots[slot_of(number)].submit(engine, |batch| {
                    batch.upload_frame(step.current, plane)?;
                    job.upload(batch, &step)?;
                    step.current
                        .reduce(&mut batch.commands, 0..job.reductions())?;
                    job.record(batch, &step)
                })
            }
        })?;
        self.pushed += 1;
        if full { self.receive() } else { Ok(None) }
    }

    /// Waits for the oldest frame's result. `None` means that no frame is in flight, so call this
    /// in a loop after the last push; or after each push, for the least latency.
    pub fn receive(&mut self) -> Result<Option<T>> {
        match self.take_oldest(|slot, engine| Poll::Ready(slot.wait(engine))) {
            Poll::Ready(result) => result,
            Poll::Pending => unreachable!("waiting ends ready"),
        }
    }

    /// The oldest frame's result if it is ready, without waiting.
    pub fn try_receive(&mut self) -> Result<Option<T>> {
        match self.take_oldest(|slot, engine| slot.poll(engine, Waker::noop())) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(None),
        }
    }

    /// [`receive`](Self::receive) as a future, for browsers. Dropping it loses no result.
    ///
    /// Elsewhere it works on any executor, but asks to be polled again at once until the GPU is done.
    pub async fn receive_async(&mut self) -> Result<Option<T>> {
        std::future::poll_fn(|task| {
            self.take_oldest(|slot, engine| slot.poll(engine, task.waker()))
        })
        .await
    }

    fn take_oldest(
        &mut self,
        ready: impl FnOnce(&Slot, &GpuEngine) -> Poll<Result<()>>,
    ) -> Poll<Result<Option<T>>> {
        let (number, idle) = (self.received, self.in_flight() == 0);
        let taken = self.unless_failed(|worker| match worker {
            _ if idle => Ok(Poll::Ready(None)),
            Worker::Host { results, .. } => Ok(Poll::Ready(results.pop_front())),
            Worker::Gpu(worker) => {
                let GpuWorker {
                    engine, job, slots, ..
                } = &mut **worker;
                let slot = &mut slots[slot_of(number)];
                if ready(slot, engine)?.is_pending() {
                    return Ok(Poll::Pending);
                }
                Ok(Poll::Ready(Some(slot.read(engine, |downloads| {
                    job.decode(number, downloads)
                })?)))
            }
        })?;
        self.received += u64::from(matches!(taken, Poll::Ready(Some(_))));
        taken.map(Ok)
    }

    /// Runs `work` unless the device has failed before, and remembers if it fails now.
    fn unless_failed<R>(&mut self, work: impl FnOnce(&mut Worker<T>) -> Result<R>) -> Result<R> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let outcome = work(&mut self.worker);
        self.failure = outcome
            .as_ref()
            .err()
            .filter(|error| is_fatal(error))
            .cloned();
        outcome
    }
}

impl<T> fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("size", &self.size)
            .field("in_flight", &self.in_flight())
            .finish_non_exhaustive()
    }
}

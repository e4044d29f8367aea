//! The streaming level: frames in, results out in order, with a few in flight.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::task::{Poll, Waker, ready};

use mvflow_core::frame::FrameFormat;
use mvflow_core::{Error, Result, Size};

use super::mappings::Wait;
use super::runner::{MAX_IN_FLIGHT, Runner};
use super::slot::is_fatal;
use super::stage::{Stage, Staged};
use super::{Frames, IntoFrame};

/// Frames in, one result a frame out, in order.
///
/// Each frame is uploaded and reduced once. On a GPU, [`push`](Self::push) returns while the frame is
/// still being worked on, and waits only when that would leave more than two in flight. A warm stream
/// allocates no GPU memory, and no stream starts a thread. Dropping one abandons its frames.
///
/// A stream that looks ahead says so. It gives each result some frames late, and the last ones when
/// you call [`finish`](Self::finish).
///
/// A refused frame changes nothing. After a failure of the device, every call returns that error.
pub struct Stream<T> {
    size: Size,
    /// Every frame's, if the job reads more than grey.
    format: Option<FrameFormat>,
    pushed: u64,
    received: u64,
    is_closed: bool,
    failure: Option<Error>,
    runner: Box<dyn Runner<T>>,
    results: PhantomData<T>,
}

impl<T> Stream<T> {
    pub(super) fn new(
        size: Size,
        format: Option<FrameFormat>,
        runner: impl Runner<T> + 'static,
    ) -> Self {
        Self {
            size,
            format,
            pushed: 0,
            received: 0,
            is_closed: false,
            failure: None,
            runner: Box::new(runner),
            results: PhantomData,
        }
    }

    /// Passes the results of a new stream through `stage`.
    pub(crate) fn then<S: Stage<T> + 'static>(self, stage: S) -> Stream<S::Output>
    where
        T: 'static,
    {
        Stream::new(
            self.size,
            self.format,
            Staged {
                runner: self.runner,
                stage,
                is_finishing: false,
            },
        )
    }

    /// The size that every frame must have.
    pub fn frame_size(&self) -> Size {
        self.size
    }

    /// Frames that were pushed and whose results have not been handed back.
    pub fn in_flight(&self) -> usize {
        self.pushed.saturating_sub(self.received) as usize
    }

    /// Whether the next push would wait for the oldest frame in flight.
    pub fn is_full(&self) -> bool {
        self.runner.running() >= MAX_IN_FLIGHT
    }

    /// Takes the next frame and starts work on it. If the stream was [full](Self::is_full), waits for
    /// the oldest result and returns it.
    ///
    /// A browser cannot wait: there, await [`receive_async`](Self::receive_async) first whenever the
    /// stream is full.
    pub fn push<'a>(&mut self, frame: impl IntoFrame<'a>) -> Result<Option<T>> {
        self.push_with([frame.into_frame()?].into(), &())
    }

    /// The same, for one frame with any companions, and the input that the job's
    /// [`pushed_input`](super::Job::pushed_input) expects.
    pub(crate) fn push_with(&mut self, frames: Frames<'_>, input: &dyn Any) -> Result<Option<T>> {
        for frame in frames
            .sequence
            .iter()
            .chain(frames.companions.iter().flatten())
        {
            frame.size().check_equals("the frame", self.size)?;
        }
        frames.check_format(self.format)?;
        if self.is_closed {
            return Err(Error::invalid(
                "the stream",
                "closed",
                "open to take a frame",
            ));
        }
        let was_full = self.is_full();
        self.unless_failed(|runner| runner.push(frames, input))?;
        self.pushed += 1;
        if was_full {
            blocked(self.take(Wait::Block))
        } else {
            Ok(None)
        }
    }

    /// Waits for the oldest frame's result. `None` means that there is none to wait for, so call this
    /// in a loop after the last push; or after each push, for the least latency.
    pub fn receive(&mut self) -> Result<Option<T>> {
        blocked(self.next_result(Wait::Block))
    }

    /// The oldest frame's result if it is ready, without waiting.
    pub fn try_receive(&mut self) -> Result<Option<T>> {
        match self.next_result(Wait::Poll(Waker::noop())) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(None),
        }
    }

    /// [`receive`](Self::receive) as a future, for browsers. Dropping it loses no result.
    ///
    /// Elsewhere it works on any executor, but asks to be polled again at once until the GPU is done.
    pub async fn receive_async(&mut self) -> Result<Option<T>> {
        std::future::poll_fn(|task| self.next_result(Wait::Poll(task.waker()))).await
    }

    /// Says that the last frame has been pushed, so that every remaining result can be received,
    /// those that were waiting for later frames too. This does not wait.
    pub fn close(&mut self) {
        if !std::mem::replace(&mut self.is_closed, true) {
            self.runner.close();
        }
    }

    /// [Closes](Self::close) the stream, and waits for all the remaining results.
    pub fn finish(&mut self) -> Result<Vec<T>> {
        self.close();
        std::iter::from_fn(|| self.receive().transpose()).collect()
    }

    fn next_result(&mut self, wait: Wait<'_>) -> Poll<Result<Option<T>>> {
        while self.unless_failed(|runner| Ok(runner.running()))? > 0 {
            if let Some(result) = ready!(self.take(wait))? {
                return Poll::Ready(Ok(Some(result)));
            }
        }
        Poll::Ready(Ok(None))
    }

    fn take(&mut self, wait: Wait<'_>) -> Poll<Result<Option<T>>> {
        let taken = ready!(self.unless_failed(|runner| Ok(runner.take(wait)?))?);
        self.received += u64::from(taken.is_some());
        Poll::Ready(Ok(taken))
    }

    /// Runs `work` unless the device has failed before, and remembers if it fails now.
    fn unless_failed<R>(
        &mut self,
        work: impl FnOnce(&mut dyn Runner<T>) -> Result<R>,
    ) -> Result<R> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let outcome = work(&mut *self.runner);
        self.failure = outcome
            .as_ref()
            .err()
            .filter(|error| is_fatal(error))
            .cloned();
        outcome
    }
}

fn blocked<T>(outcome: Poll<T>) -> T {
    match outcome {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("blocking ends ready"),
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

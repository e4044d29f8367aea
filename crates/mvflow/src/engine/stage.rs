//! Host work on a stream's results that has to see later ones before it can answer.

use std::any::Any;
use std::task::{Poll, ready};

use mvflow_core::Result;

use super::Frames;
use super::mappings::Wait;
use super::runner::Runner;

/// Turns each `T` of a stream into one output, in order, as late as it likes.
pub(crate) trait Stage<T>: Send {
    type Output;

    /// Takes the next value, and gives the oldest output if that is now known.
    fn push(&mut self, value: T) -> Option<Self::Output>;

    /// After the last value, gives the remaining outputs one by one.
    fn finish(&mut self) -> Option<Self::Output>;
}

pub(super) struct Staged<T, S> {
    pub(super) runner: Box<dyn Runner<T>>,
    pub(super) stage: S,
    /// From the stream's close until the stage has given its last output.
    pub(super) is_finishing: bool,
}

impl<T, S: Stage<T>> Runner<S::Output> for Staged<T, S> {
    fn push(&mut self, frames: Frames<'_>, input: &dyn Any) -> Result<()> {
        self.runner.push(frames, input)
    }

    fn close(&mut self) {
        self.runner.close();
        self.is_finishing = true;
    }

    fn running(&self) -> usize {
        self.runner.running() + usize::from(self.is_finishing)
    }

    fn take(&mut self, wait: Wait<'_>) -> Poll<Result<Option<S::Output>>> {
        if self.runner.running() > 0 {
            let value = ready!(self.runner.take(wait))?;
            return Poll::Ready(Ok(value.and_then(|value| self.stage.push(value))));
        }
        let output = self.stage.finish();
        self.is_finishing = output.is_some();
        Poll::Ready(Ok(output))
    }
}

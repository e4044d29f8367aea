//! What a stream asks of the job behind it.

use std::any::Any;
use std::task::Poll;

use mvflow_core::Result;

use super::Frames;
use super::mappings::Wait;

/// Pushes that stay in flight after a push. Two keep the GPU busy while the host copies the next;
/// more only add latency and staging memory.
pub(crate) const MAX_IN_FLIGHT: usize = 2;

/// A job on one back end, with its type hidden.
pub(super) trait Runner<T>: Send {
    /// Starts work on a frame. A refusal changes nothing.
    fn push(&mut self, frames: Frames<'_>, input: &dyn Any) -> Result<()>;

    /// Says that no more frames will come.
    fn close(&mut self);

    /// How often [`take`](Self::take) may be called before the next push.
    fn running(&self) -> usize;

    /// Ends the oldest work, which has no result if it only filled a look-ahead.
    fn take(&mut self, wait: Wait<'_>) -> Poll<Result<Option<T>>>;
}

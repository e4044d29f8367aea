//! wgpu's failures as our errors.

use std::pin::pin;
use std::task::{self, Poll, Waker};

use mvflow_core::{Error, Result};

/// A lost device reports nothing to an error scope; the first sign is a buffer that will not map.
pub(crate) fn lost(error: impl ToString) -> Error {
    Error::DeviceLost(error.to_string())
}

/// Runs `work`, and returns what wgpu would otherwise panic with.
///
/// A browser reports too late for this, and logs to its console instead.
pub(crate) fn catch_errors<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

    // Scopes must close in reverse order, which on unwinding only separate variables do.
    let validation = device.push_error_scope(Validation);
    let internal = device.push_error_scope(Internal);
    let memory = device.push_error_scope(OutOfMemory);
    let value = work();
    let errors = [memory, internal, validation].map(|scope| {
        match pin!(scope.pop()).poll(&mut task::Context::from_waker(Waker::noop())) {
            Poll::Ready(error) => error,
            Poll::Pending => None,
        }
    });
    match errors.into_iter().flatten().next() {
        None => Ok(value),
        Some(wgpu::Error::OutOfMemory { source }) => Err(Error::OutOfMemory(source.to_string())),
        Some(error) => Err(Error::Device(error.to_string())),
    }
}

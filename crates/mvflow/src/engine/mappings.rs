//! Waiting for a batch, which has run once its buffers are mapped again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use mvflow_core::{Backend, Error, Result};

use crate::device::{lock, lost};

/// How long a wait keeps asking before it sleeps. Waking takes some 50 us, as long as a small job;
/// raising this burns more of a core on large ones.
const SPIN_TIME: Duration = Duration::from_millis(1);

/// How to wait for a result.
#[derive(Clone, Copy)]
pub(super) enum Wait<'a> {
    Block,
    /// Not at all. The waker is told when to ask again.
    Poll(&'a Waker),
}

/// The mappings that a batch still waits for.
#[derive(Default)]
pub(super) struct Mappings {
    state: Arc<Mutex<State>>,
    pub(super) submission: Option<wgpu::SubmissionIndex>,
}

#[derive(Default)]
struct State {
    pending: usize,
    failed: Option<wgpu::BufferAsyncError>,
    waker: Option<Waker>,
}

impl Mappings {
    pub(super) fn request(&self, buffer: &wgpu::Buffer, mode: wgpu::MapMode, bytes: u64) {
        lock(&self.state).pending += 1;
        let state = Arc::clone(&self.state);
        buffer.map_async(mode, ..bytes, move |outcome| {
            let mut state = lock(&state);
            state.pending -= 1;
            if let Err(error) = outcome {
                state.failed = Some(error);
            }
            let waker = state.waker.take();
            drop(state);
            waker.inspect(|waker| waker.wake_by_ref());
        });
    }

    /// Whether all are mapped. Set `spins` for hardware only: a software adapter needs the core.
    pub(super) fn wait(
        &self,
        device: &wgpu::Device,
        wait: Wait<'_>,
        spins: bool,
    ) -> Poll<Result<()>> {
        match wait {
            Wait::Block => Poll::Ready(self.block(device, spins)),
            Wait::Poll(waker) => {
                poll_device(device, wgpu::PollType::Poll)?;
                let state = self.state(Some(waker));
                // Outside a browser, callbacks run only when someone polls, and we start no thread to do so.
                if state.is_pending() && !cfg!(target_family = "wasm") {
                    waker.wake_by_ref();
                }
                state
            }
        }
    }

    fn block(&self, device: &wgpu::Device, spins: bool) -> Result<()> {
        check_can_block()?;
        let start = Instant::now();
        // This loops even after a sleep: another thread's poll may have taken our callbacks and
        // not yet run them.
        loop {
            if let Poll::Ready(outcome) = self.state(None) {
                return outcome;
            }
            let how = if spins && start.elapsed() < SPIN_TIME {
                wgpu::PollType::Poll
            } else {
                let submission_index = self.submission.clone();
                wgpu::PollType::Wait {
                    submission_index,
                    timeout: None,
                }
            };
            poll_device(device, how)?;
        }
    }

    fn state(&self, waker: Option<&Waker>) -> Poll<Result<()>> {
        let mut state = lock(&self.state);
        if let Some(error) = &state.failed {
            return Poll::Ready(Err(lost(error)));
        }
        if state.pending == 0 {
            return Poll::Ready(Ok(()));
        }
        state.waker = waker.cloned();
        Poll::Pending
    }
}

fn poll_device(device: &wgpu::Device, how: wgpu::PollType) -> Result<()> {
    // wgpu panics when the driver reports a loss during a poll.
    match catch_unwind(AssertUnwindSafe(|| device.poll(how))) {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error)) => Err(lost(error)),
        Err(_) => Err(lost("the driver failed while it was waited for")),
    }
}

/// Refuses in a browser.
pub(super) fn check_can_block() -> Result<()> {
    if !cfg!(target_family = "wasm") {
        return Ok(());
    }
    let what = "blocking in a browser; use a stream, and await `receive_async`".to_owned();
    Err(Error::Unsupported {
        backend: Backend::Wgpu,
        what,
    })
}

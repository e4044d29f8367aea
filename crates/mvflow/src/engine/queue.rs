//! What all the batches on one device share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use mvflow_core::{Error, Result};

use super::GpuFrame;
use super::spares::Spares;
use crate::device::{Planes, Recorder, lock};

/// Pyramids, and frames' planes, kept for reuse: a stereo pair and the pair before it.
pub(super) const SPARE_PYRAMIDS: usize = 4;

/// Staging frames kept for reuse: enough for a reader that works well ahead of its stream.
const SPARE_STAGING_FRAMES: usize = 32;

/// Results' buffers kept for reuse: enough for a writer that works well behind its stream.
const SPARE_RESULTS: usize = 32;

/// A device's queue, with the frames that wait to be used on it again.
pub(crate) struct Queue {
    pub(crate) recorder: Recorder,
    pub(super) is_hardware: bool,
    pub(super) pyramids: Arc<Spares<GpuFrame>>,
    pub(super) planes: Arc<Spares<Planes>>,
    pub(super) staging: Arc<Spares<wgpu::Buffer>>,
    pub(super) results: Arc<Spares<wgpu::Buffer>>,
    timing: AtomicBool,
    pub(super) last_time: Mutex<Option<Duration>>,
    /// Set once work has gone undone without the driver saying so.
    failure: OnceLock<Error>,
}

impl Queue {
    pub(super) fn new(recorder: Recorder, is_hardware: bool) -> Self {
        Self {
            recorder,
            is_hardware,
            pyramids: Arc::new(Spares::new(SPARE_PYRAMIDS)),
            planes: Arc::new(Spares::new(SPARE_PYRAMIDS)),
            staging: Arc::new(Spares::new(SPARE_STAGING_FRAMES)),
            results: Arc::new(Spares::new(SPARE_RESULTS)),
            timing: AtomicBool::new(false),
            last_time: Mutex::default(),
            failure: OnceLock::new(),
        }
    }

    pub(crate) fn set_timing(&self, on: bool) {
        self.timing.store(on, Ordering::Relaxed);
        *lock(&self.last_time) = None;
    }

    pub(super) fn is_timing(&self) -> bool {
        self.timing.load(Ordering::Relaxed)
    }

    pub(crate) fn last_time(&self) -> Option<Duration> {
        *lock(&self.last_time)
    }

    /// Makes every later call fail, since frames and plans may hold anything now.
    pub(super) fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    pub(super) fn check_alive(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

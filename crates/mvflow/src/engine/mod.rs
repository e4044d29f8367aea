//! Runs what the recording level records: uploads, submits, waits and reads back.
//!
//! A blocking [`Call`] and a stream's frame are both one [`Batch`]: one submit and one readback,
//! through the staging buffers of a [`Slot`].

mod batch;
mod call;
mod slot;

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mvflow_core::search::BlockSearch;
use mvflow_core::{Backend, Error};

pub(crate) use batch::Batch;
pub(crate) use call::Resident;
pub(crate) use slot::{Downloads, Slot, cannot_block, is_fatal};

pub(crate) use crate::device::lock;
use crate::device::{Pyramid, Recorder};

/// What runs a context's work.
pub(crate) enum Engine {
    Cpu,
    Gpu(std::sync::Arc<GpuEngine>),
    #[cfg_attr(
        not(feature = "opencl"),
        expect(dead_code, reason = "only that feature opens one")
    )]
    Vme(std::sync::Arc<dyn BlockSearch>),
}

/// The VME back end's answer to all but block search.
pub(crate) fn vme_lacks(what: &str) -> Error {
    Error::Unsupported {
        backend: Backend::Vme,
        what: what.to_owned(),
    }
}

/// A device, and what calls on it leave behind for the next.
pub(crate) struct GpuEngine {
    pub(crate) recorder: Recorder,
    /// A software adapter needs the core that a busy wait would take.
    is_hardware: bool,
    /// One for each call that has run at the same time as others.
    workspaces: Mutex<Vec<call::Workspace>>,
    spare_pyramids: Mutex<Vec<Pyramid>>,
    pub(crate) timing: AtomicBool,
    pub(crate) last_time: Mutex<Option<Duration>>,
}

impl GpuEngine {
    pub(crate) fn new(recorder: Recorder, is_hardware: bool) -> Self {
        Self {
            recorder,
            is_hardware,
            workspaces: Mutex::default(),
            spare_pyramids: Mutex::default(),
            timing: AtomicBool::new(false),
            last_time: Mutex::default(),
        }
    }
}

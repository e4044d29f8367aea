//! A frame that has been loaded, and can serve any number of calls.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use mvflow_core::limits::MAX_REDUCTIONS;
use mvflow_core::{Result, Size};

use super::spares::Spares;
use super::{CpuFrame, GpuFrame};
use crate::device::Recorder;

/// A frame loaded on a context's device, from [`Context::pyramid`](crate::Context::pyramid).
///
/// Pass `&pyramid` wherever a frame is taken, in any pairing and with any settings. The frame is
/// uploaded once, and each reduction is made once, when it is first needed. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Pyramid(pub(super) Loaded);

#[derive(Clone, Debug)]
pub(super) enum Loaded {
    Cpu(Arc<CpuFrame<'static>>),
    Gpu(Arc<Uploaded>),
}

impl Pyramid {
    /// The size of the frame.
    pub fn size(&self) -> Size {
        match &self.0 {
            Loaded::Cpu(frame) => frame.size(),
            Loaded::Gpu(frame) => frame.size(),
        }
    }
}

/// A frame on a GPU. It is reduced only as far as jobs need, and becomes a spare when it is dropped.
#[derive(Debug)]
pub(super) struct Uploaded {
    /// `None` only while dropping.
    pyramid: Option<GpuFrame>,
    /// Reductions whose commands have been submitted. Two threads may both make a missing level,
    /// which writes the same bytes twice.
    reduced: AtomicU32,
    spares: Weak<Spares<GpuFrame>>,
}

impl Uploaded {
    /// Room for a frame of `size`: one of `spares`, or new.
    pub(super) fn new(
        recorder: &Recorder,
        spares: &Arc<Spares<GpuFrame>>,
        size: Size,
    ) -> Result<Self> {
        let spare = spares.take(|pyramid| pyramid.size() == size);
        let new = || GpuFrame::unprepared(recorder, size, MAX_REDUCTIONS);
        Ok(Self {
            pyramid: Some(spare.map_or_else(new, Ok)?),
            reduced: AtomicU32::new(0),
            spares: Arc::downgrade(spares),
        })
    }

    pub(super) fn comes_from(&self, spares: &Arc<Spares<GpuFrame>>) -> bool {
        self.spares.as_ptr() == Arc::as_ptr(spares)
    }

    /// Which of the first `reductions` it still lacks.
    pub(super) fn missing(&self, reductions: u32) -> Range<u32> {
        self.reduced.load(Ordering::Acquire)..reductions
    }

    pub(super) fn mark_reduced(&self, reductions: u32) {
        self.reduced.fetch_max(reductions, Ordering::Release);
    }
}

impl Deref for Uploaded {
    type Target = GpuFrame;

    fn deref(&self) -> &GpuFrame {
        self.pyramid.as_ref().expect("taken only when dropped")
    }
}

impl Drop for Uploaded {
    fn drop(&mut self) {
        if let Some((spares, pyramid)) = self.spares.upgrade().zip(self.pyramid.take()) {
            spares.put(pyramid);
        }
    }
}

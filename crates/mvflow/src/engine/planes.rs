//! All the planes of a frame, for the jobs that read more than its grey.

use std::ops::Deref;
use std::sync::{Arc, Weak};

use mvflow_core::Result;
use mvflow_core::frame::{FrameLayout, PlanarFrame};

use super::spares::Spares;
use crate::device::{self, Recorder};

/// A frame's planes on either back end.
pub(super) enum Planes {
    Cpu(Arc<PlanarFrame>),
    Gpu(Arc<GpuPlanes>),
}

/// A frame as the engine keeps it: its grey, and its planes if the job has a
/// [format](super::Job::format).
pub(super) struct Kept<F> {
    pub(super) grey: Arc<F>,
    pub(super) planes: Option<Planes>,
}

/// A whole frame on a GPU: one that the engine has loaded, or room for a job's result.
#[derive(Debug)]
pub(crate) struct GpuPlanes {
    /// `None` only while dropping.
    planes: Option<device::Planes>,
    /// Where it goes when it is dropped.
    spares: Weak<Spares<device::Planes>>,
}

impl GpuPlanes {
    pub(crate) fn new(recorder: &Recorder, layout: FrameLayout) -> Result<Self> {
        Ok(Self {
            planes: Some(device::Planes::new(recorder, layout)?),
            spares: Weak::new(),
        })
    }

    /// One of `spares`, or new.
    pub(super) fn recycled(
        recorder: &Recorder,
        spares: &Arc<Spares<device::Planes>>,
        layout: FrameLayout,
    ) -> Result<Self> {
        let mut planes = match spares.take(|planes| *planes.layout() == layout) {
            None => Self::new(recorder, layout)?,
            planes => Self {
                planes,
                spares: Weak::new(),
            },
        };
        planes.spares = Arc::downgrade(spares);
        Ok(planes)
    }
}

impl Deref for GpuPlanes {
    type Target = device::Planes;

    fn deref(&self) -> &device::Planes {
        self.planes.as_ref().expect("taken only when dropped")
    }
}

impl Drop for GpuPlanes {
    fn drop(&mut self) {
        if let Some((spares, planes)) = self.spares.upgrade().zip(self.planes.take()) {
            spares.put(planes);
        }
    }
}

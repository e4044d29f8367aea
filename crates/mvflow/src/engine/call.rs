//! One blocking call on the GPU, with the plans and pyramids that earlier calls left behind.

use std::any::Any;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use mvflow_core::limits::MAX_REDUCTIONS;
use mvflow_core::{Result, Size};

use super::{Batch, Downloads, GpuEngine, Slot, cannot_block, is_fatal, lock};
use crate::device::{Pyramid, Recorder};
use crate::frame::{Frame, foreign_pyramid};

/// Plans that a workspace keeps. More would spare a caller who cycles through many settings the
/// set-up, and hold their buffers meanwhile.
const KEPT_PLANS: usize = 6;

/// Pyramids kept for reuse: a stereo pair and the pair before it.
const SPARE_PYRAMIDS: usize = 4;

/// What one call at a time works with.
#[derive(Default)]
pub(super) struct Workspace {
    slot: Slot,
    /// Each is a `(key, Arc<plan>)`; the least recently used is first.
    plans: Vec<Box<dyn Any + Send>>,
}

/// A pyramid that is reduced only as far as calls need, and goes back to its engine when dropped.
#[derive(Debug)]
pub(crate) struct Resident {
    /// `None` only while dropping.
    pyramid: Option<Pyramid>,
    /// Reductions whose commands have been submitted. Two threads may both make a missing level,
    /// which writes the same bytes twice.
    built: AtomicU32,
    engine: Weak<GpuEngine>,
}

impl Deref for Resident {
    type Target = Pyramid;

    fn deref(&self) -> &Pyramid {
        self.pyramid.as_ref().expect("taken only when dropped")
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        if let Some(engine) = self.engine.upgrade() {
            let mut spare = lock(&engine.spare_pyramids);
            if spare.len() == SPARE_PYRAMIDS {
                spare.remove(0);
            }
            spare.extend(self.pyramid.take());
        }
    }
}

/// A blocking call while it is being recorded.
pub(crate) struct Call<'a, 'b> {
    pub(crate) batch: &'a mut Batch<'b>,
    engine: &'a Arc<GpuEngine>,
    plans: &'a mut Vec<Box<dyn Any + Send>>,
    /// Each pyramid in use, and the reductions that it will have once this call is submitted.
    pyramids: &'a mut Vec<(Arc<Resident>, u32)>,
}

impl GpuEngine {
    /// Submits what `record` records, waits, and gives its value and its downloads to `decode`.
    pub(crate) fn call<R, T>(
        self: &Arc<Self>,
        record: impl FnOnce(&mut Call<'_, '_>) -> Result<R>,
        decode: impl FnOnce(R, &mut Downloads<'_>) -> Result<T>,
    ) -> Result<T> {
        if cfg!(target_family = "wasm") {
            return Err(cannot_block());
        }
        let mut workspace = lock(&self.workspaces).pop().unwrap_or_default();
        let Workspace { slot, plans } = &mut workspace;
        let mut pyramids = Vec::new();
        let outcome = slot
            .submit(self, |batch| {
                record(&mut Call {
                    batch,
                    engine: self,
                    plans,
                    pyramids: &mut pyramids,
                })
            })
            .and_then(|recorded| {
                for (pyramid, reductions) in &pyramids {
                    pyramid.built.fetch_max(*reductions, Ordering::Release);
                }
                slot.wait(self)?;
                slot.read(self, |downloads| decode(recorded, downloads))
            });
        if !outcome.as_ref().is_err_and(is_fatal) {
            lock(&self.workspaces).push(workspace);
        }
        outcome
    }

    fn take_pyramid(self: &Arc<Self>, size: Size) -> Result<Resident> {
        let mut spare = lock(&self.spare_pyramids);
        let found = spare
            .iter()
            .rposition(|pyramid| pyramid.size() == size)
            .map(|index| spare.remove(index));
        drop(spare);
        let pyramid =
            found.map_or_else(|| Pyramid::new(&self.recorder, size, MAX_REDUCTIONS), Ok)?;
        Ok(Resident {
            pyramid: Some(pyramid),
            built: AtomicU32::new(0),
            engine: Arc::downgrade(self),
        })
    }
}

impl Call<'_, '_> {
    /// The plan that an earlier call made for an equal `key`, or else a new one from `create`.
    /// No other call uses it meanwhile.
    pub(crate) fn plan<K, P>(
        &mut self,
        key: K,
        create: impl FnOnce(&Recorder) -> Result<P>,
    ) -> Result<Arc<P>>
    where
        K: PartialEq + Send + 'static,
        P: Send + Sync + 'static,
    {
        let kept = self.plans.iter().enumerate().find_map(|(index, entry)| {
            let (old_key, plan) = entry.downcast_ref::<(K, Arc<P>)>()?;
            (*old_key == key).then(|| (index, Arc::clone(plan)))
        });
        if let Some((index, plan)) = kept {
            self.plans[index..].rotate_left(1);
            return Ok(plan);
        }
        if self.plans.len() == KEPT_PLANS {
            self.plans.remove(0);
        }
        let plan = Arc::new(create(&self.engine.recorder)?);
        self.plans.push(Box::new((key, Arc::clone(&plan))));
        Ok(plan)
    }

    /// Uploads the frames that are not on the GPU yet, then records their missing reductions.
    /// Upload anything else first, so that all the dispatches share one pass.
    pub(crate) fn pyramids<const N: usize>(
        &mut self,
        frames: [&Frame<'_>; N],
        reductions: u32,
    ) -> Result<[Arc<Resident>; N]> {
        let residents = frames
            .iter()
            .map(|frame| self.resident(frame))
            .collect::<Result<Vec<_>>>()?;
        for pyramid in &residents {
            pyramid.reduce(
                &mut self.batch.commands,
                pyramid.built.load(Ordering::Acquire)..reductions,
            )?;
            self.pyramids.push((Arc::clone(pyramid), reductions));
        }
        Ok(std::array::from_fn(|index| Arc::clone(&residents[index])))
    }

    fn resident(&mut self, frame: &Frame<'_>) -> Result<Arc<Resident>> {
        match frame.resident() {
            Some(resident) if resident.engine.as_ptr() == Arc::as_ptr(self.engine) => {
                Ok(Arc::clone(resident))
            }
            Some(_) => Err(foreign_pyramid()),
            None => {
                let pyramid = self.engine.take_pyramid(frame.size())?;
                self.batch.upload_frame(&pyramid, frame.plane()?)?;
                Ok(Arc::new(pyramid))
            }
        }
    }
}

//! Bringing a step's frames to the GPU, and submitting it.

use std::sync::Arc;

use mvflow_core::Result;
use mvflow_core::frame::{ChromaSiting, FrameLayout};

use super::batch::Preparation;
use super::copy::copy_while;
use super::planes::{Kept, Planes};
use super::pyramid::{Loaded, Uploaded};
use super::queue::Queue;
use super::route::Router;
use super::slot::{Recorded, Slot, Ticket};
use super::source::{Origin, foreign};
use super::spares::Spares;
use super::{Batch, Frames, GpuFrame, GpuPlanes, Job, Pyramid, Source, StagingFrame};
use crate::device::catch_errors;

/// What a job reads of each frame, beside its grey.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    reductions: u32,
    has_planes: bool,
}

impl Wanted {
    pub(super) fn by<J: Job>(job: &J, plan: &J::Plan) -> Self {
        Self {
            reductions: job.reductions(plan),
            has_planes: job.format().is_some(),
        }
    }
}

/// The frames of one call or push, each with its place on the GPU.
pub(super) struct Arrivals<'a> {
    pub(super) sequence: Vec<Kept<Uploaded>>,
    pub(super) companions: Vec<Option<Arc<Uploaded>>>,
    all: Vec<Arrival<'a>>,
}

struct Arrival<'a> {
    origin: Origin<'a>,
    pyramid: Arc<Uploaded>,
    reductions: u32,
    planes: Option<Arc<GpuPlanes>>,
}

impl<'a> Arrivals<'a> {
    /// Finds room among `spares` for those of `frames` that have none yet.
    pub(super) fn new(
        queue: &Queue,
        spares: &Arc<Spares<GpuFrame>>,
        frames: Frames<'a>,
        wanted: Wanted,
    ) -> Result<Self> {
        let mut all = Vec::new();
        let mut place = |source: Source<'a>, wanted: Wanted| {
            let pyramid = match &source.origin {
                Origin::Loaded(Pyramid(Loaded::Gpu(frame)))
                    if frame.comes_from(&queue.pyramids) =>
                {
                    Arc::clone(frame)
                }
                Origin::Loaded(Pyramid(Loaded::Gpu(_))) => return Err(foreign("the pyramid")),
                Origin::Staging(StagingFrame {
                    mapped: Some(mapped),
                    ..
                }) if !Arc::ptr_eq(&mapped.spares, &queue.staging) => {
                    return Err(foreign("the staging frame"));
                }
                _ => Arc::new(Uploaded::new(&queue.recorder, spares, source.size())?),
            };
            let planes = wanted.has_planes.then(|| {
                let layout =
                    FrameLayout::new(source.size(), source.format(), ChromaSiting::default());
                GpuPlanes::recycled(&queue.recorder, &queue.planes, layout).map(Arc::new)
            });
            let planes = planes.transpose()?;
            all.push(Arrival {
                origin: source.origin,
                pyramid: Arc::clone(&pyramid),
                reductions: wanted.reductions,
                planes: planes.clone(),
            });
            Ok(Kept {
                grey: pyramid,
                planes: planes.map(Planes::Gpu),
            })
        };
        let sequence = (frames.sequence.into_iter())
            .map(|source| place(source, wanted))
            .collect::<Result<_>>()?;
        let mut place_grey = |source| place(source, Wanted::default()).map(|frame| frame.grey);
        let companions = (frames.companions.into_iter())
            .map(|companion| companion.map(&mut place_grey).transpose())
            .collect::<Result<_>>()?;
        Ok(Self {
            sequence,
            companions,
            all,
        })
    }

    /// Submits the frames' uploads and reductions, then what `record` records. If that refuses,
    /// nothing is submitted.
    pub(super) fn submit<T>(
        &mut self,
        queue: &Queue,
        slot: &mut Slot,
        record: impl FnOnce(&mut Batch<'_>, &Self) -> Result<T>,
    ) -> Result<(T, Ticket)> {
        queue.check_alive()?;
        slot.arena.reset();
        let submitted = catch_errors(queue.recorder.device(), || {
            let (value, recorded) = self.record(queue, slot, record)?;
            for arrival in &mut self.all {
                if let Origin::Staging(frame) = &mut arrival.origin {
                    slot.staged
                        .extend(frame.mapped.take().map(|mapped| mapped.into_buffer()));
                }
            }
            Ok((value, slot.submit(queue, recorded)))
        })??;
        for arrival in &self.all {
            arrival.pyramid.mark_reduced(arrival.reductions);
        }
        Ok(submitted)
    }

    /// The pool copies host frames to staging memory while this thread records the commands.
    fn record<T>(
        &self,
        queue: &Queue,
        slot: &mut Slot,
        record: impl FnOnce(&mut Batch<'_>, &Self) -> Result<T>,
    ) -> Result<(T, Recorded)> {
        let (mut host_rows, mut views) = (Vec::new(), Vec::new());
        let (mut copies, mut preparations) = (Vec::new(), Vec::new());
        for (index, arrival) in self.all.iter().enumerate() {
            let (pyramid, planes) = (&*arrival.pyramid, arrival.planes.as_deref());
            let router = Router {
                queue,
                slot,
                index,
                pyramid,
            };
            let route = router.route(&arrival.origin, planes)?;
            for transfer in route.transfers {
                if let Some(rows) = transfer.rows {
                    host_rows.push(rows);
                    views.push(transfer.staging.view()?);
                }
                copies.push((transfer.staging, transfer.target));
            }
            preparations.push(Preparation {
                pyramid,
                source: route.grey_source,
                planes: planes.zip(route.plane_source),
                reductions: pyramid.missing(arrival.reductions),
            });
        }
        let targets = views.iter_mut().map(|view| view.slice(..));
        copy_while(host_rows.iter().zip(targets), || {
            slot.record(queue, preparations, |batch| {
                for (region, (target, offset)) in &copies {
                    batch.copy_from(region, target, *offset);
                }
                record(batch, self)
            })
        })
    }
}

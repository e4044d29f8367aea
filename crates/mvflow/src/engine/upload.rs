//! Bringing a step's frames to the GPU, and submitting it.

use std::sync::Arc;

use mvflow_core::Result;
use mvflow_core::frame::Frame;

use super::arena::Region;
use super::batch::Preparation;
use super::copy::{Rows, copy_while};
use super::pyramid::{Loaded, Uploaded};
use super::queue::Queue;
use super::slot::{Recorded, Slot, Ticket};
use super::source::{Origin, foreign};
use super::spares::Spares;
use super::{Batch, Frames, GpuFrame, Pyramid, Source, StagingFrame};
use crate::device::{self, catch_errors, level_layout};

/// The frames of one call or push, each with its place on the GPU.
pub(super) struct Arrivals<'a> {
    pub(super) sequence: Vec<Arc<Uploaded>>,
    pub(super) companions: Vec<Option<Arc<Uploaded>>>,
    /// All of them, with where they come from and the reductions that they need.
    routes: Vec<(Arc<Uploaded>, Origin<'a>, u32)>,
}

/// How the pixels of one frame will reach level 0 of its pyramid.
#[derive(Default)]
struct Route<'a> {
    /// Host memory, to copy to the staging memory below.
    rows: Option<Rows<'a>>,
    /// Staging memory, and the buffer that it is copied to.
    copy: Option<(Region, wgpu::Buffer)>,
    /// What a shader then converts, if level 0 was not that buffer.
    source: Option<device::Frame>,
}

impl<'a> Arrivals<'a> {
    /// Finds room among `spares` for those of `frames` that have none yet.
    pub(super) fn new(
        queue: &Queue,
        spares: &Arc<Spares<GpuFrame>>,
        frames: Frames<'a>,
        reductions: u32,
    ) -> Result<Self> {
        let mut routes = Vec::new();
        let mut place = |source: Source<'a>| {
            let frame = match &source.origin {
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
            routes.push((
                Arc::clone(&frame),
                source.origin,
                if source.is_mask { 0 } else { reductions },
            ));
            Ok(frame)
        };
        let sequence = frames
            .sequence
            .into_iter()
            .map(&mut place)
            .collect::<Result<_>>()?;
        let companions = (frames.companions.into_iter())
            .map(|companion| companion.map(&mut place).transpose())
            .collect::<Result<_>>()?;
        Ok(Self {
            sequence,
            companions,
            routes,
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
            for (_, origin, _) in &mut self.routes {
                if let Origin::Staging(frame) = origin {
                    slot.staged
                        .extend(frame.mapped.take().map(|mapped| mapped.into_buffer()));
                }
            }
            Ok((value, slot.submit(queue, recorded)))
        })??;
        for (frame, _, reductions) in &self.routes {
            frame.mark_reduced(*reductions);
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
        for (index, (frame, origin, reductions)) in self.routes.iter().enumerate() {
            let Route { rows, copy, source } = route(queue, slot, index, frame, origin)?;
            if let Some((rows, (region, _))) = rows.zip(copy.as_ref()) {
                host_rows.push(rows);
                views.push(region.view()?);
            }
            copies.extend(copy);
            preparations.push(Preparation {
                pyramid: frame,
                source,
                reductions: frame.missing(*reductions),
            });
        }
        let targets = views.iter_mut().map(|view| view.slice(..));
        copy_while(host_rows.iter().zip(targets), || {
            slot.record(queue, preparations, |batch| {
                for (region, target) in &copies {
                    batch.copy_from(region, target, 0);
                }
                record(batch, self)
            })
        })
    }
}

/// The route of a batch's frame number `index`.
fn route<'a>(
    queue: &Queue,
    slot: &mut Slot,
    index: usize,
    target: &GpuFrame,
    origin: &'a Origin<'_>,
) -> Result<Route<'a>> {
    let size = target.size();
    let stride = 4 * level_layout(size, 0).stride as usize;
    let host_frame = match origin {
        Origin::Host(frame) => *frame,
        Origin::Loaded(Pyramid(Loaded::Cpu(frame))) => frame.level(0).into(),
        Origin::Loaded(Pyramid(Loaded::Gpu(_))) => return Ok(Route::default()),
        Origin::Device(frame) => {
            return Ok(Route {
                source: Some(frame.clone()),
                ..Route::default()
            });
        }
        Origin::Staging(StagingFrame {
            mapped: None,
            host,
            format,
            ..
        }) => Frame::new(host, size, *format)?,
        Origin::Staging(StagingFrame {
            mapped: Some(mapped),
            format,
            ..
        }) => {
            let (buffer, row) = (mapped.buffer.clone(), format.row_bytes(size.width));
            let region = Region {
                offset: 0,
                bytes: buffer.size(),
                buffer,
            };
            if format.grey_map().is_identity() && row == stride {
                return Ok(Route {
                    copy: Some((region, target.buffer().clone())),
                    ..Route::default()
                });
            }
            let raw = slot.raw_frame(&queue.recorder, index, region.bytes)?;
            let source = device::Frame::from_buffer(&raw, size, *format, 0, row as u32)?;
            return Ok(Route {
                rows: None,
                copy: Some((region, raw)),
                source: Some(source),
            });
        }
    };
    let rows = Rows::grey(&host_frame, stride);
    let region = slot.arena.reserve(&queue.recorder, rows.bytes as u64)?;
    Ok(Route {
        rows: Some(rows),
        copy: Some((region, target.buffer().clone())),
        source: None,
    })
}

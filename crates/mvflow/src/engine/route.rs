//! How the samples of one frame reach its pyramid and its planes on the GPU.

use mvflow_core::frame::{Frame, FrameFormat};
use mvflow_core::{Result, Size};

use super::arena::Region;
use super::copy::Rows;
use super::pyramid::Loaded;
use super::queue::Queue;
use super::slot::Slot;
use super::source::Origin;
use super::{GpuFrame, GpuPlanes, Pyramid, StagingFrame};
use crate::device::{self, level_layout};

/// One copy from staging memory.
pub(super) struct Transfer<'a> {
    /// Host memory, to copy to the staging memory first.
    pub(super) rows: Option<Rows<'a>>,
    pub(super) staging: Region,
    /// A buffer, and the bytes before the copy in it.
    pub(super) target: (wgpu::Buffer, u64),
}

#[derive(Default)]
pub(super) struct Route<'a> {
    pub(super) transfers: Vec<Transfer<'a>>,
    /// What a shader then makes level 0 from, unless a copy filled it.
    pub(super) grey_source: Option<device::Frame>,
    /// The same for the planes.
    pub(super) plane_source: Option<device::Frame>,
}

/// Where a frame's samples are.
enum Place<'a> {
    Host(Frame<'a>),
    /// A mapped buffer of rows without padding.
    Staging(&'a wgpu::Buffer, FrameFormat),
    Device(&'a device::Frame),
    Pyramid,
}

/// Finds one frame's route.
pub(super) struct Router<'r> {
    pub(super) queue: &'r Queue,
    pub(super) slot: &'r mut Slot,
    /// The frame's place in the batch.
    pub(super) index: usize,
    pub(super) pyramid: &'r GpuFrame,
}

impl Router<'_> {
    pub(super) fn route<'a>(
        self,
        origin: &'a Origin<'_>,
        planes: Option<&GpuPlanes>,
    ) -> Result<Route<'a>> {
        let place = match origin {
            Origin::Host(frame) => Place::Host(*frame),
            Origin::Loaded(Pyramid(Loaded::Cpu(frame))) => Place::Host(frame.level(0).into()),
            Origin::Loaded(Pyramid(Loaded::Gpu(_))) => Place::Pyramid,
            Origin::Device(frame) => Place::Device(frame),
            Origin::Staging(StagingFrame {
                mapped,
                host,
                size,
                format,
            }) => match mapped {
                Some(mapped) => Place::Staging(&mapped.buffer, *format),
                None => Place::Host(Frame::new(host, *size, *format)?),
            },
        };
        match planes {
            None => self.grey(place),
            Some(planes) => self.whole(place, planes),
        }
    }

    fn grey<'a>(self, place: Place<'a>) -> Result<Route<'a>> {
        let (size, recorder) = (self.pyramid.size(), &self.queue.recorder);
        let stride = 4 * level_layout(size, 0).stride as usize;
        let (mut target, mut grey_source) = (self.pyramid.buffer().clone(), None);
        let (rows, staging) = match place {
            Place::Pyramid => return Ok(Route::default()),
            Place::Device(frame) => {
                return Ok(Route {
                    grey_source: Some(frame.clone()),
                    ..Route::default()
                });
            }
            Place::Host(frame) => {
                let rows = Rows::grey(&frame, stride);
                let staging = self.slot.arena.reserve(recorder, rows.bytes as u64)?;
                (Some(rows), staging)
            }
            Place::Staging(buffer, format) => {
                let row = format.row_bytes(size.width);
                let staging = start_of(buffer, row * size.height as usize);
                if !format.grey_map().is_identity() || row != stride {
                    target = self.slot.raw_frame(recorder, self.index, staging.bytes)?;
                    let frame = device::Frame::from_buffer(&target, size, format, 0, row as u32)?;
                    grey_source = Some(frame);
                }
                (None, staging)
            }
        };
        Ok(Route {
            transfers: vec![Transfer {
                rows,
                staging,
                target: (target, 0),
            }],
            grey_source,
            plane_source: None,
        })
    }

    /// Planar frames are copied straight to `planes` where their rows allow. Others go to a buffer of
    /// the slot's, and a shader takes their channels apart.
    fn whole<'a>(self, place: Place<'a>, planes: &GpuPlanes) -> Result<Route<'a>> {
        let (size, recorder) = (self.pyramid.size(), &self.queue.recorder);
        let (format, alignment, is_direct) = match place {
            Place::Pyramid => {
                let stride = 4 * level_layout(size, 0).stride;
                let buffer = self.pyramid.buffer();
                let grey = device::Frame::from_buffer(buffer, size, FrameFormat::GREY, 0, stride)?;
                return Ok(Route {
                    plane_source: Some(grey),
                    ..Route::default()
                });
            }
            Place::Device(frame) => {
                return Ok(Route {
                    transfers: Vec::new(),
                    grey_source: Some(frame.clone()),
                    plane_source: Some(frame.clone()),
                });
            }
            Place::Host(frame) => (frame.format(), 4, frame.format().is_planar()),
            Place::Staging(_, format) => (format, 1, planes.layout().is_as_stored()),
        };
        let (stored, bytes) = stored_planes(size, format, alignment);
        let target = match is_direct {
            true => planes.buffer().clone(),
            false => self.slot.raw_frame(recorder, self.index, bytes as u64)?,
        };
        let mut transfers = Vec::new();
        if let Place::Host(frame) = place {
            for (plane, &(offset, stride)) in stored.iter().enumerate() {
                let rows = Rows::new(frame.rows(plane), stride as usize);
                transfers.push(Transfer {
                    staging: self.slot.arena.reserve(recorder, rows.bytes as u64)?,
                    rows: Some(rows),
                    target: (target.clone(), offset.into()),
                });
            }
        } else if let Place::Staging(buffer, _) = place {
            transfers.push(Transfer {
                rows: None,
                staging: start_of(buffer, bytes),
                target: (target.clone(), 0),
            });
        }
        let source = device::Frame::from_planes(&target, size, format, &stored)?;
        Ok(Route {
            transfers,
            plane_source: (!is_direct).then(|| source.clone()),
            grey_source: Some(source),
        })
    }
}

/// The offset and the stride of each stored plane when `alignment` divides the strides, and the bytes
/// of them all.
fn stored_planes(size: Size, format: FrameFormat, alignment: usize) -> (Vec<(u32, u32)>, usize) {
    let mut bytes = 0;
    let planes = format.plane_shapes(size).map(|(row, rows)| {
        let (offset, stride) = (bytes, row.next_multiple_of(alignment));
        bytes += stride * rows;
        (offset as u32, stride as u32)
    });
    (planes.collect(), bytes)
}

/// At least the first `bytes` of a staging frame's buffer.
fn start_of(buffer: &wgpu::Buffer, bytes: usize) -> Region {
    Region {
        buffer: buffer.clone(),
        offset: 0,
        bytes: (bytes as u64).next_multiple_of(4),
    }
}

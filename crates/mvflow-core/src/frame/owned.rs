//! A frame that owns its samples: what a job gives back.

use std::fmt;
use std::sync::Arc;

use super::{Frame, FrameFormat, FrameLayout, PlanarFrame, StoredChannel};
use crate::Size;

/// Memory that starts on a word.
type Memory = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Owned planes of any [`FrameFormat`], one after another without padding, as in a raw video file.
///
/// Clones share their samples. A GPU's result may lie in the very memory that the device wrote it
/// to, which is used again once the frame is dropped.
#[derive(Clone)]
pub struct FrameBuf {
    memory: Memory,
    size: Size,
    format: FrameFormat,
}

impl FrameBuf {
    /// The frame whose planes lie in `memory`, which must start on a word. It is kept if the format
    /// stores planes just so, and else converted.
    #[doc(hidden)]
    pub fn sharing(layout: &FrameLayout, memory: Memory) -> Self {
        if !layout.is_as_stored() {
            return Self::copying(layout, (*memory).as_ref());
        }
        Self {
            memory,
            size: layout.size(),
            format: layout.format(),
        }
    }

    /// A copy of the frame whose planes lie in `bytes`.
    #[doc(hidden)]
    pub fn copying(layout: &FrameLayout, bytes: &[u8]) -> Self {
        let (size, format) = (layout.size(), layout.format());
        let shift = format.grey_map().shift;
        Self::filled(size, format, |number, stored, row_bytes| {
            let channels = layout.planes().iter().zip(format.stored_channels());
            for (plane, channel) in channels.filter(|(_, channel)| channel.plane == number) {
                let rows = bytes[4 * plane.offset as usize..].chunks(4 * plane.stride as usize);
                for (stored, row) in stored.chunks_mut(row_bytes).zip(rows) {
                    if plane.is_deep {
                        let pad = |sample| (u16::from_ne_bytes(sample) << shift).to_ne_bytes();
                        insert(stored.as_chunks_mut().0, row.as_chunks().0, channel, pad);
                    } else {
                        insert(stored, row, channel, |sample| sample);
                    }
                }
            }
        })
    }

    /// `fill` is given each stored plane's number, its bytes and the bytes in a row.
    fn filled(size: Size, format: FrameFormat, fill: impl Fn(usize, &mut [u8], usize)) -> Self {
        let mut words = vec![0_u32; format.frame_bytes(size).div_ceil(4)];
        let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        for (number, (row, rows)) in format.plane_shapes(size).enumerate() {
            let (plane, later) = rest.split_at_mut(row * rows);
            fill(number, plane, row);
            rest = later;
        }
        Self {
            memory: Arc::new(Words(words)),
            size,
            format,
        }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What the planes hold.
    pub fn format(&self) -> FrameFormat {
        self.format
    }

    /// All the planes. They are aligned so that deep samples may be read as `u16`.
    pub fn bytes(&self) -> &[u8] {
        &(*self.memory).as_ref()[..self.format.frame_bytes(self.size)]
    }

    /// The bytes of each plane: see [`FrameFormat::plane_shapes`].
    pub fn planes(&self) -> Vec<&[u8]> {
        let mut rest = self.bytes();
        let plane = |(row, rows): (usize, usize)| {
            let plane;
            (plane, rest) = rest.split_at(row * rows);
            plane
        };
        self.format.plane_shapes(self.size).map(plane).collect()
    }

    /// Borrows the planes as a frame.
    pub fn as_frame(&self) -> Frame<'_> {
        Frame::new(self.bytes(), self.size, self.format).expect("it holds a whole frame")
    }
}

impl Frame<'_> {
    /// Copies the planes.
    pub fn to_buf(&self) -> FrameBuf {
        FrameBuf::filled(self.size(), self.format(), |number, plane, row_bytes| {
            for (copy, row) in plane.chunks_mut(row_bytes).zip(self.rows(number)) {
                copy.copy_from_slice(row);
            }
        })
    }
}

#[doc(hidden)]
impl From<Arc<PlanarFrame>> for FrameBuf {
    fn from(frame: Arc<PlanarFrame>) -> Self {
        let layout = *frame.layout();
        Self::sharing(&layout, frame)
    }
}

#[doc(hidden)]
impl From<PlanarFrame> for FrameBuf {
    fn from(frame: PlanarFrame) -> Self {
        Arc::new(frame).into()
    }
}

impl PartialEq for FrameBuf {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.format, self.bytes()) == (other.size, other.format, other.bytes())
    }
}

impl Eq for FrameBuf {}

impl fmt::Debug for FrameBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FrameBuf({}, {:?})", self.size, self.format)
    }
}

struct Words(Vec<u32>);

impl AsRef<[u8]> for Words {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

/// Copies one channel into a stored row, with a loop for each count of channels.
fn insert<T: Copy>(stored: &mut [T], row: &[T], channel: StoredChannel, map: impl Fn(T) -> T) {
    fn every<T: Copy, const N: usize>(
        stored: &mut [T],
        row: &[T],
        at: usize,
        map: impl Fn(T) -> T,
    ) {
        for (pixel, &sample) in stored.as_chunks_mut::<N>().0.iter_mut().zip(row) {
            pixel[at % N] = map(sample);
        }
    }
    match channel.count {
        1 => every::<T, 1>(stored, row, channel.index, map),
        2 => every::<T, 2>(stored, row, channel.index, map),
        3 => every::<T, 3>(stored, row, channel.index, map),
        _ => every::<T, 4>(stored, row, channel.index, map),
    }
}

//! A whole frame in host memory, as a job sees it.

use super::{ChromaSiting, Frame, FrameLayout, PlaneLayout, StoredChannel};

/// The planes of a [`FrameLayout`].
#[derive(Clone)]
pub struct PlanarFrame {
    layout: FrameLayout,
    words: Vec<u32>,
}

impl PlanarFrame {
    /// A frame whose samples are all zero.
    pub fn zeroed(layout: FrameLayout) -> Self {
        Self {
            words: vec![0; layout.words()],
            layout,
        }
    }

    /// Copies `frame`, with its channels apart.
    pub fn from_frame(frame: &Frame<'_>) -> Self {
        let format = frame.format();
        let layout = FrameLayout::new(frame.size(), format, ChromaSiting::default());
        let (mut planar, shift) = (Self::zeroed(layout), format.grey_map().shift);
        for (number, channel) in format.stored_channels().enumerate() {
            let plane = layout.planes()[number];
            let rows = (planar.plane_bytes_mut(number)).chunks_mut(4 * plane.stride as usize);
            for (row, stored) in rows.zip(frame.rows(channel.plane)) {
                let row = &mut row[..plane.row_bytes()];
                if plane.is_deep {
                    let unpad = |sample| (u16::from_ne_bytes(sample) >> shift).to_ne_bytes();
                    extract(row.as_chunks_mut().0, stored.as_chunks().0, channel, unpad);
                } else {
                    extract(row, stored, channel, |sample| sample);
                }
            }
        }
        planar
    }

    /// Where the planes lie.
    pub fn layout(&self) -> &FrameLayout {
        &self.layout
    }

    /// Plane `index`, which the layout must have.
    pub fn plane(&self, index: usize) -> PlaneView<'_> {
        let layout = self.layout.planes()[index];
        PlaneView {
            layout,
            bytes: bytemuck::cast_slice(&self.words[layout.words()]),
        }
    }

    /// The padded rows of plane `index`, for writing.
    pub fn plane_bytes_mut(&mut self, index: usize) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.words[self.layout.planes()[index].words()])
    }
}

impl AsRef<[u8]> for PlanarFrame {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }
}

/// One plane of a [`PlanarFrame`].
#[derive(Clone, Copy)]
pub struct PlaneView<'a> {
    /// Its size, stride and depth.
    pub layout: PlaneLayout,
    /// Its padded rows, which start on a word.
    pub bytes: &'a [u8],
}

impl<'a> PlaneView<'a> {
    /// Row `y` without its padding. `T` is `u16` if the plane is deep, and else `u8`.
    #[inline]
    pub fn row<T: bytemuck::Pod>(&self, y: u32) -> &'a [T] {
        let start = 4 * (y * self.layout.stride) as usize;
        bytemuck::cast_slice(&self.bytes[start..][..self.layout.row_bytes()])
    }

    /// Copies row `y`, of either depth, to `samples`, which is as long.
    #[inline]
    pub fn read_row(&self, y: u32, samples: &mut [u16]) {
        if self.layout.is_deep {
            return samples.copy_from_slice(self.row(y));
        }
        for (wide, &sample) in samples.iter_mut().zip(self.row::<u8>(y)) {
            *wide = sample.into();
        }
    }
}

/// Copies one channel out of a stored row. Each count of channels gets a loop of its own, which the
/// compiler can then vectorise.
fn extract<T: Copy>(row: &mut [T], stored: &[T], channel: StoredChannel, map: impl Fn(T) -> T) {
    fn every<T: Copy, const N: usize>(
        row: &mut [T],
        stored: &[T],
        at: usize,
        map: impl Fn(T) -> T,
    ) {
        for (sample, pixel) in row.iter_mut().zip(stored.as_chunks::<N>().0) {
            *sample = map(pixel[at % N]);
        }
    }
    match channel.count {
        1 => every::<T, 1>(row, stored, channel.index, map),
        2 => every::<T, 2>(row, stored, channel.index, map),
        3 => every::<T, 3>(row, stored, channel.index, map),
        _ => every::<T, 4>(row, stored, channel.index, map),
    }
}

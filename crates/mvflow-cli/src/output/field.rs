//! Vector fields as binary files: Middlebury's `.flo` and NumPy's `.npy`.

use std::io::Seek;
use std::sync::Arc;

use anyhow::{Context, Result};
use mvflow::{BlockField, MotionVector, Size};

use super::StagedFile;
use super::queue::WriteQueue;

/// The length of our `.npy` headers: a multiple of 64, as the format asks, with room for any shape.
const NPY_HEADER_BYTES: usize = 128;

/// Writes every pixel's vector.
pub fn write_flo(file: &StagedFile, field: &BlockField) -> Result<()> {
    let Size { width, height } = field.frame_size();
    let side = field.cell().side() as usize;
    file.fill(|out| {
        out.write_all(&flo_header(field.frame_size()))?;
        let cell_rows = field.vectors().chunks(field.grid().width as usize);
        for (cells, top) in cell_rows.zip((0..height as usize).step_by(side)) {
            let row = float_pairs((0..width as usize).map(|x| &cells[x / side]));
            for _ in top..(top + side).min(height as usize) {
                out.write_all(&row)?;
            }
        }
        Ok(())
    })
}

/// Writes vectors that are little-endian floats already.
pub fn write_dense_flo(file: &StagedFile, size: Size, vectors: &[u8]) -> Result<()> {
    file.fill(|out| {
        out.write_all(&flo_header(size))?;
        Ok(out.write_all(vectors)?)
    })
}

fn flo_header(Size { width, height }: Size) -> Vec<u8> {
    [*b"PIEH", width.to_le_bytes(), height.to_le_bytes()].concat()
}

/// The type and the shape of a NumPy array.
pub struct Array {
    /// NumPy's name for the type, and its size.
    kind: (&'static str, usize),
    shape: Vec<u64>,
}

impl Array {
    pub fn of_bytes(shape: &[u32]) -> Self {
        Self {
            kind: ("|u1", 1),
            shape: shape.iter().map(|&side| side.into()).collect(),
        }
    }

    /// Floats, with a last axis for x and y.
    pub fn of_vectors(shape: &[u32]) -> Self {
        Self {
            kind: ("<f4", 4),
            ..Self::of_bytes(&[shape, &[2]].concat())
        }
    }

    fn of_field(Size { width, height }: Size) -> Self {
        Self::of_vectors(&[height, width])
    }

    fn bytes(&self) -> usize {
        self.shape.iter().product::<u64>() as usize * self.kind.1
    }
}

pub fn write_array(file: &StagedFile, array: &Array, bytes: &[u8]) -> Result<()> {
    file.fill(|out| {
        out.write_all(&npy_header(array))?;
        Ok(out.write_all(bytes)?)
    })
}

/// Writes the cells' vectors as an array of rows x columns x 2.
pub fn write_npy(file: &StagedFile, field: &BlockField) -> Result<()> {
    write_array(
        file,
        &Array::of_field(field.grid()),
        &float_pairs(field.vectors().iter()),
    )
}

/// A video's arrays, stacked along a new leading axis.
pub struct NpyStack<'a> {
    file: &'a StagedFile,
    queue: WriteQueue,
    entry: Array,
    count: u64,
}

impl<'a> NpyStack<'a> {
    /// For arrays like `entry`.
    pub fn new(file: &'a StagedFile, entry: Array) -> Result<Self> {
        // A pipe cannot be rewound for the header, and should say so before the work.
        (file.handle()?.rewind()).with_context(|| file.failure())?;
        file.fill(|out| Ok(out.write_all(&[0; NPY_HEADER_BYTES])?))?;
        Ok(Self {
            file,
            // An entry is held twice while its bytes are made.
            queue: WriteQueue::new(file.handle()?, 2 * entry.bytes(), file.failure())?,
            entry,
            count: 0,
        })
    }

    /// For the block fields of frames of this size. Each field that is pushed states its own grid.
    pub fn of_fields(file: &'a StagedFile, frame: Size) -> Result<Self> {
        let stack = Self::new(file, Array::of_field(frame.cells(4)))?;
        Ok(Self {
            entry: Array::of_field(Size::new(0, 0)),
            ..stack
        })
    }

    pub fn push(&mut self, field: Arc<BlockField>) -> Result<()> {
        self.entry = Array::of_field(field.grid());
        self.push_with(move || float_pairs(field.vectors().iter()))
    }

    /// Adds the entry whose bytes `make` makes, on another thread.
    pub fn push_with(&mut self, make: impl FnOnce() -> Vec<u8> + Send + 'static) -> Result<()> {
        self.count += 1;
        self.queue.push(move || Ok(make()))
    }

    /// Fills in the header, now that the number of entries is known.
    pub fn finish(mut self) -> Result<()> {
        self.queue.finish()?;
        self.entry.shape.insert(0, self.count);
        (self.file.handle()?.rewind()).with_context(|| self.file.failure())?;
        self.file
            .fill(|out| Ok(out.write_all(&npy_header(&self.entry))?))
    }
}

fn npy_header(
    Array {
        kind: (kind, _),
        shape,
    }: &Array,
) -> Vec<u8> {
    const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
    let length = NPY_HEADER_BYTES - MAGIC_AND_VERSION.len() - size_of::<u16>();
    let shape = Vec::from_iter(shape.iter().map(u64::to_string)).join(", ");
    let description = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
    let padded = format!("{description:width$}\n", width = length - 1);
    [
        MAGIC_AND_VERSION,
        &(length as u16).to_le_bytes(),
        padded.as_bytes(),
    ]
    .concat()
}

/// Vectors in pixels, as little-endian floats.
fn float_pairs<'a>(vectors: impl Iterator<Item = &'a MotionVector>) -> Vec<u8> {
    let pairs: Vec<_> = (vectors.map(|vector| vector.to_pixels().map(f32::to_le_bytes))).collect();
    pairs.into_flattened().into_flattened()
}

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
        out.write_all(&[*b"PIEH", width.to_le_bytes(), height.to_le_bytes()].concat())?;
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

/// Writes the cells' vectors as an array of rows x columns x 2.
pub fn write_npy(file: &StagedFile, field: &BlockField) -> Result<()> {
    let Size { width, height } = field.grid();
    file.fill(|out| {
        out.write_all(&npy_header(&format!("{height}, {width}, 2")))?;
        Ok(out.write_all(&float_pairs(field.vectors().iter()))?)
    })
}

/// A video's vectors as an array of fields x rows x columns x 2.
pub struct NpyStack<'a> {
    file: &'a StagedFile,
    queue: WriteQueue,
    grid: Size,
    fields: u64,
}

impl<'a> NpyStack<'a> {
    pub fn new(file: &'a StagedFile, frame: Size) -> Result<Self> {
        // A pipe cannot be rewound for the header, and should say so before the work.
        (file.handle()?.rewind()).with_context(|| file.failure())?;
        file.fill(|out| Ok(out.write_all(&[0; NPY_HEADER_BYTES])?))?;
        Ok(Self {
            file,
            queue: WriteQueue::new(file.handle()?, frame.area(), file.failure())?,
            grid: Size::new(0, 0),
            fields: 0,
        })
    }

    pub fn push(&mut self, field: Arc<BlockField>) -> Result<()> {
        (self.grid, self.fields) = (field.grid(), self.fields + 1);
        (self.queue).push(move || Ok(float_pairs(field.vectors().iter())))
    }

    /// Fills in the header, now that the number of fields is known.
    pub fn finish(mut self) -> Result<()> {
        self.queue.finish()?;
        let Size { width, height } = self.grid;
        let header = npy_header(&format!("{}, {height}, {width}, 2", self.fields));
        (self.file.handle()?.rewind()).with_context(|| self.file.failure())?;
        self.file.fill(|out| Ok(out.write_all(&header)?))
    }
}

fn npy_header(shape: &str) -> Vec<u8> {
    const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
    let length = NPY_HEADER_BYTES - MAGIC_AND_VERSION.len() - size_of::<u16>();
    let description = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}");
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

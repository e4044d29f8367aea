//! Motion compensation: a frame predicted from its reference and its vectors.

use mvflow_core::search::BlockField;
use mvflow_core::{Plane, PlaneBuf};
use rayon::prelude::*;

use super::patch::Padded;
use super::{for_side, pair};

/// Fills each cell of `field` from where its vector points in `reference`, which has its size.
pub fn compensate(reference: Plane, field: &BlockField) -> PlaneBuf {
    let size = reference.size();
    let reference = Padded::new(reference, field.cell().side());
    let fill_strip = for_side!(fill_strip, field.cell().side());
    let mut pixels = vec![0; size.area()];
    pixels
        .par_chunks_mut((size.width * field.cell().side()) as usize)
        .enumerate()
        .for_each(|(row, strip)| fill_strip(&reference, field, row, strip));
    PlaneBuf::new(pixels, size).expect("the size is the reference's")
}

/// Fills the pixels of one row of cells.
fn fill_strip<const N: usize>(
    reference: &Padded,
    field: &BlockField,
    row: usize,
    strip: &mut [u8],
) {
    let (width, columns) = (
        field.frame_size().width as usize,
        field.grid().width as usize,
    );
    for (column, vector) in field.vectors()[row * columns..][..columns]
        .iter()
        .enumerate()
    {
        let origin = [column, row].map(|index| (index * N) as i32);
        let patch = reference.sample::<N, N>(origin, pair(*vector));
        let visible = N.min(width - column * N);
        for (line, pixels) in strip.chunks_mut(width).zip(patch) {
            line[column * N..][..visible].copy_from_slice(&pixels[..visible]);
        }
    }
}

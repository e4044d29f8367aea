//! Every cell's [`Match`], laid out so that a batch reads any ring around it without a test.

use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::RINGS;
use rayon::prelude::*;

use super::batch::Batch;
use super::xys::Xys;
use crate::motion::affine::Affine;
use crate::motion::measure::Match;
use crate::motion::xy::Xy;
use crate::simd::{Ints, LANES, Simd};

/// Cells without trust on each side of the grid: the furthest ring's distance, in whole batches.
const BORDER: usize = (RINGS[RINGS.len() - 1].distance as usize).next_multiple_of(LANES);

/// The matches of a batch.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    pub vectors: Xys,
    /// As [`Gradients::to_bytes`](super::affines::Gradients::to_bytes) gives them.
    pub gradients: Ints,
    /// The grey in the lowest byte, the confidence in the next, and the trust above them.
    marks: Ints,
}

impl Measured {
    #[inline(always)]
    pub fn new(vectors: Xys, gradients: Ints, [greys, confidences, trusts]: [Ints; 3]) -> Self {
        Self {
            vectors,
            gradients,
            marks: greys | confidences << 8 | trusts << 16,
        }
    }

    #[inline(always)]
    pub fn greys(&self) -> Ints {
        self.marks & 255
    }

    #[inline(always)]
    pub fn trusts(&self) -> Ints {
        self.marks >> 16
    }
}

/// A plane for each of a [`Measured`]'s four registers.
pub(in crate::motion) struct Matches {
    pub(super) stage: Stage,
    stride: usize,
    planes: [Vec<i32>; 4],
}

impl Matches {
    #[inline(always)]
    pub(super) fn from_batches(
        simd: Simd,
        stage: &Stage,
        each: impl Fn(Batch) -> Measured + Sync,
    ) -> Self {
        let grid = stage.grid();
        let (width, height) = (grid.width as usize, grid.height as usize);
        // The border to the right of one row is that to the left of the next.
        let stride = BORDER + width.next_multiple_of(LANES);
        let mut planes = [(); 4].map(|()| vec![0; stride * (height + 2 * BORDER) + BORDER]);
        let [x, y, gradients, marks] = (planes.each_mut())
            .map(|plane| plane[stride * BORDER..][..stride * height].par_chunks_mut(stride));
        let rows = (x, y, gradients, marks).into_par_iter().enumerate();
        rows.for_each(|(row, (x, y, gradients, marks))| {
            simd.run(
                #[inline(always)]
                || {
                    for column in (0..width).step_by(LANES) {
                        let first = Xy::new(column as i32, row as i32);
                        let found = each(Batch { simd, first });
                        let lanes = BORDER + column..BORDER + column + LANES;
                        x[lanes.clone()].copy_from_slice(&found.vectors.x.to_array());
                        y[lanes.clone()].copy_from_slice(&found.vectors.y.to_array());
                        gradients[lanes.clone()].copy_from_slice(&found.gradients.to_array());
                        marks[lanes].copy_from_slice(&found.marks.to_array());
                    }
                },
            );
            marks[BORDER + width..].fill(0);
        });
        Self {
            stage: *stage,
            stride,
            planes,
        }
    }

    #[inline(always)]
    fn index_of(&self, cell: Xy) -> usize {
        let Xy { x, y } = cell + Xy::new(BORDER as i32, BORDER as i32);
        y.wrapping_mul(self.stride as i32).wrapping_add(x) as u32 as usize
    }

    /// The matches of the cells that are `offset` away from a batch's.
    #[inline(always)]
    pub(super) fn read(&self, batch: Batch, offset: Xy) -> Measured {
        let (simd, first) = (batch.simd, self.index_of(batch.first + offset));
        // With one length for all planes, one bounds check serves them.
        let length = self.planes[0].len();
        let lanes = |plane: usize| {
            let mut lanes = [0; LANES];
            lanes.copy_from_slice(&self.planes[plane][..length][first..first + LANES]);
            lanes
        };
        Measured {
            vectors: Xys::new(simd.ints(lanes(0)), simd.ints(lanes(1))),
            gradients: simd.ints(lanes(2)),
            marks: simd.ints(lanes(3)),
        }
    }

    /// One cell's match.
    #[inline(always)]
    pub fn at(&self, cell: Xy) -> Match {
        let [x, y, gradient, marks] = self
            .planes
            .each_ref()
            .map(|plane| plane[self.index_of(cell)]);
        let gradient = gradient.to_le_bytes().map(|byte| i32::from(byte as i8));
        Match {
            model: Affine {
                vector: Xy::new(x, y),
                gradient: bytemuck::cast(gradient),
            },
            trust: (marks >> 16) as u16,
            grey: marks as u8,
            confidence: (marks >> 8) as u8,
        }
    }
}

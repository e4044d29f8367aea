//! Every cell's [`Match`], laid out for batches to read.

use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::RINGS;

use super::batch::Batch;
use super::planes::Planes;
use super::xys::Xys;
use crate::motion::affine::Affine;
use crate::motion::measure::Match;
use crate::motion::xy::Xy;
use crate::simd::{Ints, Simd};

/// Cells without trust on each side of the grid: the furthest ring's distance.
const BORDER: usize = RINGS[RINGS.len() - 1].distance as usize;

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
    planes: Planes<4, BORDER>,
}

impl Matches {
    #[inline(always)]
    pub(super) fn from_batches(
        simd: Simd,
        stage: &Stage,
        each: impl Fn(Batch) -> Measured + Sync,
    ) -> Self {
        let planes = Planes::from_batches(
            simd,
            stage.grid(),
            #[inline(always)]
            |batch| {
                let found = each(batch);
                [
                    found.vectors.x,
                    found.vectors.y,
                    found.gradients,
                    found.marks,
                ]
            },
        );
        Self {
            stage: *stage,
            planes,
        }
    }

    /// The matches of the cells that are `offset` away from a batch's.
    #[inline(always)]
    pub(super) fn read(&self, batch: Batch, offset: Xy) -> Measured {
        let [x, y, gradients, marks] = self.planes.read(batch, offset);
        Measured {
            vectors: Xys::new(x, y),
            gradients,
            marks,
        }
    }

    /// One cell's match.
    #[inline(always)]
    pub fn at(&self, cell: Xy) -> Match {
        let [x, y, gradient, marks] = self.planes.at(cell);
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

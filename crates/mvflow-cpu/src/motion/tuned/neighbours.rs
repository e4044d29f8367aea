//! What the cells around a batch hold, and how they pull on it in propagation.

use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::{
    CONFIRMED_WEIGHT, GRADIENT_BITS, MAX_DISAGREEMENT, MAX_ROUND_TRIP, REPEAT_PULL,
    SETTLED_DISAGREEMENT,
};

use super::affines::Gradients;
use super::batch::Batch;
use super::planes::Planes;
use super::xys::Xys;
use crate::motion::field::View;
use crate::motion::xy::{AROUND, Xy};
use crate::simd::{Ints, Mask, ShortPairs, Simd};

/// How many cells away a slope is read, at most: twice the schedule's longest stride.
pub(super) const REACH: usize = 8;

/// Every cell's vector and its way back, each worked out once for all the cells that read them.
pub(super) struct Cells(Planes<2, REACH>);

impl Cells {
    pub fn new(simd: Simd, view: &View) -> Self {
        let planes = Planes::from_batches(
            simd,
            view.field.grid,
            #[inline(always)]
            |batch| {
                let vectors = batch.vectors(view.field);
                [vectors.to_bits(), batch.ways_back(view, vectors).to_bits()]
            },
        );
        Self(planes.with_edges_repeated())
    }

    /// The vectors and the ways back of the cells that are `offset` away from a batch's.
    #[inline(always)]
    pub fn read(&self, batch: Batch, offset: Xy) -> [ShortPairs; 2] {
        let [vectors, ways_back] = self.0.read(batch, offset);
        [
            ShortPairs::from_bits(vectors),
            ShortPairs::from_bits(ways_back),
        ]
    }
}

/// The vectors that pull on each cell, and what a pixel of disagreement with each costs.
pub(super) struct Neighbours {
    pub vectors: [ShortPairs; 8],
    weights: [Ints; 8],
}

impl Neighbours {
    #[inline(always)]
    pub fn around(cells: &Cells, stage: &Stage, batch: Batch, gradients: Gradients) -> Self {
        let zero = batch.simd.splat(0);
        let (mut vectors, mut weights) = ([ShortPairs::from_bits(zero); 8], [zero; 8]);
        let per_cell = Gradients {
            across: gradients.across * stage.cell,
            down: gradients.down * stage.cell,
        };
        for index in 0..8 {
            let [theirs, way_back] = cells.read(batch, AROUND[index]);
            let change = per_cell.over_same(AROUND[index]).round_off(GRADIENT_BITS);
            vectors[index] = theirs - change.narrow();
            let is_lost = (theirs + way_back).length().above(MAX_ROUND_TRIP);
            weights[index] =
                is_lost.select(stage.smoothness(), CONFIRMED_WEIGHT * stage.smoothness());
        }
        Self { vectors, weights }
    }

    /// In the lanes of `mask`, only the `shortest` match of a repeating texture pulls.
    #[inline(always)]
    pub fn replace(&mut self, mask: Mask, shortest: ShortPairs) {
        for (vector, weight) in self.vectors.iter_mut().zip(&mut self.weights) {
            *vector = vector.replaced(mask, shortest);
            *weight = mask.select(REPEAT_PULL, *weight);
        }
    }

    #[inline(always)]
    pub fn agree_with(&self, own: ShortPairs, unconfirmed_weight: u32) -> Mask {
        let mut agree = self.weights[0].simd().mask(true);
        for (&theirs, &weight) in self.vectors.iter().zip(&self.weights) {
            let is_near = !(theirs - own).length().above(SETTLED_DISAGREEMENT);
            agree = agree & weight.above(unconfirmed_weight) & is_near;
        }
        agree
    }
}

/// [`Neighbours`] two by two, which takes about a third off the time of summing them.
pub(super) struct Pulls {
    x: [ShortPairs; 4],
    y: [ShortPairs; 4],
    weights: [ShortPairs; 4],
}

impl Pulls {
    #[inline(always)]
    pub fn new(Neighbours { vectors, weights }: &Neighbours) -> Self {
        let any = [vectors[0]; 4];
        let mut pulls = Self {
            x: any,
            y: any,
            weights: any,
        };
        for pair in 0..4 {
            let (one, other) = (Xys::widen(vectors[pair]), Xys::widen(vectors[pair + 4]));
            pulls.x[pair] = ShortPairs::zip(one.x, other.x);
            pulls.y[pair] = ShortPairs::zip(one.y, other.y);
            pulls.weights[pair] = ShortPairs::zip(weights[pair], weights[pair + 4]);
        }
        pulls
    }

    #[inline(always)]
    pub fn on(&self, vectors: ShortPairs) -> Ints {
        let Xys { x, y } = Xys::widen(vectors);
        let mut cost = x.simd().splat(0);
        let (x, y) = (ShortPairs::zip(x, x), ShortPairs::zip(y, y));
        for pair in 0..4 {
            let disagreements = (x - self.x[pair]).abs() + (y - self.y[pair]).abs();
            let counted = disagreements.capped(MAX_DISAGREEMENT as u16);
            cost = cost + counted.dot(self.weights[pair]);
        }
        cost
    }
}

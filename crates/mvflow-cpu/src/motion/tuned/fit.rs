//! The fit of a batch of cells. The innermost ring is the cell itself on all eight rays, so it is
//! one sample here, which counts eight times.

use mvflow_core::motion::tuning::{
    FIRST_CANDIDATE_RING, GREY_STEP, RINGS, Ring, SAME_MODEL, VECTOR_BITS, WEIGHT_BITS,
};

use super::affines::{Affines, Gradients};
use super::batch::Batch;
use super::least_squares::{Moments, RayMoments};
use super::matches::{Matches, Measured};
use super::xys::Xys;
use crate::motion::affine::Affine;
use crate::motion::field::Field;
use crate::motion::fit::TOLERANCE;
use crate::motion::xy::{AROUND, Xy};
use crate::simd::{Ints, LANES, Mask, Simd};

/// The rings around the cell itself.
const OUTER: usize = RINGS.len() - 1;

const _: () = assert!(RINGS[0].distance == 0 && GREY_STEP.is_power_of_two());

pub(in crate::motion) fn fit(simd: Simd, matches: &Matches) -> Field<Affine> {
    Field::from_batches(
        simd,
        &matches.stage,
        #[inline(always)]
        |batch| fit_batch(matches, batch),
    )
}

#[inline(always)]
fn fit_batch(matches: &Matches, batch: Batch) -> [Affine; LANES] {
    let own = matches.read(batch, Xy::default());
    let middle = Sample::new(&own, &RINGS[0], own.greys());
    let mut samples = Samples {
        middle,
        rays: [[middle; OUTER]; 8],
        quarter_cell: matches.stage.cell as i32 / 4,
    };
    let own_model = Candidate {
        vectors: own.vectors,
        gradients: own.gradients,
    };
    let mut candidates = [own_model; 9];
    for (ray, step) in AROUND.into_iter().enumerate() {
        let (mut heaviest, mut most, mut distance) =
            (own_model, batch.simd.splat(0), batch.simd.splat(0));
        for (outer, ring) in RINGS[1..].iter().enumerate() {
            let other = matches.read(batch, step * ring.distance as i32);
            let sample = Sample::new(&other, ring, own.greys());
            samples.rays[ray][outer] = sample;
            if 1 + outer >= FIRST_CANDIDATE_RING as usize {
                let is_heavier = sample.weights.above(most);
                heaviest.replace(is_heavier, other.vectors, other.gradients);
                distance = is_heavier.select(ring.distance, distance);
                most = most.max(sample.weights);
            }
        }
        let back = Xys::splat(batch.simd, step * -(matches.stage.cell as i32)) * distance;
        heaviest.vectors = heaviest.models().carried(back).vector;
        candidates[1 + ray] = heaviest;
    }
    let best = samples.best_of(&candidates).models();
    let mut models = samples.moments(&best).corrected(best, samples.quarter_cell);
    models.vector = models
        .vector
        .limited(matches.stage.longest() << VECTOR_BITS);
    models.to_array()
}

/// A model for each cell, with its gradient in bytes. Where a ray has none, it is the cell's own.
#[derive(Clone, Copy)]
struct Candidate {
    vectors: Xys,
    gradients: Ints,
}

impl Candidate {
    #[inline(always)]
    fn replace(&mut self, mask: Mask, vectors: Xys, gradients: Ints) {
        self.vectors = self.vectors.replaced(mask, vectors);
        self.gradients = mask.select(gradients, self.gradients);
    }

    #[inline(always)]
    fn models(&self) -> Affines {
        Affines {
            vector: self.vectors,
            gradient: Gradients::from_bytes(self.gradients),
        }
    }
}

/// The match at one place of the pattern, for each cell.
#[derive(Clone, Copy)]
struct Sample {
    vectors: Xys,
    weights: Ints,
}

impl Sample {
    #[inline(always)]
    fn new(found: &Measured, ring: &Ring, own_greys: Ints) -> Self {
        let halvings = ((found.greys() - own_greys).abs() >> GREY_STEP.ilog2()).min(8);
        Self {
            vectors: found.vectors,
            weights: (found.trusts() * (ring.weight << 3)) >> halvings,
        }
    }

    /// The weighted miss, of at most two tolerances.
    #[inline(always)]
    fn score(&self, ring: &Ring, expected: Xys) -> Ints {
        self.weights * relative_miss(self.vectors - expected, ring).min(2 * TOLERANCE)
    }

    /// With the miss for its vector, and a weight that fades to nothing at four tolerances.
    #[inline(always)]
    fn faded(&self, ring: &Ring, expected: Xys) -> Self {
        let miss = self.vectors - expected;
        let nearness = (-relative_miss(miss, ring) + 4 * TOLERANCE).max(0);
        let squared = (nearness * nearness) >> 8;
        Self {
            vectors: miss,
            weights: self.weights * ((squared * squared) >> 8),
        }
    }
}

#[inline(always)]
fn relative_miss(miss: Xys, ring: &Ring) -> Ints {
    (miss.length().min((1 << 14) - 1) * ring.inverse_tolerance()) >> 10
}

struct Samples {
    middle: Sample,
    rays: [[Sample; OUTER]; 8],
    quarter_cell: i32,
}

impl Samples {
    /// Few candidates of a cell are distinct, but on other rays for each cell. So each round scores
    /// the next distinct one of every lane.
    #[inline(always)]
    fn best_of(&self, candidates: &[Candidate; 9]) -> Candidate {
        let simd = self.middle.weights.simd();
        // A bit for each candidate that is still to be scored.
        let mut waiting = simd.splat(1);
        for (index, candidate) in candidates.iter().enumerate().skip(1) {
            let mut nearest = simd.splat(i32::MAX);
            for earlier in &candidates[..index] {
                nearest = nearest.min((earlier.vectors - candidate.vectors).length());
            }
            waiting = waiting | nearest.below(SAME_MODEL).select(0, 1 << index);
        }
        let (mut best, mut least) = (candidates[0], simd.splat(i32::MAX));
        if !waiting.above(1).any() {
            return best;
        }
        while waiting.above(0).any() {
            // A lane that has run out scores its own model again, which cannot win.
            let (mut next, lowest_bit) = (candidates[0], waiting & -waiting);
            for (index, candidate) in candidates.iter().enumerate().skip(1) {
                next.replace(
                    lowest_bit.equals(1 << index),
                    candidate.vectors,
                    candidate.gradients,
                );
            }
            let score = self.score(&next.models());
            best.replace(score.below(least), next.vectors, next.gradients);
            (least, waiting) = (least.min(score), waiting - lowest_bit);
        }
        best
    }

    /// How the models' vectors change over one `step` of a ray, in 1/64 px.
    #[inline(always)]
    fn slopes(&self, models: &Affines, step: Xy) -> Xys {
        models.gradient.over_same(step * self.quarter_cell)
    }

    #[inline(always)]
    fn score(&self, models: &Affines) -> Ints {
        let mut score = self.middle.score(&RINGS[0], models.vector) * 8;
        for (ray, step) in self.rays.iter().zip(AROUND) {
            let slopes = self.slopes(models, step);
            for (sample, ring) in ray.iter().zip(&RINGS[1..]) {
                score = score + sample.score(ring, models.vector + slopes * ring.distance);
            }
        }
        score
    }

    /// The moments of the misses. It leaves the samples [`faded`](Sample::faded).
    #[inline(always)]
    fn moments(&mut self, models: &Affines) -> Moments {
        let simd = models.vector.simd();
        self.middle = self.middle.faded(&RINGS[0], models.vector);
        let mut total = self.middle.weights * 8;
        for (ray, step) in AROUND.into_iter().enumerate() {
            let slopes = self.slopes(models, step);
            for (sample, ring) in self.rays[ray].iter_mut().zip(&RINGS[1..]) {
                *sample = sample.faded(ring, models.vector + slopes * ring.distance);
                total = total + sample.weights;
            }
        }
        let bit_length = |value: i32| (i32::BITS - value.leading_zeros()) as i32;
        let excess_bits = simd.ints((total >> WEIGHT_BITS).to_array().map(bit_length));
        let mut moments = Moments::of_middle(
            (self.middle.weights >> excess_bits) * 8,
            self.middle.vectors,
        );
        for (ray, step) in self.rays.iter().zip(AROUND) {
            let mut along = RayMoments::new(simd);
            for (sample, ring) in ray.iter().zip(&RINGS[1..]) {
                along.add(sample.weights >> excess_bits, ring.distance, sample.vectors);
            }
            moments.add(step, &along);
        }
        moments
    }
}

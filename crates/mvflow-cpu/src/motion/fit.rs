//! Fits each cell's affine model to the trusted matches on eight rays around it. That removes
//! strays, fills occlusions and flat areas, and averages out the noise of single matches.

use mvflow_core::motion::tuning::{
    FIRST_CANDIDATE_RING, GREY_STEP, RINGS, SAME_MODEL, VECTOR_BITS, WEIGHT_BITS,
};

use super::affine::Affine;
use super::field::Field;
use super::least_squares::Moments;
use super::measure::Match;
use super::xy::{AROUND, Xy};

/// Sample `8 * ring + ray` lies on that ring and ray.
const SAMPLES: usize = 8 * RINGS.len();

/// A relative miss of one tolerance.
pub(super) const TOLERANCE: u32 = 64;

/// Where each sample lies, in cells, and its ring's inverse tolerance. Separate arrays vectorise.
struct Pattern {
    x: [i32; SAMPLES],
    y: [i32; SAMPLES],
    inverse_tolerance: [u32; SAMPLES],
}

const PATTERN: Pattern = {
    let mut pattern = Pattern {
        x: [0; SAMPLES],
        y: [0; SAMPLES],
        inverse_tolerance: [0; SAMPLES],
    };
    let mut index = 0;
    while index < SAMPLES {
        let (ring, step) = (RINGS[index / 8], AROUND[index % 8]);
        pattern.x[index] = step.x * ring.distance as i32;
        pattern.y[index] = step.y * ring.distance as i32;
        pattern.inverse_tolerance[index] = ring.inverse_tolerance();
        index += 1;
    }
    pattern
};

#[inline(always)]
fn place(sample: usize) -> Xy {
    Xy::new(PATTERN.x[sample], PATTERN.y[sample])
}

pub(super) fn fit(matches: &Field<Match>) -> Field<Affine> {
    Field::from_fn(&matches.stage, |cell| fit_cell(matches, cell))
}

fn fit_cell(matches: &Field<Match>, cell: Xy) -> Affine {
    let samples = Samples::around(matches, cell);
    let mut model = samples.best_candidate(matches, cell);
    if let Some(moments) = samples.moments(&model) {
        model = moments.corrected(model, samples.quarter_cell);
    }
    model.vector = model.vector.limited(matches.stage.longest() << VECTOR_BITS);
    model
}

/// The matches that one fit sees.
struct Samples {
    /// Their vectors, in 1/64 px.
    x: [i32; SAMPLES],
    y: [i32; SAMPLES],
    /// Zero outside the grid. They sum to under 2^23.
    weights: [u32; SAMPLES],
    /// A gradient times this is in 1/64 px for each cell.
    quarter_cell: i32,
}

impl Samples {
    #[inline(always)]
    fn around(matches: &Field<Match>, cell: Xy) -> Self {
        let mut samples = Self {
            x: [0; SAMPLES],
            y: [0; SAMPLES],
            weights: [0; SAMPLES],
            quarter_cell: matches.stage.cell as i32 / 4,
        };
        let own_grey = matches.at(cell).grey;
        for index in 0..SAMPLES {
            let other = cell + place(index);
            if other.is_inside(matches.grid) {
                let sample = &matches.values[other.index_in(matches.grid)];
                let halvings = (u32::from(sample.grey.abs_diff(own_grey)) / GREY_STEP).min(8);
                let weight = u32::from(sample.trust).wrapping_mul(RINGS[index / 8].weight);
                samples.weights[index] = weight << 3 >> halvings;
                Xy {
                    x: samples.x[index],
                    y: samples.y[index],
                } = sample.model.vector;
            }
        }
        samples
    }

    /// Of the cell's own model and that of each ray's heaviest sample, the one that the samples miss
    /// least. Ties go to the first.
    #[inline(always)]
    fn best_candidate(&self, matches: &Field<Match>, cell: Xy) -> Affine {
        let own = matches.at(cell).model;
        let mut candidates = [own; 9];
        let (mut best, mut least_score) = (own, None);
        for ray in 0..8 {
            let Some(offset) = self.heaviest_on(ray) else {
                continue;
            };
            let candidate = matches
                .at(cell + offset)
                .model
                .carried(offset * (-4 * self.quarter_cell));
            candidates[1 + ray] = candidate;
            let is_same =
                |earlier: &Affine| (earlier.vector - candidate.vector).length() < SAME_MODEL;
            if candidates[..1 + ray].iter().any(is_same) {
                continue;
            }
            let to_beat = match least_score {
                Some(score) => score,
                None => self.score(&own),
            };
            let score = self.score(&candidate);
            if score < to_beat {
                best = candidate;
            }
            least_score = Some(score.min(to_beat));
        }
        best
    }

    /// Where the heaviest sample of a ray lies. Ties go to the nearest.
    #[inline(always)]
    fn heaviest_on(&self, ray: usize) -> Option<Xy> {
        let (mut heaviest, mut most) = (0, 0);
        for ring in FIRST_CANDIDATE_RING as usize..RINGS.len() {
            if self.weights[8 * ring + ray] > most {
                (heaviest, most) = (8 * ring + ray, self.weights[8 * ring + ray]);
            }
        }
        (most > 0).then(|| place(heaviest))
    }

    /// How far a sample lies from the model, in 1/64 px.
    #[inline(always)]
    fn miss(&self, index: usize, model: &Affine) -> Xy {
        let expected = model.vector + model.gradient.over(place(index)) * self.quarter_cell;
        Xy::new(self.x[index], self.y[index]) - expected
    }

    /// The same in 1/64 of the sample's tolerance. The limit keeps the product under 2^23.
    #[inline(always)]
    fn relative_miss(&self, index: usize, model: &Affine) -> u32 {
        let length = self.miss(index, model).length().min((1 << 14) - 1);
        length.wrapping_mul(PATTERN.inverse_tolerance[index]) >> 10
    }

    /// The weighted misses, each of at most two tolerances. Under 2^30.
    #[inline(always)]
    fn score(&self, model: &Affine) -> u32 {
        let mut score = 0u32;
        for index in 0..SAMPLES {
            let miss = self.relative_miss(index, model).min(2 * TOLERANCE);
            score = score.wrapping_add(self.weights[index].wrapping_mul(miss));
        }
        score
    }

    /// The moments of the misses, in which a sample's weight fades to nothing at four tolerances.
    #[inline(always)]
    fn moments(&self, model: &Affine) -> Option<Moments> {
        let mut weights = [0; SAMPLES];
        let mut total = 0u32;
        for (index, weight) in weights.iter_mut().enumerate() {
            // Each of these is in 1/256, so the total is under 2^31.
            let nearness = (4 * TOLERANCE).saturating_sub(self.relative_miss(index, model));
            let squared = nearness.wrapping_mul(nearness) >> 8;
            *weight = self.weights[index].wrapping_mul(squared.wrapping_mul(squared) >> 8);
            total = total.wrapping_add(*weight);
        }
        let excess_bits = (total.checked_ilog2()? + 1).saturating_sub(WEIGHT_BITS);
        let mut moments = Moments::default();
        for (index, weight) in weights.into_iter().enumerate() {
            moments.add(
                (weight >> excess_bits) as i32,
                place(index),
                self.miss(index, model),
            );
        }
        Some(moments)
    }
}

#[cfg(test)]
mod tests {
    use mvflow_core::Size;
    use mvflow_core::motion::schedule::{Effort, stages};
    use mvflow_core::search::SearchSettings;

    use super::*;
    use crate::motion::affine::Gradient;

    /// The fit of the middle cell of a 64x64 grid, whose matches are made from their offsets from it.
    fn fit_middle(sample: impl Fn(Xy) -> (Affine, u16) + Sync) -> Affine {
        let stages = stages(
            Size::new(512, 512),
            &SearchSettings::motion(),
            Effort::Blocks,
        );
        let middle = Xy::new(32, 32);
        let matches = Field::from_fn(stages.last().unwrap(), |cell| {
            let (model, trust) = sample(cell - middle);
            Match {
                model,
                trust,
                ..Match::default()
            }
        });
        fit_cell(&matches, middle)
    }

    #[test]
    fn the_longest_and_steepest_motion_is_kept_at_any_trust() {
        for (sign, trust) in [(1, 256), (-1, 256), (1, 1)] {
            let truth = Affine {
                vector: Xy::new(8000, -8000) * (64 * sign),
                gradient: Gradient::saturating(Xy::new(127, -127) * sign, Xy::new(127, 127)),
            };
            assert_eq!(
                fit_middle(|offset| (truth.carried(offset * 8), trust)),
                truth
            );
        }
    }

    #[test]
    fn the_wildest_strays_have_no_say() {
        let truth = Affine::shift(Xy::new(8190, 8190));
        let stray = Affine::shift(Xy::new(-8190, -8190));
        let fitted = fit_middle(|offset| (if offset.y == 0 { stray } else { truth }, 256));
        assert_eq!(fitted, truth);
    }

    #[test]
    fn a_slope_is_found_from_the_furthest_ring_alone() {
        let truth = Affine {
            vector: Xy::default(),
            gradient: Gradient::saturating(Xy::new(4, 0), Xy::new(0, -4)),
        };
        let fitted = fit_middle(|offset| {
            let matched = Affine {
                gradient: Gradient::ZERO,
                ..truth.carried(offset * 8)
            };
            (matched, if offset.reach() == 21 { 256 } else { 0 })
        });
        let off = |ours: Xy, theirs: Xy| (ours - theirs).reach();
        assert!(
            off(fitted.gradient.across, truth.gradient.across) <= 1,
            "{fitted:?}"
        );
        assert!(
            off(fitted.gradient.down, truth.gradient.down) <= 1,
            "{fitted:?}"
        );
    }
}

//! Each cell's match to a fraction of a pixel, and how far to trust it, from how the cost of a 16x16
//! window rises around its vector.

use mvflow_core::motion::tuning::{
    CHANCE_COST, LOST_ROUND_TRIP, REPEAT_DOUBT, SURE_SLOPE, TRUSTED_COST, TRUSTED_SLOPE,
    UNTRUSTED_COST, VECTOR_BITS,
};

use super::affine::{Affine, Gradient};
use super::field::{Field, View, centre};
use super::repeats::Repeats;
use super::xy::Xy;

/// Round trips from 1 px to [`LOST_ROUND_TRIP`] lose their agreement in this many steps.
pub(super) const FULL_AGREEMENT: u32 = LOST_ROUND_TRIP - 1;

/// What was measured in one cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Match {
    /// The matched vector, a multiple of 1/16 px, with the gradient of the last fit.
    pub model: Affine,
    /// Its weight in a fit, from 0 to 256.
    pub trust: u16,
    /// The cell's mean grey.
    pub grey: u8,
    /// From 0 to 255.
    pub confidence: u8,
}

/// Matches that have an equal in one of the `repeats` lose confidence.
pub(super) fn measure(view: &View, repeats: &[Repeats]) -> Field<Match> {
    Field::from_fn(&view.field.stage, |cell| measure_cell(view, repeats, cell))
}

fn measure_cell(view: &View, repeats: &[Repeats], cell: Xy) -> Match {
    let stage = &view.field.stage;
    let (vector, here) = (view.field.at(cell), centre(stage, cell));
    let gradient = view.models.model_for(stage, cell).gradient;
    let costs = Costs::around(view, here, vector, gradient.slant());
    let x = Valley::through(costs.before[0], costs.middle, costs.after[0]);
    let y = Valley::through(costs.before[1], costs.middle, costs.after[1]);
    let sixteenths = vector * 16 + Xy::new(x.sixteenths, y.sixteenths);

    let slope = x.slope.min(y.slope);
    let agreement = LOST_ROUND_TRIP
        .saturating_sub(view.round_trip(cell))
        .min(FULL_AGREEMENT);
    let mut confidence = 255 * slope.min(SURE_SLOPE) * agreement / (SURE_SLOPE * FULL_AGREEMENT);
    if repeats
        .iter()
        .any(|repeats| repeats.has_equal(view, here, vector))
    {
        confidence /= REPEAT_DOUBT;
    }
    Match {
        model: Affine {
            vector: sixteenths * (1 << (VECTOR_BITS - 4)),
            gradient,
        },
        trust: trust(slope, agreement, costs.middle) as u16,
        grey: view.source.mean_grey(here) as u8,
        confidence: confidence as u8,
    }
}

/// 256 for a match that is sharp, returns to its start and is cheap. The product is under 2^26.
#[inline(always)]
fn trust(slope: u32, agreement: u32, cost: u32) -> u32 {
    const SPAN: u32 = UNTRUSTED_COST - TRUSTED_COST;
    let likeness = UNTRUSTED_COST.saturating_sub(cost).min(SPAN);
    256 * slope.min(TRUSTED_SLOPE) * agreement * likeness / (TRUSTED_SLOPE * FULL_AGREEMENT * SPAN)
}

/// The costs at a vector, and one pixel to each side of it in x and in y.
struct Costs {
    before: [u32; 2],
    middle: u32,
    after: [u32; 2],
}

impl Costs {
    /// Moving the source on, not the target back, makes both sides cover the same pixels: so an
    /// exact match has no fraction.
    #[inline(always)]
    fn around(view: &View, here: Xy, vector: Xy, slant: Gradient) -> Self {
        let (source, target, there) = (view.source, view.target, here + vector);
        if !target.contains(there) {
            return Self {
                before: [CHANCE_COST; 2],
                middle: CHANCE_COST,
                after: [CHANCE_COST; 2],
            };
        }
        let mut costs = Self {
            before: [0; 2],
            middle: 0,
            after: [0; 2],
        };
        let right = Xy::new(1, 0);
        for left in [-8, 0] {
            let mut above = [0; 2];
            for row in -8..9 {
                let place = Xy::new(left, row);
                let start = source.readable(here + slant.displace(place, 8));
                let (ours, theirs) = (source.run(start), target.run(there + place));
                if row < 8 {
                    add_differing(&mut costs.middle, ours, theirs);
                    add_differing(&mut costs.before[0], source.run(start + right), theirs);
                    add_differing(&mut costs.after[0], ours, target.run(there + place + right));
                }
                if row > -8 {
                    add_differing(&mut costs.before[1], ours, above[1]);
                    add_differing(&mut costs.after[1], above[0], theirs);
                }
                above = [ours, theirs];
            }
        }
        costs
    }
}

#[inline(always)]
fn add_differing(cost: &mut u32, ours: u64, theirs: u64) {
    *cost = cost.wrapping_add((ours ^ theirs).count_ones());
}

/// A symmetric V through the costs at three whole pixels.
#[derive(Clone, Copy, Default)]
struct Valley {
    /// Where its tip is, within half a pixel of the middle one.
    sixteenths: i32,
    /// Its rise over one pixel.
    slope: u32,
}

impl Valley {
    /// Rounds halves towards zero.
    #[inline(always)]
    fn through(before: u32, middle: u32, after: u32) -> Self {
        let slope = before.max(after).saturating_sub(middle);
        if slope == 0 {
            return Self::default();
        }
        let lean = before.abs_diff(after).min(slope);
        let sixteenths = ((16 * lean + slope - 1) / (2 * slope)) as i32;
        Self {
            sixteenths: if after < before {
                sixteenths
            } else {
                -sixteenths
            },
            slope,
        }
    }
}

//! Fractions of a pixel and confidences, both from how the cost rises around each vector.

use mvflow_core::search::{MotionVector, Subpel};

use super::MotionField;
use super::field::{View, Xy, centre, map_cells};
use super::schedule::{MAX_ROUND_TRIP, SURE_SLOPE};

pub(super) fn subpel(view: &View, subpel: Subpel) -> MotionField {
    let grid = view.field.stage.grid();
    let blocks = map_cells(grid, |cell| finish(view, subpel.step(), cell));
    let (vectors, confidences) = blocks.into_iter().unzip();
    MotionField {
        grid,
        vectors,
        confidences,
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+popcnt"))]
fn finish(view: &View, step: u32, cell: Xy) -> (MotionVector, u8) {
    let stage = &view.field.stage;
    let [source, target] = view.codes;
    let (vector, here) = (view.field.at(cell), centre(stage, cell));
    let there = here + vector;
    let mut fits = [Fit::default(); 2];
    if target.contains(there) {
        let middle = source.distance::<16>(here, target, there);
        for (fit, axis) in fits.iter_mut().zip([Xy::new(1, 0), Xy::new(0, 1)]) {
            // Moving the source on, not the target back, makes both sides cover the same pixels:
            // so an exact match has no fraction.
            let before = source.distance::<16>(here + axis, target, there);
            let after = source.distance::<16>(here, target, there + axis);
            *fit = Fit::new([before, middle, after], step);
        }
    }
    let [x, y] = fits;
    let quarters = (vector * 4 + Xy::new(x.quarters, y.quarters)) * (1 << stage.level);
    (
        MotionVector::new(quarters.x as i16, quarters.y as i16),
        confidence(x.slope.min(y.slope), view.round_trip(cell)),
    )
}

/// A symmetric V through the costs at three whole pixels.
#[derive(Clone, Copy, Default)]
struct Fit {
    /// Where its tip is, within half a pixel of the middle one.
    quarters: i32,
    /// Its rise over one pixel.
    slope: u32,
}

impl Fit {
    /// Rounds to multiples of `step` quarter pixels, halves towards zero.
    fn new([before, middle, after]: [u32; 3], step: u32) -> Self {
        let slope = before.max(after).saturating_sub(middle);
        if slope == 0 {
            return Self::default();
        }
        let lean = before.abs_diff(after).min(slope);
        let quarters = ((4 * lean + slope * step - 1) / (2 * slope * step) * step) as i32;
        Self {
            quarters: if after < before { quarters } else { -quarters },
            slope,
        }
    }
}

/// Full for a sharp match that returns to its start; none for a flat one, or for one that misses
/// by more than twice what confirms a vector.
fn confidence(slope: u32, round_trip: u32) -> u8 {
    let tolerance = 2 * MAX_ROUND_TRIP;
    let agreement = (tolerance + 1).saturating_sub(round_trip).min(tolerance);
    (255 * slope.min(SURE_SLOPE) * agreement / (SURE_SLOPE * tolerance)) as u8
}

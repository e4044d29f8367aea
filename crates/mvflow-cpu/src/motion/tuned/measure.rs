//! The matches of a batch of cells.

use mvflow_core::motion::tuning::{
    CHANCE_COST, GRADIENT_BITS, LOST_ROUND_TRIP, REPEAT_DOUBT, SURE_SLOPE, TRUSTED_COST,
    TRUSTED_SLOPE, UNTRUSTED_COST, VECTOR_BITS,
};

use super::affines::Gradients;
use super::batch::Batch;
use super::matches::{Matches, Measured};
use super::xys::Xys;
use crate::motion::census::Census;
use crate::motion::field::View;
use crate::motion::measure::FULL_AGREEMENT;
use crate::motion::repeats::Repeats;
use crate::motion::xy::Xy;
use crate::simd::{Area, Bytes, Ints, LANES, Simd};

/// The rows that are read: a window's, and one more.
const ROWS: usize = 17;

pub(in crate::motion) fn measure(simd: Simd, view: &View, repeats: &[Repeats]) -> Matches {
    Matches::from_batches(
        simd,
        &view.field.stage,
        #[inline(always)]
        |batch| measure_batch(view, repeats, batch),
    )
}

#[inline(always)]
fn measure_batch(view: &View, repeats: &[Repeats], batch: Batch) -> Measured {
    let (simd, stage) = (batch.simd, &view.field.stage);
    let own = batch.vectors(view.field);
    let vectors = Xys::widen(own);
    let here = batch.centres(stage);
    let gradients = view.models.models_for(stage, batch.cells()).gradient;
    let [middle, left, right, up, down] = costs_around(view, here, vectors, gradients.slant());
    let (x, y) = (
        Valleys::through(left, middle, right),
        Valleys::through(up, middle, down),
    );
    let sixteenths = vectors * 16 + Xys::new(x.sixteenths, y.sixteenths);

    let slope = x.slope.min(y.slope);
    let round_trips = (own + batch.ways_back(view, own)).length();
    let agreement = (-round_trips + LOST_ROUND_TRIP).max(0).min(FULL_AGREEMENT);
    let confidences = slope.min(SURE_SLOPE) * agreement * 255 / (SURE_SLOPE * FULL_AGREEMENT);
    let (mut confidences, mut greys) = (confidences.to_array(), [0; LANES]);
    for lane in 0..LANES {
        let (here, vector) = (here.lane(lane), vectors.lane(lane));
        greys[lane] = view.source.mean_grey(here) as i32;
        for repeats in repeats {
            if repeats.has_equal(view, here, vector) {
                confidences[lane] /= REPEAT_DOUBT as i32;
                break;
            }
        }
    }
    Measured::new(
        sixteenths * (1 << (VECTOR_BITS - 4)),
        gradients.to_bytes(),
        [
            simd.ints(greys),
            simd.ints(confidences),
            trusts(slope, agreement, middle),
        ],
    )
}

#[inline(always)]
fn trusts(slope: Ints, agreement: Ints, cost: Ints) -> Ints {
    const SPAN: u32 = UNTRUSTED_COST - TRUSTED_COST;
    let likeness = (-cost + UNTRUSTED_COST).max(0).min(SPAN);
    slope.min(TRUSTED_SLOPE) * agreement * likeness * 256 / (TRUSTED_SLOPE * FULL_AGREEMENT * SPAN)
}

/// The costs at the vectors, then one pixel to the left, to the right, up and down.
#[inline(always)]
fn costs_around(view: &View, here: Xys, vectors: Xys, slants: Gradients) -> [Ints; 5] {
    let (simd, target, there) = (here.simd(), view.target, here + vectors);
    let ours = view.source.indices_of(here - Xy::new(8, 8));
    let theirs = target.indices_of(there.within(target.size()) - Xy::new(8, 8));
    let slanted = slants.displaces(Xy::new(8, ROWS as i32));
    let mut bits = [[simd.bytes([0u8; 32]); LANES]; 5];
    for lane in (!slanted).lanes() {
        let ours = view
            .source
            .area(simd, ours.indices()[lane], [ROWS as u8; 2]);
        let theirs = target.area(simd, theirs.indices()[lane], [ROWS as u8; 2]);
        compare(
            #[inline(always)]
            |row| plain_rows(ours, row),
            theirs,
            lane,
            &mut bits,
        );
    }
    if slanted.any() {
        let starts = run_starts(view.source, here, slants);
        for lane in slanted.lanes() {
            let theirs = target.area(simd, theirs.indices()[lane], [ROWS as u8; 2]);
            compare(
                #[inline(always)]
                |row| slanted_rows(view.source, &starts, lane, row.into()),
                theirs,
                lane,
                &mut bits,
            );
        }
    }
    let inside = there.is_inside(target.size());
    let mut costs = [simd.splat(0); 5];
    for (cost, bits) in costs.iter_mut().zip(&bits) {
        *cost = inside.select(simd.totals(bits), CHANCE_COST);
    }
    costs
}

/// Fills one lane of the five costs' `bits`, which are zero. A register holds a row and the one eight
/// further down, so the next holds those below them.
#[inline(always)]
fn compare(
    our_rows: impl Fn(u8) -> [Bytes; 2],
    area: Area,
    lane: usize,
    bits: &mut [[Bytes; LANES]; 5],
) {
    let mut sums = [bits[0][lane]; 5];
    let (mut ours, mut theirs) = (our_rows(0), plain_rows(area, 0));
    for row in 1..9 {
        let (ours_below, theirs_below) = (our_rows(row), plain_rows(area, row));
        sums[0] = sums[0] + ours[0].differing_bits(theirs[0]);
        sums[1] = sums[1] + ours[1].differing_bits(theirs[0]);
        sums[2] = sums[2] + ours[0].differing_bits(theirs[1]);
        sums[3] = sums[3] + ours_below[0].differing_bits(theirs[0]);
        sums[4] = sums[4] + ours[0].differing_bits(theirs_below[0]);
        (ours, theirs) = (ours_below, theirs_below);
    }
    for (bits, sum) in bits.iter_mut().zip(sums) {
        bits[lane] = sum;
    }
}

/// The index of the left and the right run of each row of the slanted windows.
#[inline(always)]
fn run_starts(source: &Census, here: Xys, slants: Gradients) -> [[Ints; 2]; ROWS] {
    const BITS: u32 = GRADIENT_BITS + 1;
    let mut starts = [[here.x; 2]; ROWS];
    for (side, left) in [-8, 0].into_iter().enumerate() {
        // `displace`, before its shift, grows by the same amount from each row to the next.
        let top = Xy::new(left, -8);
        let mut start = (here + top) * (1 << BITS) + slants.over_same(top * 2 + Xy::new(8, 1));
        let step = slants.down * 2 + Xy::new(0, 1 << BITS);
        for row in &mut starts {
            row[side] = source.readable_indices(start.round_off(BITS));
            start = start + step;
        }
    }
    starts
}

/// Rows `row` and `row + 8` of one lane's window, and the same one pixel to the right.
#[inline(always)]
fn slanted_rows(
    source: &Census,
    starts: &[[Ints; 2]; ROWS],
    lane: usize,
    row: usize,
) -> [Bytes; 2] {
    let (mut runs, simd) = ([[0u64; 4]; 2], starts[0][0].simd());
    for run in 0..4 {
        let first = starts[row + 8 * (run / 2)][run % 2].indices()[lane] as usize;
        let codes = &source.all()[first..first + 9];
        runs[0][run] = bytemuck::pod_read_unaligned(&codes[..8]);
        runs[1][run] = bytemuck::pod_read_unaligned(&codes[1..]);
    }
    [simd.bytes(runs[0]), simd.bytes(runs[1])]
}

/// The same of a plain square.
#[inline(always)]
fn plain_rows(area: Area, row: u8) -> [Bytes; 2] {
    [area.runs::<16>([0, row], 8), area.runs::<16>([1, row], 8)]
}

struct Valleys {
    sixteenths: Ints,
    slope: Ints,
}

impl Valleys {
    #[inline(always)]
    fn through(before: Ints, middle: Ints, after: Ints) -> Self {
        let slope = (before.max(after) - middle).max(0);
        // Without a slope there is no lean, and any divisor gives zero.
        let (lean, divisor) = ((before - after).abs().min(slope), slope.max(1));
        let sixteenths = (lean * 16 + divisor - 1) / (divisor * 2);
        Self {
            sixteenths: after.below(before).select(sixteenths, -sixteenths),
            slope,
        }
    }
}

//! What a vector costs, on top of its distortion.

use mvflow_core::search::{CostTable, VectorCost};

use super::lanes::{LANES, Lanes};
use super::{Pair, pair};

/// The cost of `vector`. Both it and `predictor` are in full-size quarter pixels.
#[inline(always)]
pub(crate) fn vector_cost(cost: &VectorCost, vector: Pair, predictor: Pair) -> u32 {
    let [x, y] = cheapest_vector(cost, predictor);
    let [x, y] = [vector[0].abs_diff(x), vector[1].abs_diff(y)];
    match cost {
        VectorCost::Lambda(lambda) => lambda * (bits(x) + bits(y)),
        VectorCost::Table(table) => look_up(table, x) + look_up(table, y),
        _ => unreachable!("the core crate has this exact version"),
    }
}

/// The [`vector_cost`] of each of `vectors`.
#[inline(always)]
pub(super) fn vector_costs(cost: &VectorCost, vectors: Lanes, predictor: Pair) -> [u32; LANES] {
    let &VectorCost::Lambda(lambda) = cost else {
        return table_costs(cost, vectors, predictor);
    };
    vectors.numbers(|[x, y]| {
        let bits = bits(x.abs_diff(predictor[0])).wrapping_add(bits(y.abs_diff(predictor[1])));
        lambda.wrapping_mul(bits)
    })
}

#[inline(never)]
fn table_costs(cost: &VectorCost, vectors: Lanes, predictor: Pair) -> [u32; LANES] {
    vectors.numbers(|vector| vector_cost(cost, vector, predictor))
}

/// The vector that costs are measured from.
#[inline(always)]
pub(super) fn cheapest_vector(cost: &VectorCost, predictor: Pair) -> Pair {
    match cost {
        VectorCost::Table(table) => pair(table.centre),
        _ => predictor,
    }
}

/// The length of the signed Exp-Golomb code of a number of this magnitude.
#[inline(always)]
fn bits(magnitude: u32) -> u32 {
    // AVX2 cannot count leading zeros, but a float's exponent is that count. It is exact under 2^24.
    let exponent = ((magnitude << 1 | 1) as i32 as f32).to_bits() >> 23;
    exponent.wrapping_sub(127) << 1 | 1
}

fn look_up(table: &CostTable, quarters: u32) -> u32 {
    let distance = (quarters >> table.precision.shift()).min(64);
    let Some(octave) = distance.checked_ilog2() else {
        return table.costs[0].into();
    };
    let cost = |entry: u32| u32::from(table.costs[entry.min(7) as usize]);
    let past = distance - (1 << octave);
    (cost(octave + 1) * ((1 << octave) - past) + cost(octave + 2) * past) >> octave
}

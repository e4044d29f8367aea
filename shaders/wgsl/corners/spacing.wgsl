// What `settle` and `select` share: the test of distance, and the verdicts that one leaves the other.

// A bit for each candidate of a run.
const RUN_BITS = (1u << SETTLE_RUN) - 1u;

// `others` are packed pixels, or 0 for none.
fn any_too_near(pixel: vec2<u32>, others: vec4<u32>) -> bool {
    let dx = (others & vec4(0xffffu)) - pixel.x;
    let dy = (others >> vec4(16u)) - pixel.y;
    let near = select(vec4(0u), others, dx * dx + dy * dy < vec4(params.spacing_squared));
    return (near.x | near.y | near.z | near.w) != 0u;
}

// Bands are strips of the frame, as wide as the reach, that repeat every `BANDS`. Candidates join
// their own band and the two beside it, so any that crowd each other share a column band and a row
// band.
fn band_of(pixel: vec2<u32>) -> vec2<u32> {
    return divide(pixel, params.band_reciprocal) % BANDS;
}

// A run's verdicts are one scratch word, from `VERDICTS` on. A candidate in neither half is open.
fn pack_verdicts(taken: u32, dropped: u32) -> u32 {
    return (dropped << SETTLE_RUN) | taken;
}

fn taken_of(verdicts: u32) -> u32 {
    return verdicts & RUN_BITS;
}

fn dropped_of(verdicts: u32) -> u32 {
    return verdicts >> SETTLE_RUN;
}

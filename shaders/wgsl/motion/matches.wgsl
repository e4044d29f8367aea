// How `measure` hands its matches to `fit`. First come two words for every cell of both directions,
// which are all that most samples need: a component in 1/16 px above the trust, and the other above
// the cell's grey. A word for each cell's gradient follows them.

const TAG_BITS: u32 = 14u;

fn pack_match(sixteenths: vec2<i32>, trust: u32, grey: u32) -> vec2<u32> {
    return (bitcast<vec2<u32>>(sixteenths) << vec2(TAG_BITS)) | vec2(trust, grey);
}

// In 1/64 px.
fn match_vector(words: vec2<u32>) -> vec2<i32> {
    return (bitcast<vec2<i32>>(words) >> vec2(TAG_BITS)) * (1 << (VECTOR_BITS - 4u));
}

fn match_trust(words: vec2<u32>) -> u32 {
    return words.x % (1u << TAG_BITS);
}

fn match_grey(words: vec2<u32>) -> i32 {
    return i32(words.y % (1u << TAG_BITS));
}

// The cells of both directions.
fn match_count(grid: vec2<i32>) -> u32 {
    return u32(2 * grid.x * grid.y);
}

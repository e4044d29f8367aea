// Values on a grid of cells, read bilinearly at any position in the frame.

// The cell whose centre is at or before a position, and the weights of the 2x2 cells from there.
struct Between {
    cell: vec2<i32>,
    weights: vec4<i32>,
}

// For cells whose side is two to the power `bits`.
fn between(position: vec2<i32>, bits: u32) -> Between {
    const HALF = 1i << (POSITION_BITS - 1u);
    const WHOLE = 1i << BETWEEN_BITS;
    let at = (position + HALF - (HALF << bits)) >> vec2(POSITION_BITS + bits - BETWEEN_BITS);
    let far = at & vec2(WHOLE - 1);
    let near = WHOLE - far;
    return Between(at >> vec2(BETWEEN_BITS), vec4(near.x, far.x, near.x, far.x) * vec4(near.y, near.y, far.y, far.y));
}

// The place of the nearest cell of `grid`, row after row.
fn cell_index(cell: vec2<i32>, grid: vec2<u32>) -> u32 {
    let inside = vec2<u32>(clamp(cell, vec2(0), vec2<i32>(grid) - 1));
    return inside.y * grid.x + inside.x;
}

// Those of the 2x2 cells from `cell`.
fn corner_indices(cell: vec2<i32>, grid: vec2<u32>) -> vec4<u32> {
    let inside = vec4<u32>(clamp(cell.xyxy + vec4(0, 0, 1, 1), vec4(0), vec2<i32>(grid).xyxy - 1));
    return inside.yyww * grid.x + inside.xzxz;
}

// The weighted sum of four packed vectors, with twice BETWEEN_BITS more bits.
fn mix_vectors(words: vec4<u32>, weights: vec4<i32>) -> vec2<i32> {
    let xs = (bitcast<vec4<i32>>(words << vec4(16u)) >> vec4(16u)) * weights;
    let ys = (bitcast<vec4<i32>>(words) >> vec4(16u)) * weights;
    return vec2(xs.x + xs.y + xs.z + xs.w, ys.x + ys.y + ys.z + ys.w);
}

fn round_vector(vector: vec2<i32>, bits: vec2<u32>) -> vec2<i32> {
    return (vector + (vec2(1i) << (bits - 1u))) >> bits;
}

// Where in its plane the sample `at` is taken by a vector that `mix_vectors` gave.
fn moved_sample(at: vec2<u32>, mixed: vec2<i32>) -> vec2<i32> {
    let bits = params.plane.subsampling + (FIELD_BITS + 2u * BETWEEN_BITS - POSITION_BITS);
    return vec2<i32>(at << vec2(POSITION_BITS)) + round_vector(mixed, bits);
}

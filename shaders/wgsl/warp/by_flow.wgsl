// Samples are read at the ends of a flow's vectors.

@group(0) @binding(2) var<storage, read> vectors: array<vec2<u32>>;

fn source_position(at: vec2<u32>) -> vec2<i32> {
    let pixel = at << params.plane.subsampling;
    let bits = vectors[pixel.y * params.spacing.y + pixel.x];
    let is_known = all((bits & vec2(0x7fffffffu)) < vec2(UNKNOWN_BITS));
    // In halves of a position's step. A power of two scales a float exactly.
    let scale = vec2<f32>(vec2(2u << POSITION_BITS) >> params.plane.subsampling);
    let halves = floor(bitcast<vec2<f32>>(select(vec2(0u), bits, is_known)) * scale);
    return vec2<i32>(at << vec2(POSITION_BITS)) + ((vec2<i32>(halves) + 1) >> vec2(1u));
}

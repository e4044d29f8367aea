// One plane of a frame, resampled along a flow. A thread makes one word of samples.

@group(0) @binding(0) var<uniform> params: WarpParams;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read> vectors: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> warped: array<u32>;

fn frame_word(frame: u32, index: u32) -> u32 {
    return source[index];
}

// How far from itself the sample `at` is read, as a position in its plane.
fn displacement(at: vec2<u32>) -> vec2<i32> {
    let pixel = at << params.plane.subsampling;
    let bits = vectors[pixel.y * params.vector_stride + pixel.x];
    let is_known = all((bits & vec2(0x7fffffffu)) < vec2(UNKNOWN_BITS));
    // In halves of a position's step. A power of two scales a float exactly.
    let scale = vec2<f32>(vec2(2u << POSITION_BITS) >> params.plane.subsampling);
    let halves = floor(bitcast<vec2<f32>>(select(vec2(0u), bits, is_known)) * scale);
    return (vec2<i32>(halves) + 1) >> vec2(1u);
}

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let plane = params.plane;
    if id.x >= plane.stride || id.y >= plane.size.y {
        return;
    }
    var word = 0u;
    for (var index = 0u; index < samples_per_word(plane); index++) {
        let at = vec2(min(id.x * samples_per_word(plane) + index, plane.size.x - 1u), id.y);
        let position = vec2<i32>(at << vec2(POSITION_BITS)) + displacement(at);
        word |= place_in_word(plane, sample_bicubic(0u, plane, position), index);
    }
    warped[word_index(plane, id.xy)] = word;
}

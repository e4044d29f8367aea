// One plane of a frame, resampled at each `source_position`. A thread makes one word of samples.

@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(3) var<storage, read_write> warped: array<u32>;

fn frame_word(frame: u32, index: u32) -> u32 {
    return source[index];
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
        word |= place_in_word(plane, sample_bicubic(0u, plane, source_position(at)), index);
    }
    warped[word_index(plane, id.xy)] = word;
}

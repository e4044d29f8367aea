// The second frame's samples, aligned with the first's.

@group(0) @binding(3) var<storage, read> fields: array<u32>;

// `direction` is that of the field that leads from the first frame to the second.
fn aligned_sample(direction: u32, at: vec2<u32>) -> u32 {
    let place = between(luma_position(params.plane, at), FIELD_CELL_BITS);
    let cell = corner_indices(place.cell, params.field_grid) + direction * params.field_grid.x * params.field_grid.y;
    let words = vec4(fields[cell.x], fields[cell.y], fields[cell.z], fields[cell.w]);
    return sample_bicubic(1u, params.plane, moved_sample(at, mix_vectors(words, place.weights)));
}

// Every sample as the weighted mean of its candidates' ends. A thread makes one word of samples.

@group(0) @binding(3) var<storage, read> cells: array<u32>;
@group(0) @binding(4) var<storage, read_write> blended: array<u32>;

fn corners(at: vec4<u32>) -> vec4<u32> {
    return vec4(cells[at.x], cells[at.y], cells[at.z], cells[at.w]);
}

// Where one `end` of a candidate's path through the sample `at` lies.
fn end_position(at: vec2<u32>, place: Between, candidate: u32, end: u32) -> vec2<i32> {
    let indices = corner_indices(place.cell + candidate_step(candidate), params.grid);
    let mixed = mix_vectors(corners(indices + ends_start(candidate & 1u, end)), place.weights);
    return moved_sample(at, select(mixed, vec2(0), candidate == STILL));
}

fn blend(at: vec2<u32>) -> u32 {
    let place = between(luma_position(params.plane, at), CELL_BITS);
    let indices = corner_indices(place.cell, params.grid);
    let later_share = cells[0] >> (PHASE_BITS - 8u);
    // Of the weighted samples in sixteenths, and of the weights. Eleven 16-bit samples just fit.
    var sum = 0u;
    var total = 0u;
    for (var candidate = 0u; candidate < CANDIDATES; candidate++) {
        let shares = corners(indices + weights_start(candidate)) * vec4<u32>(place.weights);
        let weight = (shares.x + shares.y + shares.z + shares.w) >> (2u * BETWEEN_BITS);
        if weight > 0u {
            let start = end_position(at, place, candidate, 0u);
            let end = end_position(at, place, candidate, 1u);
            // What only one frame shows is taken from that frame alone.
            let share = select(256u * u32(is_inside(end)), later_share, is_inside(start) == is_inside(end));
            let mixed = sample_bicubic(0u, params.plane, start) * (256u - share)
                + sample_bicubic(1u, params.plane, end) * share;
            sum += weight * ((mixed + 8u) >> 4u);
            total += weight;
        }
    }
    return (sum + 8u * total) / (16u * total);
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
        word |= place_in_word(plane, blend(at), index);
    }
    blended[word_index(plane, id.xy)] = word;
}

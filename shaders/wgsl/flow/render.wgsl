// Every pixel's vector, confidence and occlusion flag. A thread serves four pixels of a row, which
// fill a word of each mask. Threads that run together share a cell, and so take the same branch.

@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read> pyramid: array<u32>;
@group(0) @binding(3) var<storage, read_write> vectors: array<vec2<f32>>;
@group(0) @binding(4) var<storage, read_write> masks: array<u32>;

// Where the cells around agree, a pixel takes a bilinear mix of the four nearest ones' models, so
// that no step shows between them.
fn blend(top_left: vec2<i32>, pixel: vec2<i32>) -> vec2<i32> {
    var sum = vec2(0);
    for (var corner = 0; corner < 4; corner++) {
        let wanted = top_left + vec2(corner & 1, corner >> 1u);
        let place = within(wanted, params.grid);
        // The shares are in 1/16 and their product in 1/256, so the sum is under 2^28.
        let shares = 16 - abs(2 * (pixel - wanted * SIDE) - 7);
        sum += vector_at(load_model(record_of(params.direction, place), 0u), place, pixel) * (shares.x * shares.y);
    }
    return round_off(sum, 8u);
}

// Stores the vector, and returns the confidence and the occlusion flag.
fn finish(pixel: vec2<i32>, vector: vec2<i32>, cell_doubt: u32) -> vec2<u32> {
    // Components are under 2^20, so these floats are exact.
    vectors[u32(pixel.y) * params.vector_stride + u32(pixel.x)] = vec2<f32>(vector) * (1.0 / f32(1u << VECTOR_BITS));
    let missed_by = round_trip(pixel, vector);
    let leaves = !is_inside(destination(pixel, vector), params.codes.size);
    let is_lost = missed_by > OCCLUDED_ROUND_TRIP + city_length(vector) / OCCLUDED_SHARE;
    return vec2(255u * HALF_CONFIDENCE / (HALF_CONFIDENCE + missed_by + cell_doubt), select(0u, 255u, leaves || is_lost));
}

@compute @workgroup_size(2u, CELL, COLUMNS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let place = vec2<i32>(vec2(group.x * COLUMNS + local.z, group.y));
    let start = place * SIDE + vec2<i32>(vec2(4u * local.x, local.y));
    if !is_inside(start, params.codes.size) {
        return;
    }
    let record = record_of(params.direction, place);
    let doubt = cells[record + DOUBT_WORD];
    var words = vec2(0u);
    if model_count(record) > 1u {
        for (var lane = 0u; lane < 4u; lane++) {
            let pixel = start + vec2(i32(lane), 0);
            words |= finish(pixel, median(pixel), doubt) << vec2(8u * lane);
        }
    } else {
        for (var lane = 0u; lane < 4u; lane++) {
            let pixel = start + vec2(i32(lane), 0);
            words |= finish(pixel, blend(cell_of(start - SIDE / 2), pixel), doubt) << vec2(8u * lane);
        }
    }
    let word = u32(start.y) * params.mask_stride + u32(start.x) / 4u;
    masks[word] = words.x;
    masks[word + u32(params.codes.size.y) * params.mask_stride] = words.y;
}

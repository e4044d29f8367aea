// The layout of the results, which the kernel binds as `corners`: positions, scores, and the count.

// Shares the slots among all the threads of a dispatch.
fn empty_results(own_number: u32, all_threads: u32) {
    for (var slot = own_number; slot < params.capacity; slot += all_threads) {
        corners[2u * slot] = NAN_BITS;
        corners[2u * slot + 1u] = NAN_BITS;
        corners[2u * params.capacity + slot] = 0u;
    }
}

fn write_corner(slot: u32, candidate: vec2<u32>) {
    let pixel = unpack_pixel(candidate.y);
    corners[2u * slot] = bitcast<u32>(f32(pixel.x));
    corners[2u * slot + 1u] = bitcast<u32>(f32(pixel.y));
    corners[2u * params.capacity + slot] = candidate.x;
}

fn write_count(count: u32) {
    corners[3u * params.capacity] = count;
}

// How many corners the live points leave room for.
fn wanted_beside(live_points: u32) -> u32 {
    return params.max_corners - min(live_points, params.max_corners);
}

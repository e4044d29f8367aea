// The tiles of the search for repeats, a workgroup each, and the samples that stand for them.

struct Region {
    corner: vec2<i32>,
    extent: vec2<i32>,
}

fn radius() -> i32 {
    return i32(params.repeats[0].radius);
}

fn tile_index(tile: vec2<u32>) -> u32 {
    let columns = ((u32(params.codes.size.x) - 1u) >> params.repeats[0].side_shift) + 1u;
    return tile.y * columns + tile.x;
}

// A tile's pixels, which are whole squares and keep far enough from the level's edges for every vector.
fn region_of(tile: vec2<u32>) -> Region {
    let side_shift = params.repeats[0].side_shift;
    let room = (params.codes.size - 2 * radius()) & vec2(~3);
    let extent = min(room, vec2(1 << side_shift));
    return Region(clamp(vec2<i32>(tile << vec2(side_shift)), vec2(radius()), radius() + room - extent), extent);
}

// Samples are scattered, so that no period hides between them.
fn sample_offset(index: u32, extent: vec2<i32>) -> vec2<u32> {
    let scattered = (159u * index + index * index / 4u) & 255u;
    return vec2(((scattered * u32(extent.x)) >> 8u) & ~3u, index * u32(extent.y) / TILE_SAMPLES);
}

// Four codes of the first frame.
fn sample_at(pixel: vec2<i32>) -> u32 {
    return first_codes[square_index(params.codes, pixel)][in_square(pixel).y];
}

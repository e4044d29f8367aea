// Samples are read under an affine map: six words for each plane.

@group(0) @binding(2) var<storage, read> maps: array<u32>;

fn source_position(at: vec2<u32>) -> vec2<i32> {
    const SURPLUS = MAP_BITS - POSITION_BITS;
    let first = 6u * params.index;
    // Unsigned, since a product may wrap.
    let sums = vec2(maps[first], maps[first + 3u]) * at.x
        + vec2(maps[first + 1u], maps[first + 4u]) * at.y
        + vec2(maps[first + 2u], maps[first + 5u]);
    return bitcast<vec2<i32>>(sums + (1u << (SURPLUS - 1u))) >> vec2(SURPLUS);
}

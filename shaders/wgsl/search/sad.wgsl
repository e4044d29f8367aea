// The sum of absolute differences, four pixels at a time.
//
// A metric gives `Prepared`, `prepare` and `tile_sum`, which has `SUM_BITS` fraction bits. A source
// tile is prepared once, however often it is compared.

const SUM_BITS: u32 = 6u;
const TOP_BITS = vec4(0x80808080u);

struct Prepared {
    // Less 128, for the signed dot product.
    pixels: vec4<u32>,
    // Half of each pixel, rounded up.
    halves: vec4<u32>,
}

fn prepare(tile: vec4<u32>) -> Prepared {
    return Prepared(tile ^ TOP_BITS, tile - ((tile >> vec4(1u)) & ~TOP_BITS));
}

fn dot_tiles(a: vec4<u32>, b: vec4<u32>) -> i32 {
    return dot_i8(a.x, b.x) + dot_i8(a.y, b.y) + dot_i8(a.z, b.z) + dot_i8(a.w, b.w);
}

// In each byte, ceil(a / 2) + 127 - floor(b / 2) never carries, and reaches 128 only if a >= b and
// stays below only if a <= b. So its top bit is the sign that |b - a| needs.
fn tile_sum(a: Prepared, b: vec4<u32>) -> u32 {
    let order = a.halves + ((~b & vec4(0xfefefefeu)) >> vec4(1u));
    let signs = (order & TOP_BITS) | vec4(0x40404040u);
    return u32(dot_tiles(signs, b ^ TOP_BITS) - dot_tiles(signs, a.pixels));
}

// What all the corner kernels share. A candidate in a list is a `vec2(score, packed pixel)`.

@group(0) @binding(0) var<uniform> params: CornerParams;

// No corner is on the frame's edge, so 0 can stand for none.
fn pack_pixel(pixel: vec2<u32>) -> u32 {
    return (pixel.y << 16u) | pixel.x;
}

fn unpack_pixel(packed: u32) -> vec2<u32> {
    return vec2(packed & 0xffffu, packed >> 16u);
}

// Divides a pixel's coordinates by the side whose `ceil(2^31 / side)` is given. Exact for sides
// under 2^17, and a few times cheaper than a division.
fn divide(value: vec2<u32>, reciprocal: u32) -> vec2<u32> {
    let low = value * (reciprocal & 0xffffu);
    return (value * (reciprocal >> 16u) + (low >> vec2(16u))) >> vec2(15u);
}

fn frame_size() -> vec2<u32> {
    return vec2(params.frame.width, params.frame.height);
}

fn region_count() -> u32 {
    return params.regions.x * params.regions.y;
}

fn region_of(pixel: vec2<u32>) -> vec2<u32> {
    return pixel * params.regions / frame_size();
}

// The scratch word that counts a region's corners and live points.
fn region_word(region: vec2<u32>) -> u32 {
    return REGION_COUNTS + region.y * params.regions.x + region.x;
}

// The scratch word that holds a patch's bit, which is bit `column % 32`.
fn covered_word(column: u32, row: u32) -> u32 {
    return params.covered + row * params.covered_stride + (column >> 5u);
}

// Complemented, so that higher scores sort first.
fn digit_of(score: u32, round: u32) -> u32 {
    return (~score >> (8u * round)) & 255u;
}

// The scratch word that counts a lowest digit in a block of `TABLE_STEP` workgroups.
fn block_digit_word(block: u32, digit: u32) -> u32 {
    return digit_word(SORT_ROUNDS, block, digit);
}

// The scratch word that counts a digit among the candidates that `group` moves in a round.
fn digit_word(round: u32, group: u32, digit: u32) -> u32 {
    return params.digit_counts + (round * params.table_rows + group) * 256u + digit;
}

// Bilinear samples of one tile at any position within three quarters of a pixel of a whole one.
//
// Sums are kept two to a word, for pixels two apart. Needs a `STRIP` of 2.

// Rows -1 to 4 around a tile. A row holds pixels (-1, 1), (0, 2), (1, 3) and (2, 4).
alias Surround = array<vec4<u32>, 6>;
// Those rows after the horizontal filter: pixels (0, 2) and (1, 3), times four.
alias Filtered = array<vec2<u32>, 6>;

fn spread(left: u32, right: u32) -> vec4<u32> {
    let middle = (left >> 16u) | (right << 16u);
    return vec4(left, left >> 8u, middle, middle >> 8u) & vec4(EVEN_BYTES);
}

fn load_surround(corner: vec2<i32>) -> Surround {
    let top = reference_strip(corner.x - 1, corner.y + vec4(-1, 0, 1, 2));
    let bottom = reference_strip(corner.x - 1, corner.y + vec4(3, 4, 4, 4));
    return Surround(
        spread(top[0].x, top[1].x),
        spread(top[0].y, top[1].y),
        spread(top[0].z, top[1].z),
        spread(top[0].w, top[1].w),
        spread(bottom[0].x, bottom[1].x),
        spread(bottom[0].y, bottom[1].y),
    );
}

// The weights of pixels -1, 0 and 1 for a position of -3 to 3 quarters.
fn taps(quarters: i32) -> vec3<u32> {
    return vec3<u32>(vec3(max(-quarters, 0), 4 - abs(quarters), max(quarters, 0)));
}

fn blend(weights: vec3<u32>, a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    return weights.x * a + weights.y * b + weights.z * c;
}

fn filter_across(rows: Surround, quarters: i32) -> Filtered {
    let weights = taps(quarters);
    return Filtered(
        blend(weights, rows[0].xy, rows[0].yz, rows[0].zw),
        blend(weights, rows[1].xy, rows[1].yz, rows[1].zw),
        blend(weights, rows[2].xy, rows[2].yz, rows[2].zw),
        blend(weights, rows[3].xy, rows[3].yz, rows[3].zw),
        blend(weights, rows[4].xy, rows[4].yz, rows[4].zw),
        blend(weights, rows[5].xy, rows[5].yz, rows[5].zw),
    );
}

// Rounds sums whose weights add up to 256, which leaves each pixel in a high byte.
fn gather(sums: vec2<u32>) -> u32 {
    let rounded = sums + 0x00800080u;
    return ((rounded.x >> 8u) & EVEN_BYTES) | (rounded.y & ~EVEN_BYTES);
}

fn filter_down(rows: Filtered, quarters: i32) -> vec4<u32> {
    let weights = 16u * taps(quarters);
    return vec4(
        gather(blend(weights, rows[0], rows[1], rows[2])),
        gather(blend(weights, rows[1], rows[2], rows[3])),
        gather(blend(weights, rows[2], rows[3], rows[4])),
        gather(blend(weights, rows[3], rows[4], rows[5])),
    );
}

// Bilinear samples of one tile at any position within three quarters of a pixel of a whole one.
//
// Sums are kept two to a word, for pixels two apart. Needs a `STRIP` of 2.

// Rows -1 to 4 around a tile. A row holds pixels -1 to 2, and 1 to 4.
alias Surround = array<vec2<u32>, 6>;
// Those rows after the horizontal filter: pixels (0, 2) and (1, 3), times four.
alias Filtered = Surround;

fn overlapped(left: u32, right: u32) -> vec2<u32> {
    return vec2(left, realign(left, right, 2u));
}

fn load_surround(corner: vec2<i32>) -> Surround {
    let top = reference_strip(corner.x - 1, corner.y + vec4(-1, 0, 1, 2));
    let bottom = reference_strip(corner.x - 1, corner.y + vec4(3, 4, 4, 4));
    return Surround(
        overlapped(top[0].x, top[1].x),
        overlapped(top[0].y, top[1].y),
        overlapped(top[0].z, top[1].z),
        overlapped(top[0].w, top[1].w),
        overlapped(bottom[0].x, bottom[1].x),
        overlapped(bottom[0].y, bottom[1].y),
    );
}

// The weights of pixels -1, 0 and 1 for a position of -3 to 3 quarters.
fn taps(quarters: i32) -> vec3<u32> {
    return vec3<u32>(vec3(max(-quarters, 0), 4 - abs(quarters), max(quarters, 0)));
}

fn blend(weights: vec3<u32>, a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    return weights.x * a + weights.y * b + weights.z * c;
}

fn filter_row(row: vec2<u32>, weights: u32) -> vec2<u32> {
    let left = vec2(dot_u8(row.x, weights), dot_u8(row.x, weights << 8u));
    let right = vec2(dot_u8(row.y, weights), dot_u8(row.y, weights << 8u));
    return left + (right << vec2(16u));
}

fn filter_across(rows: Surround, quarters: i32) -> Filtered {
    let weights = dot(taps(quarters), vec3(1u, 1u << 8u, 1u << 16u));
    return Filtered(
        filter_row(rows[0], weights),
        filter_row(rows[1], weights),
        filter_row(rows[2], weights),
        filter_row(rows[3], weights),
        filter_row(rows[4], weights),
        filter_row(rows[5], weights),
    );
}

// Rounds sums whose weights add up to 256, which leaves each pixel in a high byte.
fn gather(sums: vec2<u32>) -> u32 {
    let even = unpack4xU8(sums.x + 0x00800080u);
    let odd = unpack4xU8(sums.y + 0x00800080u);
    return pack4xU8(vec4(even.y, odd.y, even.w, odd.w));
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

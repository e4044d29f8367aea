// The summed magnitudes of the orthonormal two-level Haar transform. See sad.wgsl for what a
// metric gives.

alias Prepared = vec4<u32>;

fn prepare(tile: vec4<u32>) -> Prepared {
    return tile;
}

// The differences down one column of pixels.
fn differences(a: vec4<u32>, b: vec4<u32>, bit: u32) -> vec4<i32> {
    return vec4<i32>((a >> vec4(bit)) & vec4(0xffu)) - vec4<i32>((b >> vec4(bit)) & vec4(0xffu));
}

// Four times the metric: orthonormal coefficients are half of the first level's sums, and a quarter
// of the second's. Where both p + q and p - q count, their magnitudes add up to 2 max(|p|, |q|).
fn tile_sum(a: Prepared, b: vec4<u32>) -> u32 {
    let first = differences(a, b, 0u);
    let second = differences(a, b, 8u);
    let third = differences(a, b, 16u);
    let fourth = differences(a, b, 24u);
    // The corners of the four 2x2 squares.
    let top_left = vec4(first.xz, third.xz);
    let top_right = vec4(second.xz, fourth.xz);
    let bottom_left = vec4(first.yw, third.yw);
    let bottom_right = vec4(second.yw, fourth.yw);

    let top = top_left + top_right;
    let bottom = bottom_left + bottom_right;
    let steps = max(abs(top_left - top_right), abs(bottom_left - bottom_right));
    let details = abs(top - bottom) + 2 * steps;
    let means = top + bottom;
    let pairs = abs(vec4(means.xz + means.yw, means.xz - means.yw));
    let coarse = max(pairs.xz, pairs.yw);
    return u32(2 * (details.x + details.y + details.z + details.w + coarse.x + coarse.y));
}

fn rounded(sum: u32) -> u32 {
    return (sum + 2u) >> 2u;
}

// The 4x4 Hadamard transform of the difference between two tiles.
//
// It is a 2x2 transform within each of the four 2x2 squares, and then one across the squares.
// Where both p + q and p - q count, their magnitudes add up to 2 max(|p|, |q|).

// The first step: each of the four coefficients, for the four squares.
struct Bands {
    sums: vec4<i32>,
    down: vec4<i32>,
    // The differences across the upper and the lower row, whose sum and difference are the rest.
    upper: vec4<i32>,
    lower: vec4<i32>,
}

// The differences down one column of pixels.
fn differences(a: vec4<u32>, b: vec4<u32>, bit: u32) -> vec4<i32> {
    return vec4<i32>((a >> vec4(bit)) & vec4(0xffu)) - vec4<i32>((b >> vec4(bit)) & vec4(0xffu));
}

fn within_squares(a: vec4<u32>, b: vec4<u32>) -> Bands {
    let first = differences(a, b, 0u);
    let second = differences(a, b, 8u);
    let third = differences(a, b, 16u);
    let fourth = differences(a, b, 24u);
    let top_left = vec4(first.xz, third.xz);
    let top_right = vec4(second.xz, fourth.xz);
    let bottom_left = vec4(first.yw, third.yw);
    let bottom_right = vec4(second.yw, fourth.yw);
    let top = top_left + top_right;
    let bottom = bottom_left + bottom_right;
    return Bands(top + bottom, top - bottom, top_left - top_right, bottom_left - bottom_right);
}

// Half the summed magnitudes of the 2x2 transform of one band.
fn across_squares(band: vec4<i32>) -> i32 {
    let pairs = abs(vec4(band.xz + band.yw, band.xz - band.yw));
    let larger = max(pairs.xz, pairs.yw);
    return larger.x + larger.y;
}

// Half the summed magnitudes of all sixteen coefficients.
fn satd(bands: Bands) -> u32 {
    let across = across_squares(bands.upper + bands.lower);
    let diagonal = across_squares(bands.upper - bands.lower);
    return u32(across_squares(bands.sums) + across_squares(bands.down) + across + diagonal);
}

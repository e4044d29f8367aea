// The summed magnitudes of the orthonormal Haar transform of the difference between two tiles. See
// sad.wgsl for what a metric gives.
//
// It is a 2x2 transform within each of the four 2x2 squares, and then one across the squares' sums.
// Where both p + q and p - q count, their magnitudes add up to 2 max(|p|, |q|).

// The first step's coefficients count by a half, and the second's by a quarter.
const SUM_BITS: u32 = 2u;

// The sums of a row's left and right pair, then their differences. The taps are bytes of 1 and -1.
fn along(row: u32) -> vec4<i32> {
    return vec4(dot_i8(row, 0x00000101u), dot_i8(row, 0x01010000u), dot_i8(row, 0x0000ff01u), dot_i8(row, 0xff010000u));
}

// Of the two squares in two rows: the magnitudes of the sum and the difference of their sums, then
// that of all their other coefficients.
fn two_squares(ours: vec2<u32>, theirs: vec2<u32>) -> vec3<i32> {
    let top = along(theirs.x) - along(ours.x);
    let bottom = along(theirs.y) - along(ours.y);
    let details = abs(top.xy - bottom.xy) + 2 * max(abs(top.zw), abs(bottom.zw));
    let sums = top.xy + bottom.xy;
    return vec3(abs(sums.x + sums.y), abs(sums.x - sums.y), details.x + details.y);
}

// Taking half of the tile at a time spares AMD's compiler up to 8 registers.
fn tile_sum(a: Prepared, tile: vec4<u32>) -> u32 {
    let b = prepare(tile);
    let upper = two_squares(a.xy, b.xy);
    let lower = two_squares(a.zw, b.zw);
    let across = max(upper.xy, lower.xy);
    return u32(2 * (upper.z + lower.z + across.x + across.y));
}

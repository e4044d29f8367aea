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

fn tile_sum(a: Prepared, tile: vec4<u32>) -> u32 {
    let rows = rows_along(a, tile);
    // These have a lane for each square, in reading order.
    let top = vec4(rows[0].xy, rows[2].xy);
    let bottom = vec4(rows[1].xy, rows[3].xy);
    let sums = top + bottom;
    let details = abs(top - bottom) + 2 * max(abs(vec4(rows[0].zw, rows[2].zw)), abs(vec4(rows[1].zw, rows[3].zw)));

    let pairs = abs(vec4(sums.xz + sums.yw, sums.xz - sums.yw));
    let across = max(pairs.xz, pairs.yw);
    return u32(2 * (details.x + details.y + details.z + details.w + across.x + across.y));
}

// Half the summed magnitudes of the 4x4 Hadamard transform of the difference between two tiles. See
// sad.wgsl for what a metric gives.

const SUM_BITS: u32 = 0u;

// The transform along one row, whose taps are bytes of 1 and -1.
fn along(row: u32) -> vec4<i32> {
    return vec4(dot_i8(row, 0x01010101u), dot_i8(row, 0xff01ff01u), dot_i8(row, 0xffff0101u), dot_i8(row, 0x01ffff01u));
}

fn tile_sum(a: Prepared, tile: vec4<u32>) -> u32 {
    let b = prepare(tile);
    let rows = array(along(b.x) - along(a.x), along(b.y) - along(a.y), along(b.z) - along(a.z), along(b.w) - along(a.w));
    // The last step gives p + q and p - q, whose magnitudes add up to 2 max(|p|, |q|).
    let halves = max(abs(rows[0] + rows[1]), abs(rows[2] + rows[3])) + max(abs(rows[0] - rows[1]), abs(rows[2] - rows[3]));
    return u32(halves.x + halves.y + halves.z + halves.w);
}

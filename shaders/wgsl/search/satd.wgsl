// Half the summed magnitudes of the 4x4 Hadamard transform of the difference between two tiles. See
// sad.wgsl for what a metric gives.

const SUM_BITS: u32 = 0u;

alias Prepared = vec4<u32>;

// Less 128, for the signed dot product.
fn prepare(tile: vec4<u32>) -> Prepared {
    return tile ^ vec4(0x80808080u);
}

// The transform along one row, whose taps are bytes of 1 and -1.
fn along(row: u32) -> vec4<i32> {
    return vec4(dot_i8(row, 0x01010101u), dot_i8(row, 0xff01ff01u), dot_i8(row, 0xffff0101u), dot_i8(row, 0x01ffff01u));
}

fn tile_sum(a: Prepared, tile: vec4<u32>) -> u32 {
    let b = prepare(tile);
    let first = along(b.x) - along(a.x);
    let second = along(b.y) - along(a.y);
    let third = along(b.z) - along(a.z);
    let fourth = along(b.w) - along(a.w);
    // The last step gives p + q and p - q, whose magnitudes add up to 2 max(|p|, |q|).
    let halves = max(abs(first + second), abs(third + fourth)) + max(abs(first - second), abs(third - fourth));
    return u32(halves.x + halves.y + halves.z + halves.w);
}

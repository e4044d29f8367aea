// The Haar and SATD metrics, which share their first step and so their shaders. See sad.wgsl for
// what a metric gives.

alias Prepared = vec4<u32>;

fn prepare(tile: vec4<u32>) -> Prepared {
    return tile;
}

// Four times the metric. Haar's orthonormal coefficients are half of the first step's, and a
// quarter of those that the second step makes of the squares' sums.
fn tile_sum(a: Prepared, b: vec4<u32>) -> u32 {
    let bands = within_squares(a, b);
    if params.is_satd != 0u {
        return 4u * satd(bands);
    }
    let details = abs(bands.down) + 2 * max(abs(bands.upper), abs(bands.lower));
    return u32(2 * (details.x + details.y + details.z + details.w + across_squares(bands.sums)));
}

fn rounded(sum: u32) -> u32 {
    return (sum + 2u) >> 2u;
}

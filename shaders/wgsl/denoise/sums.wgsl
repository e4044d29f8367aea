// The buffer `sums`: each plane's scales, then two words for each sample of one plane.

struct Scales {
    difference_limit: u32,
    difference_gain: u32,
    coefficient_limit: u32,
    coefficient_gain: u32,
    threshold_gain: u32,
}

fn load_scales() -> Scales {
    let at = SCALES_WORDS * params.index;
    return Scales(sums[at], sums[at + 1u], sums[at + 2u], sums[at + 3u], sums[at + 4u]);
}

fn sums_index(at: vec2<u32>) -> u32 {
    return HEADER_WORDS + 2u * (at.y * params.plane.size.x + at.x);
}

// The sample of the plane that is nearest to `at` less `margin`.
fn nearest_sample(at: vec2<u32>, margin: u32) -> vec2<u32> {
    return min(max(at, vec2(margin)) - margin, params.plane.size - 1u);
}

fn own_sample(at: vec2<u32>) -> u32 {
    return min(load_sample(0u, params.plane, at), params.plane.largest);
}

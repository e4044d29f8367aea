// Adds one aligned neighbour to the sums, weighted by how little it differs around each sample.

@group(0) @binding(4) var<storage, read_write> sums: array<u32>;

// How far the filter over differences reaches.
const REACH = 2u;
const WIDE = SIDE + 2u * REACH;
const MAX_EXCESS = 255u;

var<workgroup> aligned: array<u32, WIDE * WIDE>;
// In 256ths of the noise's variance.
var<workgroup> squares: array<u32, WIDE * WIDE>;

fn filter_row(at: u32) -> u32 {
    return OUTER_TAP * (squares[at] + squares[at + 4u]) + INNER_TAP * (squares[at + 1u] + squares[at + 3u])
        + MIDDLE_TAP * squares[at + 2u];
}

@compute @workgroup_size(SIDE, SIDE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let scales = load_scales();
    for (var index = local.y * SIDE + local.x; index < WIDE * WIDE; index += SIDE * SIDE) {
        let at = nearest_sample(group.xy * SIDE + vec2(index % WIDE, index / WIDE), REACH);
        let other = aligned_sample(params.spacing.x, at);
        let difference = min(u32(abs(i32(own_sample(at)) - i32(other))), scales.difference_limit);
        let size = (difference * scales.difference_gain) >> 16u;
        aligned[index] = other;
        squares[index] = size * size;
    }
    workgroupBarrier();

    let at = group.xy * SIDE + local.xy;
    if all(at < params.plane.size) {
        let first = local.y * WIDE + local.x;
        let filtered = OUTER_TAP * (filter_row(first) + filter_row(first + 4u * WIDE))
            + INNER_TAP * (filter_row(first + WIDE) + filter_row(first + 3u * WIDE))
            + MIDDLE_TAP * filter_row(first + 2u * WIDE);
        // The taps sum to 256, so this is in sixteenths of the variance.
        let excess = min(max(filtered >> 12u, EXPECTED_DIFFERENCE) - EXPECTED_DIFFERENCE, MAX_EXCESS);
        let weight = 512u * FULL_WEIGHT / (512u + STEEPNESS * excess * excess);
        sums[sums_index(at)] += weight * aligned[first + REACH * WIDE + REACH];
        sums[sums_index(at) + 1u] += weight + ((weight * weight) << 16u);
    }
}

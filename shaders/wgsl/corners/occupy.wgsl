// Counts a video's live points, in all and by region, and marks the patches near them as covered.
// Each thread takes one row of one point's patches.

// The bits of each `TrackRecord`: x, y, error and status.
@group(0) @binding(1) var<storage, read> tracks: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> scratch: array<atomic<u32>>;
// Its word `count_word` is the number of records.
@group(0) @binding(3) var<storage, read> counts: array<u32>;

// Doubling and truncating are exact on every device, which adding a half is not.
fn nearest_pixel(position: vec2<f32>) -> vec2<u32> {
    let halves = vec2<u32>(max(position * 2.0, vec2(0.0)));
    return min((halves + 1u) / 2u, frame_size() - 1u);
}

fn is_near(pixel: vec2<u32>, column: u32, row: u32) -> bool {
    let first = vec2(column, row) * params.patch_side;
    let gap = clamp(pixel, first, first + params.patch_side - 1u) - pixel;
    return gap.x * gap.x + gap.y * gap.y <= params.clearance * params.clearance;
}

fn cover_row(pixel: vec2<u32>, step: u32) {
    let first = divide(pixel - min(pixel, vec2(params.clearance)), params.patch_reciprocal);
    let last = divide(min(pixel + params.clearance, frame_size() - 1u), params.patch_reciprocal);
    let row = first.y + step;
    if row > last.y {
        return;
    }
    var bits = 0u;
    for (var column = first.x; column <= last.x; column++) {
        bits |= u32(is_near(pixel, column, row)) << (column - first.x);
    }
    let shift = first.x & 31u;
    atomicOr(&scratch[covered_word(first.x, row)], bits << shift);
    let spilled = (bits >> 1u) >> (31u - shift);
    if spilled != 0u {
        atomicOr(&scratch[covered_word(first.x, row) + 1u], spilled);
    }
}

var<workgroup> live_points: atomic<u32>;

@compute @workgroup_size(PATCH_ROWS * POINTS_PER_GROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&live_points, 0u);
    }
    workgroupBarrier();
    let index = (group.y * GROUPS_PER_ROW + group.x) * POINTS_PER_GROUP + thread / PATCH_ROWS;
    if index < counts[params.count_word] && tracks[index].w == TRACKED {
        let pixel = nearest_pixel(bitcast<vec2<f32>>(tracks[index].xy));
        cover_row(pixel, thread % PATCH_ROWS);
        if thread % PATCH_ROWS == 0u {
            atomicAdd(&live_points, 1u);
            atomicAdd(&scratch[region_word(region_of(pixel))], 1u);
        }
    }
    workgroupBarrier();
    if thread == 0u {
        atomicAdd(&scratch[LIVE_POINTS], atomicLoad(&live_points));
    }
}

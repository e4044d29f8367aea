// Fractions of a pixel and confidences, from how the cost of a 16x16 window rises around each
// vector. A thread takes one cell.

struct Fit {
    // Where the tip of a symmetric V through three costs is, within half a pixel of the middle one.
    quarters: i32,
    // Its rise over one pixel.
    slope: u32,
}

// Rounds to multiples of the step, halves towards zero.
fn fit(before: u32, middle: u32, after: u32) -> Fit {
    let slope = max(max(before, after), middle) - middle;
    if slope == 0u {
        return Fit(0, 0u);
    }
    let lean = min(max(before, after) - min(before, after), slope);
    let step = params.subpel_step;
    let quarters = i32((4u * lean + slope * step - 1u) / (2u * slope * step) * step);
    return Fit(select(-quarters, quarters, after < before), slope);
}

fn confidence(slope: u32, missed_by: u32) -> u32 {
    let tolerance = 2u * params.max_round_trip;
    let agreement = tolerance + 1u - clamp(missed_by, 1u, tolerance + 1u);
    return 255u * min(slope, params.sure_slope) * agreement / (params.sure_slope * tolerance);
}

@compute @workgroup_size(SUBPEL_COLUMNS, SUBPEL_ROWS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let direction = group.y % 2u;
    let cell = vec2<i32>(vec2(group.x * SUBPEL_COLUMNS, group.y / 2u * SUBPEL_ROWS) + local.xy);
    if any(cell >= params.grid) {
        return;
    }
    let vector = vector_at(direction, cell);
    let here = centre_of(cell);

    var middle = 0u;
    var before = vec2(0u);
    var after = vec2(0u);
    if in_frame(here + vector) {
        for (var quadrant = 0; quadrant < 4; quadrant++) {
            let corner = here - 8 * vec2(quadrant & 1, quadrant >> 1u);
            var ours = load_patch(direction, corner);
            var theirs = load_patch(1u - direction, corner + vector);
            for (var row = 0u; row < 8u; row++) {
                let source = ours[row].xy;
                let found = theirs[row].xy;
                middle += differing(source, found);
                before += vec2(differing(skip_bytes(ours[row], 1u).xy, found), differing(ours[row + 1u].xy, found));
                after += vec2(differing(source, skip_bytes(theirs[row], 1u).xy), differing(source, theirs[row + 1u].xy));
            }
        }
    }
    let x = fit(before.x, middle, after.x);
    let y = fit(before.y, middle, after.y);
    store_vector(direction, cell, (4 * vector + vec2(x.quarters, y.quarters)) * (1 << params.level));
    fields[params.confidences + cell_index(direction, cell, params.grid)] =
        confidence(min(x.slope, y.slope), round_trip(direction, cell, vector));
}

// The descent that solves Lucas-Kanade's system step by step. Every lane computes the same values.

fn interpolate(start: vec2<i32>, end: vec2<i32>, along: i32) -> vec2<i32> {
    return start + scaled(end - start, along);
}

// `cell` holds the sums of the window on four pixels: top left and right, bottom left and right.
fn sums_within(cell: Sums, position: vec2<i32>) -> vec2<i32> {
    let along = fraction(position);
    let top = interpolate(vec2(cell.x.x, cell.y.x), vec2(cell.x.y, cell.y.y), along.x);
    let bottom = interpolate(vec2(cell.x.z, cell.y.z), vec2(cell.x.w, cell.y.w), along.x);
    return interpolate(top, bottom, along.y);
}

// Moves a window, whose top-left sample is at `start`, until its sums are as wanted, or it has left
// the level altogether. Pixels are read only when it enters another cell.
fn descend(source: Template, start: vec2<i32>, level: Level) -> vec2<i32> {
    let overlapping = vec2(level.width, level.height) + params.window;
    var corner = start;
    var cell = ~whole(start);
    var sums: Sums;
    // Too long to cancel any first step.
    var previous = vec2(2 * MAX_STEP);
    for (var iteration = 0u; iteration < params.iterations; iteration++) {
        if any(whole(corner) != cell) {
            cell = whole(corner);
            if any(vec2<u32>(cell) + params.window >= overlapping) {
                break;
            }
            sums = target_sums(level, cell);
        }
        let advance = solve(source, source.wanted - sums_within(sums, corner));
        corner += advance;
        let has_settled = length_squared(advance) <= params.epsilon_squared;
        if has_settled | (magnitude(advance + previous) <= OSCILLATION) {
            corner -= select(advance >> vec2(1u), vec2(0), has_settled);
            break;
        }
        previous = advance;
    }
    return corner;
}

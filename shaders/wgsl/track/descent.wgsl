// The descent that solves Lucas-Kanade's system step by step. Every lane computes the same values.

fn interpolate(start: vec2<i32>, end: vec2<i32>, along: i32) -> vec2<i32> {
    return start + scaled(end - start, along);
}

// `cell` holds the sums of the window on four pixels: top left and right, bottom left and right.
// `along` is the window's place between them.
fn sums_within(cell: Sums, along: vec2<i32>) -> vec2<i32> {
    let top = interpolate(vec2(cell.x.x, cell.y.x), vec2(cell.x.y, cell.y.y), along.x);
    let bottom = interpolate(vec2(cell.x.z, cell.y.z), vec2(cell.x.w, cell.y.w), along.x);
    return interpolate(top, bottom, along.y);
}

// Whether a step undoes the one before. This is a test of `magnitude`, in half the instructions.
fn cancels(advance: vec2<i32>, previous: vec2<i32>) -> bool {
    let above_least = vec2<u32>(advance + previous + i32(OSCILLATION));
    return max(above_least.x, above_least.y) <= 2u * OSCILLATION;
}

// Moves a window, whose top-left sample is at `start`, until its sums are as wanted, or it has left
// the level altogether. Pixels are read only when it enters another cell.
fn descend(source: Template, start: vec2<i32>, level: Level) -> vec2<i32> {
    let overlapping = vec2(level.width, level.height) + params.window;
    var corner = start;
    // Too long to cancel any first step.
    var advance = vec2(2 * MAX_STEP);
    var steps_left = params.iterations;
    var has_settled = false;
    var oscillates = false;
    var has_ended = steps_left == 0u;
    while !has_ended & all(vec2<u32>(whole(corner)) + params.window < overlapping) {
        let sums = target_sums(level, whole(corner));
        var along = fraction(corner);
        corner -= along;
        loop {
            let previous = advance;
            advance = solve(source, source.wanted - sums_within(sums, along));
            along += advance;
            steps_left--;
            has_settled = length_squared(advance) <= params.epsilon_squared;
            oscillates = cancels(advance, previous);
            has_ended = has_settled | oscillates | (steps_left == 0u);
            if has_ended | (u32(along.x | along.y) >= u32(ONE)) {
                break;
            }
        }
        corner += along;
    }
    return corner - select(vec2(0), advance >> vec2(1u), oscillates & !has_settled);
}

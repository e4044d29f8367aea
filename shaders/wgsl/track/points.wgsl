// The caller's buffer of points, which their guesses may follow.

fn read_point(index: u32) -> vec4<u32> {
    // All ones is a NaN, and so no guess.
    var guess = vec2(~0u);
    if params.guesses_at != 0u {
        guess = points[params.guesses_at + index];
    }
    return vec4(points[index], guess);
}

// One weighted least-squares step on an affine model, in 32 bits. Places are in cells, at most 21.
// Misses are in 1/64 px, and under 2^11 wherever the weight is not zero.

// Weighted sums over the samples.
struct Moments {
    weight: i32,
    place: vec2<i32>,
    xx: i32,
    xy: i32,
    yy: i32,
    miss: vec2<i32>,
    x_miss: vec2<i32>,
    y_miss: vec2<i32>,
}

// Rounds halves away from zero. The divisor is positive.
fn divide(dividend: i32, divisor: i32) -> i32 {
    return sign(dividend) * i32((u32(abs(dividend)) + u32(divisor) / 2u) / u32(divisor));
}

fn divide_both(dividend: vec2<i32>, divisor: i32) -> vec2<i32> {
    return vec2(divide(dividend.x, divisor), divide(dividend.y, divisor));
}

fn limited_change(change: vec2<i32>) -> vec2<i32> {
    return clamp(change, vec2(-i32(MAX_GRADIENT_CHANGE)), vec2(i32(MAX_GRADIENT_CHANGE)));
}

// The model that `sums` are the misses of, moved to fit them. A gradient times `quarter_cell` is in
// 1/64 px for each cell.
fn corrected(sums: Moments, model: Affine, quarter_cell: i32) -> Affine {
    // In 1/256 of a cell, and in 1/64 px.
    let mean_place = divide_both(256 * sums.place, sums.weight);
    let mean_miss = divide_both(sums.miss, sums.weight);

    // In 1/256 of a squared cell, and under 2^17.
    let least = i32(VARIANCE_FLOOR);
    let xx = max(divide(256 * sums.xx, sums.weight) - ((mean_place.x * mean_place.x) >> 8u), 0) + least;
    let xy = divide(256 * sums.xy, sums.weight) - ((mean_place.x * mean_place.y) >> 8u);
    let yy = max(divide(256 * sums.yy, sums.weight) - ((mean_place.y * mean_place.y) >> 8u), 0) + least;

    // Eliminating x leaves this much of y's variance. The ratio is in 1/256.
    let ratio = divide(256 * xy, xx);
    let remaining = max(yy - ((ratio * xy) >> 8u), least);

    // The misses' covariances with the place, in cells times 1/256 px.
    let with_x = divide_both(4 * (sums.x_miss - mean_miss * sums.place.x), sums.weight);
    let with_y = divide_both(4 * (sums.y_miss - mean_miss * sums.place.y), sums.weight);
    let down = limited_change(divide_both(64 * with_y - ((ratio * with_x) >> vec2(2u)), remaining * quarter_cell));
    let across = limited_change(divide_both(64 * with_x - xy * down * quarter_cell, xx * quarter_cell));
    let change = vec4(across, down);

    // The mean miss belongs to the mean place; the slope carries it back to the cell.
    let to_mean_place = round_off(change_over(change, mean_place) * quarter_cell, 8u);
    return Affine(model.vector + mean_miss - to_mean_place, saturated(model.gradient + change));
}

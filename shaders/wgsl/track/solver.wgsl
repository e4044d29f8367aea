// Lucas-Kanade's 2x2 system, and the descent that solves it step by step. Every lane computes the
// same values here. The twin's solver.rs explains the scales.

const MAX_STEP: i32 = 128 * ONE;
const OSCILLATION: u32 = u32(ONE) / 100u;

// What a source window asks of its match: the sums that it should have, and the inverse of its sums
// of gradient products, as 15-bit entries and a power of two.
struct Template {
    wanted: vec2<i32>,
    xx: i32,
    yy: i32,
    xy: i32,
    exponent: i32,
    is_textured: bool,
}

// `part` is this lane's xx, yy and xy. Their totals pass 32 bits, so each is summed in two words.
fn invert(part: vec3<i32>, wanted: vec2<i32>) -> Template {
    let words = sum(Sums(vec4(part >> vec3(8u), 0), vec4(part & vec3(255), 0)));
    let high = vec4(words.x.xyz + (words.y.xyz >> vec3(8u)), params.min_eigenvalue.x);
    let low = vec4(words.y.xyz & vec3(255), params.min_eigenvalue.y);
    let needs_low = max(high.x, high.y) < (1 << 15u);
    var sums = select(high, (clamp(high, vec4(-1 << 22u), vec4(1 << 22u)) << vec4(8u)) + low, needs_low);
    let bits = bit_length(u32(max(sums.x, sums.y)));
    sums = clamp(sums, vec4(-1i << bits), vec4(1i << bits));
    let scaled = (sums << vec4(30u - bits)) >> vec4(15u);

    let cross_term = scaled.z * scaled.z;
    let determinant = scaled.x * scaled.y - cross_term;
    let excess = scaled.xy - scaled.w;
    let is_textured = (determinant > 0) & all(excess >= vec2(0)) & (excess.x * excess.y >= cross_term);
    let divisor = u32(max(determinant, 1));
    let divisor_bits = bit_length(divisor);
    let reciprocal = i32((1u << 29u) / ((divisor << (30u - divisor_bits)) >> 15u));
    let inverse = (vec3(scaled.y, scaled.x, -scaled.z) * reciprocal + (1 << 14u)) >> vec3(15u);
    let tensor_bits = bits + select(8u, 0u, needs_low);
    let exponent = i32(22u + FRACTION_BITS) - i32(tensor_bits + divisor_bits);
    return Template(wanted, inverse.x, inverse.y, inverse.z, exponent, is_textured);
}

// The displacement that adds `shortfall` to the window's sums.
fn solve(source: Template, shortfall: vec2<i32>) -> vec2<i32> {
    let bits = bit_length(magnitude(shortfall));
    let scaled = (shortfall << vec2(31u - bits)) >> vec2(17u);
    let product = vec2(source.xx, source.xy) * scaled.x + vec2(source.xy, source.yy) * scaled.y;
    let exponent = source.exponent + i32(bits) - 14;
    let down = u32(clamp(-exponent, 0, 31));
    let up = u32(clamp(exponent, 0, 11));
    return within(within(product >> vec2(down), MAX_STEP) << vec2(up), MAX_STEP);
}

fn interpolate(start: vec2<i32>, end: vec2<i32>, along: i32) -> vec2<i32> {
    let span = end - start;
    return start + whole(span) * along + whole(fraction(span) * along);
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
        if length_squared(advance) <= params.epsilon_squared {
            break;
        }
        if magnitude(advance + previous) <= OSCILLATION {
            corner -= advance >> vec2(1u);
            break;
        }
        previous = advance;
    }
    return corner;
}

// Positions and displacements in fixed point, and their exact conversions from and to f32.

const ONE: i32 = 1i << FRACTION_BITS;
// Positions and displacements are kept within this of zero.
const REACH: i32 = i32(REACH_PIXELS) * ONE;

fn bit_length(value: u32) -> u32 {
    return firstLeadingBit(value) + 1u;
}

// Points arrive as bits, since fast math may assume that no float is infinite or NaN.
fn is_finite(point: vec2<u32>) -> bool {
    return all((point & vec2(0x7fffffffu)) < vec2(0x7f800000u));
}

fn from_point(point: vec2<u32>) -> vec2<i32> {
    let most = vec2(f32(REACH_PIXELS));
    let halves = vec2<i32>(clamp(bitcast<vec2<f32>>(point), -most, most) * f32(2 * ONE));
    return (halves + 1) >> vec2(1u);
}

// Drops the bits that an f32 cannot hold first, since GPUs round conversions differently.
fn to_point(position: vec2<i32>) -> vec2<u32> {
    let beyond = vec2<u32>(abs(position)) >> vec2(24u);
    let excess = vec2(bit_length(beyond.x), bit_length(beyond.y));
    return bitcast<vec2<u32>>(vec2<f32>((position >> excess) << excess) * (1.0 / f32(ONE)));
}

fn whole(position: vec2<i32>) -> vec2<i32> {
    return position >> vec2(FRACTION_BITS);
}

fn fraction(position: vec2<i32>) -> vec2<i32> {
    return position & vec2(ONE - 1);
}

// From 0 to 2^bits inclusive.
fn rounded_fraction(position: vec2<i32>, bits: u32) -> vec2<i32> {
    return ((fraction(position) >> vec2(FRACTION_BITS - bits - 1u)) + 1) >> vec2(1u);
}

fn rounded(position: vec2<i32>, bits: u32) -> vec2<i32> {
    let unit = ONE >> bits;
    return (position + unit / 2) & vec2(-unit);
}

fn nearest(position: vec2<i32>) -> vec2<i32> {
    return whole(position + ONE / 2);
}

// `value` times `factor`, which has FRACTION_BITS fractional bits. The product is made in two parts,
// neither of which overflows.
fn scaled(value: vec2<i32>, factor: i32) -> vec2<i32> {
    return whole(value) * factor + whole(fraction(value) * factor);
}

fn is_inside(position: vec2<i32>, level: Level) -> bool {
    return all(vec2<u32>(nearest(position)) < vec2(level.width, level.height));
}

fn within(value: vec2<i32>, most: i32) -> vec2<i32> {
    return min(max(value, vec2(-most)), vec2(most));
}

fn magnitude(value: vec2<i32>) -> u32 {
    return u32(max(abs(value.x), abs(value.y)));
}

// Exact up to 11 pixels, which is past every threshold that it is compared with.
fn length_squared(displacement: vec2<i32>) -> u32 {
    let near = vec2<u32>(min(abs(displacement), vec2(11 * ONE)));
    return near.x * near.x + near.y * near.y;
}

// A window's 2x2 system of gradient products, and its inverse. Every lane computes the same values.

const MAX_STEP: i32 = 1i << MAX_STEP_BITS;
const PRODUCT_BITS = 2u * ENTRY_BITS;

// What a source window asks of its match: the sums that it should have, and the inverse of its sums
// of gradient products, as entries of ENTRY_BITS bits and a power of two.
struct Template {
    wanted: vec2<i32>,
    xx: i32,
    yy: i32,
    xy: i32,
    exponent: i32,
    is_textured: bool,
}

// A window's xx, yy and xy, then the least eigenvalue that it may have, all times 2^-dropped_bits.
struct Tensor {
    entries: vec4<i32>,
    dropped_bits: i32,
}

// Adds up each lane's `part`. The totals pass 32 bits, so each is summed in two words, and the low
// one is kept only where the scaling that follows would not drop it anyway.
fn total_tensor(part: vec3<i32>, least: vec2<i32>) -> Tensor {
    let low_bits = vec3(LOW_WORD_BITS);
    let low_mask = vec3((1i << LOW_WORD_BITS) - 1);
    let words = sum(Sums(vec4(part >> low_bits, 0), vec4(part & low_mask, 0)));
    let high = vec4(words.x.xyz + (words.y.xyz >> low_bits), least.x);
    let low = vec4(words.y.xyz & low_mask, least.y);
    let needs_low = max(high.x, high.y) < (1i << ENTRY_BITS);
    let most = vec4(1i << (PRODUCT_BITS - LOW_WORD_BITS));
    let joined = (clamp(high, -most, most) << vec4(LOW_WORD_BITS)) + low;
    return Tensor(select(high, joined, needs_low), select(i32(LOW_WORD_BITS), 0, needs_low));
}

// Scales a tensor so that its larger diagonal entry has ENTRY_BITS bits, and no entry has more.
fn normalised(tensor: Tensor) -> Tensor {
    let bits = bit_length(u32(max(tensor.entries.x, tensor.entries.y)));
    let entries = clamp(tensor.entries, vec4(-1i << bits), vec4(1i << bits));
    let leading = (entries << vec4(PRODUCT_BITS - bits)) >> vec4(ENTRY_BITS);
    return Tensor(leading, tensor.dropped_bits + i32(bits) - i32(ENTRY_BITS));
}

// Both eigenvalues are at least the least allowed if subtracting that leaves none negative.
fn has_least_eigenvalue(entries: vec4<i32>) -> bool {
    let excess = entries.xy - entries.w;
    return all(excess >= vec2(0)) & (excess.x * excess.y >= entries.z * entries.z);
}

// `2^(ENTRY_BITS - 1 + bits) / value`, for a positive `value` of `bits` bits.
fn reciprocal(value: u32, bits: u32) -> i32 {
    let leading = (value << (PRODUCT_BITS - bits)) >> ENTRY_BITS;
    return i32((1u << (PRODUCT_BITS - 1u)) / leading);
}

// `part` is this lane's xx, yy and xy, and `least` the least eigenvalue, high word first. Holds barriers.
fn invert(part: vec3<i32>, least: vec2<i32>, wanted: vec2<i32>) -> Template {
    let tensor = normalised(total_tensor(part, least));
    let entries = tensor.entries;
    let area = entries.x * entries.y - entries.z * entries.z;
    let divisor = u32(max(area, 1));
    let divisor_bits = bit_length(divisor);
    // The inverse of `entries`, times 2^(divisor_bits - 1).
    let products = vec3(entries.y, entries.x, -entries.z) * reciprocal(divisor, divisor_bits);
    let inverse = (products + (1i << (ENTRY_BITS - 1u))) >> vec3(ENTRY_BITS);
    let exponent = i32(SUM_SCALE_BITS + FRACTION_BITS) - (i32(divisor_bits) - 1) - tensor.dropped_bits;
    let is_textured = (area > 0) & has_least_eigenvalue(entries);
    return Template(wanted, inverse.x, inverse.y, inverse.z, exponent, is_textured);
}

// The displacement that adds `shortfall` to the window's sums.
fn solve(source: Template, shortfall: vec2<i32>) -> vec2<i32> {
    let bits = bit_length(magnitude(shortfall));
    let leading = (shortfall << vec2(31u - bits)) >> vec2(31u - SHORTFALL_BITS);
    let product = vec2(source.xx, source.xy) * leading.x + vec2(source.xy, source.yy) * leading.y;
    let exponent = source.exponent + i32(bits) - i32(SHORTFALL_BITS);
    let down = u32(clamp(-exponent, 0, 31));
    let up = u32(clamp(exponent, 0, i32(30u - MAX_STEP_BITS)));
    return within(product >> vec2(down), MAX_STEP >> up) << vec2(up);
}

// The displacement that the tensor takes to what is wanted, where both are on one scale.
fn solution(system: Template) -> vec2<i32> {
    var plain = system;
    plain.exponent -= i32(SUM_SCALE_BITS);
    return solve(plain, system.wanted);
}

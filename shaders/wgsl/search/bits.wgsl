// What it takes to code a vector.

// The median on each axis.
fn median(a: vec2<i32>, b: vec2<i32>, c: vec2<i32>) -> vec2<i32> {
    return max(min(a, b), min(max(a, b), c));
}

// The bits of two signed Exp-Golomb codes. Each has one, and two more for each bit of its magnitude.
fn code_bits(difference: vec2<i32>) -> u32 {
    let lengths = firstLeadingBit(2u * vec2<u32>(abs(difference)) + 1u);
    return 2u * (lengths.x + lengths.y + 1u);
}

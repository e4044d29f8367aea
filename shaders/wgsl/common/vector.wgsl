// A vector in one word: x as an `i16` in the low half, and y in the high half.

fn pack_vector(vector: vec2<i32>) -> u32 {
    let halves = bitcast<vec2<u32>>(vector);
    return (halves.x & 0xffffu) | (halves.y << 16u);
}

fn unpack_vector(word: u32) -> vec2<i32> {
    return bitcast<vec2<i32>>(vec2(word << 16u, word)) >> vec2(16u);
}

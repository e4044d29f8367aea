// The Reflect101 border.

// Mirrors about the edge pixels, once: beyond a whole length from the frame, an edge repeats.
fn mirror(index: i32, length: u32) -> u32 {
    let distance = abs(index);
    return u32(max(min(distance, 2 * i32(length - 1u) - distance), 0));
}

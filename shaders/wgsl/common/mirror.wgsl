// The Reflect101 border.

// Mirrors about the edge pixels, once: beyond a whole length from the frame, an edge repeats.
fn mirror(index: i32, length: u32) -> u32 {
    let last = i32(length) - 1;
    return u32(max(last - abs(last - abs(index)), 0));
}

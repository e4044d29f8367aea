// Where single pixels of a level are, and where a position lies against its edges.

fn last_pixel(level: Level) -> vec2<i32> {
    return vec2<i32>(vec2(level.width, level.height)) - 1;
}

// The pixel of `level` that is nearest to `pixel`.
fn nearest_on(pixel: vec2<i32>, level: Level) -> vec2<u32> {
    return vec2<u32>(clamp(pixel, vec2(0), last_pixel(level)));
}

fn word_of_pixel(pixel: vec2<u32>, level: Level) -> u32 {
    return level.offset + pixel.y * level.stride + (pixel.x >> 2u);
}

fn byte_of(word: u32, column: u32) -> u32 {
    return (word >> (8u * (column & 3u))) & 255u;
}

// Whether `position` is at least `inset` inside the outermost pixels.
fn is_inset(position: vec2<i32>, inset: vec2<i32>, level: Level) -> bool {
    return all(position >= inset) & all(position <= last_pixel(level) * ONE - inset);
}

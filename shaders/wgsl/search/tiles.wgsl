// Tiles of the source frame.

@group(0) @binding(2) var<storage, read> source: array<u32>;

// The 4x4 pixels of the source at `corner`, whose x is a multiple of four.
fn source_tile(corner: vec2<i32>) -> vec4<u32> {
    let column = corner.x >> 2u;
    let at = row_starts(corner.y + vec4(0, 1, 2, 3)) + u32(min(column, last_column()));
    let words = vec4(source[at.x], source[at.y], source[at.z], source[at.w]);
    if column < last_column() {
        return words;
    }
    return repeat_edge(words, column);
}

// Packed pixels from anywhere in or beyond the reference frame, whose edge pixels repeat.
//
// A tile is 4x4 pixels in a `vec4<u32>`, one row a word. A column is counted in words.

@group(0) @binding(1) var<storage, read> reference: array<u32>;

fn last_column() -> i32 {
    return i32((params.plane.width - 1u) >> 2u);
}

fn row_starts(rows: vec4<i32>) -> vec4<u32> {
    let inside = clamp(rows, vec4(0), vec4(i32(params.plane.height) - 1));
    return params.plane.offset + vec4<u32>(inside) * params.plane.stride;
}

// Makes the words of `column` out of those of the nearest column of the frame.
fn repeat_edge(words: vec4<u32>, column: i32) -> vec4<u32> {
    let edge_bit = select(8u * ((params.plane.width - 1u) & 3u), 0u, column < 0);
    let edge = ((words >> vec4(edge_bit)) & vec4(0xffu)) * 0x01010101u;
    var beyond = select(0xffffffffu, 0xffffff00u << edge_bit, column == last_column());
    beyond = select(beyond, 0u, u32(column) < u32(last_column()));
    return (words & vec4(~beyond)) | (edge & vec4(beyond));
}

// `STRIP` tiles side by side, from pixel `x` of four rows.
fn reference_strip(x: i32, rows: vec4<i32>) -> array<vec4<u32>, STRIP> {
    let starts = row_starts(rows);
    let first = x >> 2u;
    var words: array<vec4<u32>, STRIP + 1u>;
    for (var i = 0u; i <= STRIP; i++) {
        let at = starts + u32(clamp(first + i32(i), 0, last_column()));
        words[i] = vec4(reference[at.x], reference[at.y], reference[at.z], reference[at.w]);
    }
    if first < 0 || first + i32(STRIP) >= last_column() {
        for (var i = 0u; i <= STRIP; i++) {
            words[i] = repeat_edge(words[i], first + i32(i));
        }
    }
    var tiles: array<vec4<u32>, STRIP>;
    for (var i = 0u; i < STRIP; i++) {
        tiles[i] = realign_rows(words[i], words[i + 1u], u32(x & 3));
    }
    return tiles;
}

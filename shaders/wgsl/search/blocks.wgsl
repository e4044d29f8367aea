// What the search kernels share: the frames, where blocks lie, and what vectors cost.
//
// A vector is in full-size quarter pixels, and an offset in whole pixels of this pass's level.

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

fn offset_of(vector: vec2<i32>) -> vec2<i32> {
    return (vector + (2i << params.level)) >> vec2(2u + params.level);
}

fn vector_of(offset: vec2<i32>) -> vec2<i32> {
    return offset * (4i << params.level);
}

// Shortens a vector until the block at `origin` at least touches the frame.
fn confine(origin: vec2<i32>, vector: vec2<i32>) -> vec2<i32> {
    let most = vec2(i32(params.reach));
    let size = vec2(i32(params.plane.width), i32(params.plane.height));
    let low = -min(origin + i32(params.side), most);
    return clamp(vector, vector_of(low), vector_of(min(size - origin, most)));
}

// The vector that costs are measured from.
fn cheapest(predictor: vec2<i32>) -> vec2<i32> {
    return select(predictor, params.table_centre, params.has_table != 0u);
}

fn vector_cost(vector: vec2<i32>, predictor: vec2<i32>) -> u32 {
    let quarters = vec2<u32>(abs(vector - cheapest(predictor)));
    if params.has_table != 0u {
        return look_up(quarters.x) + look_up(quarters.y);
    }
    // A signed Exp-Golomb code has one bit, and two more for each bit of the magnitude.
    let lengths = firstLeadingBit(2u * quarters + 1u);
    return params.lambda * 2u * (lengths.x + lengths.y + 1u);
}

fn look_up(quarters: u32) -> u32 {
    let distance = min(quarters >> params.table_shift, 64u);
    let entry = firstLeadingBit(2u * distance + 1u);
    let next = min(entry + 1u, 7u);
    let octave = max(entry, 1u) - 1u;
    let past = distance & ((1u << octave) - 1u);
    let low = params.table[entry >> 2u][entry & 3u];
    let high = params.table[next >> 2u][next & 3u];
    return (low * ((1u << octave) - past) + high * past) >> octave;
}

// Step 0 stays. Steps 1 to 8 are the diamond and its corners, in the order in which they win ties.
fn ring(step: u32) -> vec2<i32> {
    let y = (step * 11u) >> 5u;
    let code = vec2<i32>(vec2(step - 3u * y, y));
    return (code >> vec2(1u)) - (code & vec2(1));
}

// Where the cell at a column and row, or the nearest one, lies in each list of a field.
fn cell_index(field: FieldLayout, cell: vec2<i32>) -> u32 {
    let inside = vec2<u32>(clamp(cell, vec2(0), vec2<i32>(field.grid) - 1));
    return inside.y * field.grid.x + inside.x;
}

// The cell of `field` that holds a pixel of this level.
fn cell_at(field: FieldLayout, pixel: vec2<i32>) -> vec2<i32> {
    return (pixel << vec2(params.level)) >> vec2(field.span_bits);
}

// Width and height of a shape in 4x4 tiles, one hexadecimal digit for each shape number.
fn shape_tiles(shape: u32) -> vec2<u32> {
    return (vec2(0x1122244u, 0x1212424u) >> vec2(4u * shape)) & vec2(15u);
}

// What the search kernels share: where blocks lie, how far they may move, and what vectors cost.
//
// A vector is in full-size quarter pixels, and an offset in whole pixels of this pass's level.

// The least and the greatest offsets allowed.
struct Bounds {
    low: vec2<i32>,
    high: vec2<i32>,
}

fn offset_of(vector: vec2<i32>) -> vec2<i32> {
    return (vector + (2i << params.level)) >> vec2(2u + params.level);
}

fn vector_of(offset: vec2<i32>) -> vec2<i32> {
    return offset * (4i << params.level);
}

// The offsets at which the block at `origin` at least touches the frame.
fn touching(origin: vec2<i32>) -> Bounds {
    let most = vec2(i32(params.reach));
    let size = vec2(i32(params.plane.width), i32(params.plane.height));
    return Bounds(-min(origin + i32(params.side), most), min(size - origin, most));
}

// The offsets at which the square of `side` pixels at `origin` keeps to the overhang.
fn allowed(origin: vec2<i32>, side: u32) -> Bounds {
    let gap = max(params.inner_size - origin - i32(side), vec2(0));
    return Bounds(-origin - params.overhang, gap + params.overhang);
}

// Shortens a vector until the block at `origin` at least touches the frame.
fn confine(origin: vec2<i32>, vector: vec2<i32>) -> vec2<i32> {
    let bounds = touching(origin);
    return clamp(vector, vector_of(bounds.low), vector_of(bounds.high));
}

// The distortion of a block from the total of its tiles.
fn rounded(sum: u32) -> u32 {
    return (sum + ((1u << SUM_BITS) >> 1u)) >> SUM_BITS;
}

// The vector that costs are measured from.
fn cheapest_vector(predictor: vec2<i32>) -> vec2<i32> {
    return select(predictor, params.table_centre, params.has_table != 0u);
}

fn vector_cost(vector: vec2<i32>, predictor: vec2<i32>) -> u32 {
    let difference = vector - cheapest_vector(predictor);
    if params.has_table != 0u {
        return look_up(u32(abs(difference.x))) + look_up(u32(abs(difference.y)));
    }
    return params.lambda * code_bits(difference);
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

// Where the cell at a column and row, or the nearest one, lies in each list of a field.
fn cell_index(field: FieldLayout, cell: vec2<i32>) -> u32 {
    let inside = vec2<u32>(clamp(cell, vec2(0), vec2<i32>(field.grid) - 1));
    return inside.y * field.grid.x + inside.x;
}

// The cell of `field` that holds a pixel of this level.
fn cell_at(field: FieldLayout, pixel: vec2<i32>) -> vec2<i32> {
    return (pixel << vec2(params.level)) >> vec2(field.span_bits);
}

// Width and height of a shape in 4x4 tiles.
fn shape_tiles(shape: u32) -> vec2<u32> {
    return vec2<u32>(unpack_vector(params.shape_tiles[shape >> 2u][shape & 3u]));
}

// Cells and their whole-pixel vectors. Direction 0 finds the first frame's cells in the second and
// direction 1 the reverse; rows of workgroups take them in turn.

@group(0) @binding(0) var<uniform> params: MotionParams;
@group(0) @binding(1) var<storage, read_write> fields: array<u32>;

fn city_length(vector: vec2<i32>) -> u32 {
    return u32(abs(vector.x) + abs(vector.y));
}

// The step to each of the eight neighbours, in the order that breaks ties: right, left, down, up,
// then the diagonals. The constants hold a component plus one in each hex digit.
fn around(index: u32) -> vec2<i32> {
    return vec2<i32>((vec2(0x02021102u, 0x20020211u) >> vec2(4u * index)) & vec2(3u)) - 1;
}

fn within(position: vec2<i32>, size: vec2<i32>) -> vec2<i32> {
    return max(min(position, size - 1), vec2(0));
}

fn in_frame(pixel: vec2<i32>) -> bool {
    return all(vec2<u32>(pixel) < vec2<u32>(params.size));
}

// Where a cell lies in a pair of fields, one after the other.
fn cell_index(direction: u32, cell: vec2<i32>, grid: vec2<i32>) -> u32 {
    return u32((i32(direction) * grid.y + cell.y) * grid.x + cell.x);
}

// The cell of the `slot`th group of eight threads, which may be outside the grid.
fn tile_cell(group: vec2<u32>, slot: u32) -> vec2<i32> {
    return vec2<i32>(vec2(group.x * TILE_COLUMNS + slot % TILE_COLUMNS, group.y / 2u * TILE_ROWS + slot / TILE_COLUMNS));
}

// The pixel that a cell's window is centred on.
fn centre_of(cell: vec2<i32>) -> vec2<i32> {
    return within((cell << vec2(params.cell_shift)) + (1 << (params.cell_shift - 1u)), params.size);
}

// The last pass's vector for the nearest cell, brought to this level if need be.
fn vector_at(direction: u32, cell: vec2<i32>) -> vec2<i32> {
    let source = within(cell, params.grid) >> vec2(params.input_shift);
    return unpack_vector(fields[params.input + cell_index(direction, source, params.input_grid)]) * params.input_scale;
}

// The opposite direction's vector where `vector` takes the nearest cell.
fn way_back(direction: u32, cell: vec2<i32>, vector: vec2<i32>) -> vec2<i32> {
    return vector_at(1u - direction, (centre_of(within(cell, params.grid)) + vector) >> vec2(params.cell_shift));
}

fn round_trip(direction: u32, cell: vec2<i32>, vector: vec2<i32>) -> u32 {
    return city_length(vector + way_back(direction, cell, vector));
}

fn confirmed(direction: u32, cell: vec2<i32>, vector: vec2<i32>) -> bool {
    return round_trip(direction, cell, vector) <= params.max_round_trip;
}

fn store_vector(direction: u32, cell: vec2<i32>, vector: vec2<i32>) {
    fields[params.output + cell_index(direction, cell, params.grid)] = pack_vector(vector);
}

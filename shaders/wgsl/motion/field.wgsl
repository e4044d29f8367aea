// Cells, their whole-pixel vectors and their models. Direction 0 finds the first frame's cells in
// the second and direction 1 the reverse.

@group(0) @binding(0) var<uniform> params: MotionParams;
@group(0) @binding(1) var<storage, read_write> fields: array<u32>;

// The pixel that a cell's window is centred on.
fn centre_of(cell: vec2<i32>) -> vec2<i32> {
    return within((cell << vec2(params.cell_shift)) + (1 << (params.cell_shift - 1u)), params.codes.size);
}

// The last pass's vector for the nearest cell, brought to this level if need be.
fn vector_at(direction: u32, cell: vec2<i32>) -> vec2<i32> {
    let parent = within(cell, params.grid) >> vec2(params.vectors.shift);
    let word = fields[params.vectors.first_word + cell_index(direction, parent, params.vectors.grid)];
    return unpack_vector(word) * params.vectors.scale;
}

// The last fit's model for the nearest cell, likewise.
fn model_for(direction: u32, any_cell: vec2<i32>) -> Affine {
    let stored = params.models;
    let cell = within(any_cell, params.grid);
    let parent = cell >> vec2(stored.shift);
    let word = stored.first_word + 3u * cell_index(direction, parent, stored.grid);
    let model = unpack_model(vec3(fields[word], fields[word + 1u], fields[word + 2u]));
    let offset_in_half_cells = 2 * cell + 1 - (2 * parent + 1) * (1 << stored.shift);
    let offset = offset_in_half_cells * (1 << (params.cell_shift - 1u));
    return carried(Affine(model.vector * stored.scale, model.gradient), offset);
}

// The opposite direction's vector where `vector` takes the nearest cell.
fn way_back(direction: u32, cell: vec2<i32>, vector: vec2<i32>) -> vec2<i32> {
    return vector_at(1u - direction, (centre_of(within(cell, params.grid)) + vector) >> vec2(params.cell_shift));
}

fn round_trip(direction: u32, cell: vec2<i32>, vector: vec2<i32>) -> u32 {
    return city_length(vector + way_back(direction, cell, vector));
}

fn store_vector(direction: u32, cell: vec2<i32>, vector: vec2<i32>) {
    fields[params.output + cell_index(direction, cell, params.grid)] = pack_vector(vector);
}

// A tile's word is its shortest match and its period, a byte a component, or 0 if it does not repeat.
fn tile_word(tiles: RepeatTiles, pixel: vec2<i32>) -> u32 {
    let grid = ((tiles.codes.size - 1) >> vec2(tiles.side_shift)) + 1;
    return fields[tiles.first_word + cell_index(0u, within(pixel >> vec2(tiles.side_shift), grid), grid)];
}

// The first repeat among the tile of `pixel` and the three others nearest to it.
fn repeat_near(tiles: RepeatTiles, pixel: vec2<i32>) -> u32 {
    var found = tile_word(tiles, pixel);
    for (var diagonal = 4u; diagonal < 8u; diagonal++) {
        let other = tile_word(tiles, pixel + around(diagonal) * (1 << (tiles.side_shift - 1u)));
        found = select(found, other, found == 0u);
    }
    return found;
}

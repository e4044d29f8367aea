// What the whole-pixel passes share: their predictors, and the fields that they read and write.

@group(0) @binding(0) var<uniform> params: SearchParams;
// The predictors, or in a pass without them, the field of the pass before.
@group(0) @binding(3) var<storage, read> given: array<u32>;
// This pass's field. With predictors, that of the pass before lies ahead of it.
@group(0) @binding(4) var<storage, read_write> fields: array<u32>;

// Tiles along the side of a block, and in all of it. Blocks of 32 and 64 are taken in pieces of 16,
// so `SIDE` is then less than `params.side`.
const ACROSS: u32 = SIDE / 4u;
const TILES: u32 = ACROSS * ACROSS;

fn tile_corner(tile: u32) -> vec2<i32> {
    return 4 * vec2<i32>(vec2(tile % ACROSS, tile / ACROSS));
}

// The column and row of a workgroup in the whole grid, of which a dispatch may be a slice.
fn place_of_group(group: vec3<u32>) -> vec2<u32> {
    return vec2(group.x, group.y + params.first_row);
}

// The predictor given for the block at `origin`, or `otherwise` if there are none.
fn given_predictor(origin: vec2<i32>, otherwise: vec2<i32>) -> vec2<i32> {
    if params.predictor_role == PREDICTORS_NONE {
        return otherwise;
    }
    let index = cell_index(params.predictors, cell_at(params.predictors, origin));
    return unpack_vector(given[index]);
}

// A cell's entry in the list that starts at word `list` of the pass before.
fn inherited_from(list: u32, cell: vec2<i32>) -> vec2<i32> {
    let word = list + cell_index(params.input, cell);
    if params.predictor_role == PREDICTORS_NONE {
        return unpack_vector(given[word]);
    }
    return unpack_vector(fields[word]);
}

// The vector that the pass before found for one of its cells.
fn inherited(cell: vec2<i32>) -> vec2<i32> {
    return inherited_from(params.input.vectors, cell);
}

fn store_match(cell: vec2<i32>, vector: vec2<i32>, predictor: vec2<i32>) {
    let index = cell_index(params.output, cell);
    fields[params.output.vectors + index] = pack_vector(vector);
    fields[params.output.second + index] = pack_vector(predictor);
}

// What the whole-pixel passes share: their predictors, and the fields that they read and write.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(3) var<storage, read> predictors: array<u32>;
// The field of every pass. No pass writes where it reads.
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
    return unpack_vector(predictors[index]);
}

// The vector that the pass before found for one of its cells.
fn inherited(cell: vec2<i32>) -> vec2<i32> {
    return unpack_vector(fields[params.input.vectors + cell_index(params.input, cell)]);
}

fn store_match(cell: vec2<i32>, vector: vec2<i32>, predictor: vec2<i32>) {
    let index = cell_index(params.output, cell);
    fields[params.output.vectors + index] = pack_vector(vector);
    fields[params.output.second + index] = pack_vector(predictor);
}

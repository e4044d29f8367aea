// What the whole-pixel passes share: their guide, and the fields that they read and write.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(3) var<storage, read> guide: array<u32>;
// The field of every pass. No pass writes where it reads.
@group(0) @binding(4) var<storage, read_write> fields: array<u32>;

// Tiles along the side of a block, and in all of it.
const ACROSS: u32 = SIDE / 4u;
const TILES: u32 = ACROSS * ACROSS;

fn tile_corner(tile: u32) -> vec2<i32> {
    return 4 * vec2<i32>(vec2(tile % ACROSS, tile / ACROSS));
}

// The guide's vector for the block at `origin`, or `otherwise` without a guide.
fn guided(origin: vec2<i32>, otherwise: vec2<i32>) -> vec2<i32> {
    if params.guide_role == GUIDE_NONE {
        return otherwise;
    }
    return unpack_vector(guide[cell_index(params.guide, cell_at(params.guide, origin))]);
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

// What both of the lookahead's kernels share. A workgroup takes a row of 8x8 blocks, and a column of
// its threads takes one tile.

@group(0) @binding(0) var<uniform> params: LookaheadParams;
@group(0) @binding(3) var<storage, read_write> result: array<u32>;

const STRIP: u32 = 1u;
const COLUMNS: u32 = 4u * BLOCKS;

// Each tile's SATD against each prediction.
var<workgroup> sums: array<u32, PREDICTIONS * COLUMNS>;

// Where block `at` lies in one of a buffer's lists.
fn place(list: u32, at: u32) -> u32 {
    return list * params.grid.x * params.grid.y + at;
}

// The top-left pixel of a column's tile. Columns past the last block repeat its tiles.
fn tile_of(group: vec2<u32>, column: u32) -> vec2<u32> {
    let block = vec2(min(group.x * BLOCKS + column / 4u, params.grid.x - 1u), group.y);
    return 8u * block + 4u * (vec2(column, column >> 1u) & vec2(1u));
}

fn block_sum(prediction: u32, slot: u32) -> u32 {
    let at = prediction * COLUMNS + 4u * slot;
    return sums[at] + sums[at + 1u] + sums[at + 2u] + sums[at + 3u];
}

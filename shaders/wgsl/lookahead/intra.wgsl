// Each block's best intra mode, and its cost. The threads of a column share out the modes.
//
// A block's edge is one line of pixels: up the column to its left, through the corner, and along
// the row above to twice its width. Positions on it are in half pixels from the corner.

const ROWS: u32 = PREDICTIONS / 2u;
const THREADS: u32 = COLUMNS * ROWS;

// How far modes read down the column, and the length of the whole line. It is odd, so that the
// blocks' lines start in different memory banks.
const CORNER: i32 = 24;
const EDGE_LENGTH: u32 = 57u;

var<workgroup> edges: array<i32, EDGE_LENGTH * BLOCKS>;

// The pixel that is `along` whole pixels from the corner of the block at `origin`.
fn edge_pixel(origin: vec2<i32>, along: i32) -> u32 {
    // What is below the block is not coded yet, so the column's last pixel repeats.
    var place = origin - 1 + vec2(max(along, 0), clamp(-along, 0, 8));
    // A side beyond the frame repeats the nearest pixel of the other side.
    place = select(place, vec2(origin.x - 1, 0), place.y < 0);
    place = select(place, vec2(0, origin.y - 1), place.x < 0);
    let x = u32(clamp(place.x, 0, i32(params.plane.width) - 1));
    let word = source[row_starts(vec4(place.y)).x + (x >> 2u)];
    return select((word >> (8u * (x & 3u))) & 0xffu, 128u, all(origin == vec2(0)));
}

fn load_edges(first_block: vec2<i32>, thread: u32) {
    for (var index = thread; index < EDGE_LENGTH * BLOCKS; index += THREADS) {
        let origin = 8 * (first_block + vec2(i32(index / EDGE_LENGTH), 0));
        let position = i32(index % EDGE_LENGTH) - CORNER;
        let both = edge_pixel(origin, position >> 1u) + edge_pixel(origin, (position + 1) >> 1u);
        edges[index] = i32((both + 1u) >> 1u);
    }
}

fn edge_at(slot: u32, positions: vec4<i32>) -> vec4<i32> {
    let at = vec4<u32>(positions + CORNER) + slot * EDGE_LENGTH;
    return vec4(edges[at.x], edges[at.y], edges[at.z], edges[at.w]);
}

fn above(slot: u32, x: vec4<i32>) -> vec4<i32> {
    return edge_at(slot, 2 * x + 2);
}

fn beside(slot: u32, y: vec4<i32>) -> vec4<i32> {
    return edge_at(slot, -2 * y - 2);
}

fn dc_tile(slot: u32) -> vec4<u32> {
    let near = vec4(0, 1, 2, 3);
    let sums = above(slot, near) + above(slot, near + 4) + beside(slot, near) + beside(slot, near + 4);
    return vec4(0x01010101u * u32((sums.x + sums.y + sums.z + sums.w + 8) >> 4u));
}

// Four pixels of column `x`, in rows `y`.
fn planar_column(slot: u32, x: vec4<i32>, y: vec4<i32>) -> vec4<i32> {
    let across = (7 - x) * beside(slot, y) + (x + 1) * above(slot, vec4(8));
    let down = (7 - y) * above(slot, x) + (y + 1) * beside(slot, vec4(8));
    return (across + down + 8) >> vec4(4u);
}

// `direction` is the edge that is copied (1 above, -1 to the left), and the slope in half pixels.
fn directional_column(slot: u32, x: vec4<i32>, y: vec4<i32>, direction: vec2<i32>) -> vec4<i32> {
    let along = select(y, x, direction.x > 0);
    let away = select(x, y, direction.x > 0);
    let position = 2 * (along + 1) + direction.y * (away + 1);
    // Past the corner a line meets the other side, and a steep one twice as far along.
    let extra = select(vec4(0), min(position, vec4(0)), direction.y == -1);
    return edge_at(slot, direction.x * (position + extra));
}

// The prediction of the tile whose top-left pixel is `corner` of its block.
fn intra_tile(slot: u32, corner: vec2<i32>, mode: u32) -> vec4<u32> {
    if mode == MODE_DC {
        return dc_tile(slot);
    }
    let direction = unpack_vector(params.directions[mode >> 2u][mode & 3u]);
    let y = corner.y + vec4(0, 1, 2, 3);
    var tile = vec4(0u);
    for (var column = 0u; column < 4u; column++) {
        let x = vec4(corner.x + i32(column));
        var pixels: vec4<i32>;
        if mode == MODE_PLANAR {
            pixels = planar_column(slot, x, y);
        } else {
            pixels = directional_column(slot, x, y, direction);
        }
        tile |= vec4<u32>(pixels) << vec4(8u * column);
    }
    return tile;
}

@compute @workgroup_size(COLUMNS, ROWS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let first_block = vec2(group.x * BLOCKS, group.y);
    let corner = vec2<i32>(tile_of(group.xy, id.x));
    let tile = prepare(source_tile(corner));
    load_edges(vec2<i32>(first_block), thread);
    workgroupBarrier();

    for (var mode = id.y; mode < PREDICTIONS; mode += ROWS) {
        sums[mode * COLUMNS + id.x] = tile_sum(tile, intra_tile(id.x / 4u, corner & vec2(7), mode));
    }
    workgroupBarrier();

    if thread < BLOCKS && first_block.x + thread < params.grid.x {
        var key = 0xffffffffu;
        for (var mode = 0u; mode < PREDICTIONS; mode++) {
            key = min(key, 16u * block_sum(mode, thread) + mode);
        }
        let at = first_block.y * params.grid.x + first_block.x + thread;
        result[place(INTRA_COSTS, at)] = key / 16u + params.lambda * INTRA_BITS;
        result[place(INTRA_MODES, at)] = key % 16u;
    }
}

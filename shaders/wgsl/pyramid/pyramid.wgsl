// Up to three reductions of an 8-bit grey level in one dispatch.
//
// A workgroup owns a tile of TILE_WORDS by TILE_ROWS of the third new level, and what lies under
// it on the other two. It also recomputes the rim that its filter needs from its neighbours' tiles,
// which costs about half as much again and saves two dependent dispatches.
//
// Borders are folded into the taps of a row's first and last pixel, and of the first and last row.
// Whatever lies outside a level has weight zero, so reads need only stay inside the arrays.

@group(0) @binding(0) var<uniform> params: PyramidParams;
@group(0) @binding(1) var<storage, read_write> pyramid: array<u32>;

const THREADS = 256u;
// The first four of the taps 1 4 6 4 1, lowest byte first. All five add up to 16.
const INNER_TAPS = 0x04060401u;

// The parts of the first and second new level that this workgroup keeps, rims included.
const FIRST_RIM = vec2(2, 6);
const FIRST_SIZE = vec2(4u * TILE_WORDS + 3u, 4u * TILE_ROWS + 9u);
const SECOND_RIM = vec2(1, 2);
const SECOND_SIZE = vec2(2u * TILE_WORDS + 2u, 2u * TILE_ROWS + 3u);
const FIRST_COUNT = FIRST_SIZE.x * FIRST_SIZE.y;
const SECOND_COUNT = SECOND_SIZE.x * SECOND_SIZE.y;

var<workgroup> kept: array<u32, FIRST_COUNT + SECOND_COUNT>;

// A rectangle of one level's words, in the buffer or in `kept`.
struct Region {
    in_buffer: bool,
    offset: u32,
    stride: u32,
    origin: vec2<i32>,
    size: vec2<u32>,
}

fn read(region: Region, row: u32, word: u32) -> u32 {
    if region.in_buffer {
        return pyramid[row + word];
    }
    return kept[row + word];
}

// The five taps of output pixel or row `at`: four in x, the fifth in y.
fn taps(at: i32, length: u32, edges: vec2<u32>) -> vec2<u32> {
    let four = select(select(INNER_TAPS, edges.y, at == i32(length) - 1), edges.x, at == 0);
    return vec2(four, 16u - ((four * 0x01010101u) >> 24u));
}

// The word at `at` of new level `step`, counting from 0, made from the level before it.
fn reduce(source: Region, step: u32, at: vec2<i32>) -> u32 {
    let level = params.levels[step + 1u];
    let edges = params.edge_taps[step];
    let a = taps(4 * at.x, level.width, edges.xy);
    let b = taps(4 * at.x + 1, level.width, edges.xy);
    let c = taps(4 * at.x + 2, level.width, edges.xy);
    let d = taps(4 * at.x + 3, level.width, edges.xy);
    let down = taps(at.y, level.height, edges.zw);

    let first = 2 * at - vec2(1, 2) - source.origin;
    let last = vec2<i32>(source.size) - 1;
    let columns = vec4<u32>(clamp(first.x + vec4(0, 1, 2, 3), vec4(0), vec4(last.x)));
    var sums = vec4(128u);
    for (var i = 0u; i < 5u; i++) {
        let row = source.offset + u32(clamp(first.y + i32(i), 0, last.y)) * source.stride;
        let left = read(source, row, columns.x);
        let low = read(source, row, columns.y);
        let high = read(source, row, columns.z);
        let right = read(source, row, columns.w);
        // The windows of even pixels start in the middle of a word, those of odd ones at its start.
        let across = vec4(
            dot_u8(left, a.x << 16u) + dot_u8(low, (a.x >> 16u) | (a.y << 16u)),
            dot_u8(low, b.x) + dot_u8(high, b.y),
            dot_u8(low, c.x << 16u) + dot_u8(high, (c.x >> 16u) | (c.y << 16u)),
            dot_u8(high, d.x) + dot_u8(right, d.y),
        );
        sums += across * select((down.x >> (8u * (i & 3u))) & 0xffu, down.y, i == 4u);
    }
    let pixels = sums >> vec4(8u);
    return pixels.x | (pixels.y << 8u) | (pixels.z << 16u) | (pixels.w << 24u);
}

fn store(step: u32, at: vec2<u32>, word: u32) {
    let level = params.levels[step + 1u];
    if step < params.steps && at.x < level.stride && at.y < level.height {
        pyramid[level.offset + at.y * level.stride + at.x] = word;
    }
}

// Copies this workgroup's own `size` words of `region`, without the rim, to the buffer.
fn store_tile(region: Region, step: u32, rim: vec2<i32>, size: vec2<u32>, thread: u32) {
    for (var i = thread; i < size.x * size.y; i += THREADS) {
        let inside = vec2(i % size.x, i / size.x) + vec2<u32>(rim);
        let word = kept[region.offset + inside.y * region.stride + inside.x];
        store(step, vec2<u32>(region.origin + vec2<i32>(inside)), word);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = vec2(TILE_WORDS, TILE_ROWS);
    let corner = vec2<i32>(group.xy * tile);
    let base = params.levels[0];
    let source = Region(true, base.offset, base.stride, vec2(0), vec2(base.stride, base.height));
    let first = Region(false, 0u, FIRST_SIZE.x, 4 * corner - FIRST_RIM, FIRST_SIZE);
    let second = Region(false, FIRST_COUNT, SECOND_SIZE.x, 2 * corner - SECOND_RIM, SECOND_SIZE);

    for (var i = thread; i < FIRST_COUNT; i += THREADS) {
        kept[i] = reduce(source, 0u, first.origin + vec2<i32>(vec2(i % FIRST_SIZE.x, i / FIRST_SIZE.x)));
    }
    workgroupBarrier();
    store_tile(first, 0u, FIRST_RIM, 4u * tile, thread);
    if thread < SECOND_COUNT {
        let inside = vec2(thread % SECOND_SIZE.x, thread / SECOND_SIZE.x);
        kept[FIRST_COUNT + thread] = reduce(first, 1u, second.origin + vec2<i32>(inside));
    }
    workgroupBarrier();
    store_tile(second, 1u, SECOND_RIM, 2u * tile, thread);
    if thread < TILE_WORDS * TILE_ROWS {
        let at = group.xy * tile + vec2(thread % TILE_WORDS, thread / TILE_WORDS);
        store(2u, at, reduce(second, 2u, vec2<i32>(at)));
    }
}

// Up to three reductions of an 8-bit grey level in one dispatch.
//
// A workgroup owns a tile of TILE_WORDS by TILE_ROWS of the third new level, and what lies under
// it on the other two. It also recomputes the rim that its filter needs from its neighbours' tiles,
// which costs about half as much again and saves two dependent dispatches.
//
// Rows are mirrored, and the side borders are folded into the taps of a row's first and last pixel.
// Whatever lies beside a level has weight zero, so reads need only stay inside the arrays.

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
const_assert SECOND_COUNT <= THREADS;

var<workgroup> kept: array<u32, FIRST_COUNT + SECOND_COUNT>;

// A rectangle of one level's words, in the buffer or in `kept`.
struct Region {
    in_buffer: bool,
    offset: u32,
    stride: u32,
    origin: vec2<i32>,
    size: vec2<u32>,
}

// For each pixel of a new word, the taps on the two source words that its window touches.
struct Taps {
    before: vec4<u32>,
    after: vec4<u32>,
}

// The word `column` of new level `step`, counting from 0.
fn taps_of(step: u32, column: i32) -> Taps {
    let pixels = 4 * column + vec4(0, 1, 2, 3);
    let edges = params.edge_taps[step];
    var four = select(vec4(INNER_TAPS), edges.yyyy, pixels == vec4(i32(params.levels[step + 1u].width) - 1));
    four.x = select(four.x, edges.x, column == 0);
    let fifth = 16u - ((four * 0x01010101u) >> vec4(24u));
    // The windows of even pixels start in the middle of a word, those of odd ones at its start.
    let straddling = (four.xz >> vec2(16u)) | (fifth.xz << vec2(16u));
    return Taps(four << vec4(16u, 0u, 16u, 0u), vec4(straddling.x, fifth.y, straddling.y, fifth.w));
}

fn read_four(region: Region, at: vec4<u32>) -> vec4<u32> {
    if region.in_buffer {
        return vec4(pyramid[at.x], pyramid[at.y], pyramid[at.z], pyramid[at.w]);
    }
    return vec4(kept[at.x], kept[at.y], kept[at.z], kept[at.w]);
}

// The sums across four words of a row, two to a word: pixels 0 and 2, then 1 and 3.
fn filter_across(words: vec4<u32>, taps: Taps) -> vec2<u32> {
    let sums = vec4(
        dot_u8(words.x, taps.before.x) + dot_u8(words.y, taps.after.x),
        dot_u8(words.y, taps.before.y) + dot_u8(words.z, taps.after.y),
        dot_u8(words.y, taps.before.z) + dot_u8(words.z, taps.after.z),
        dot_u8(words.z, taps.before.w) + dot_u8(words.w, taps.after.w),
    );
    return sums.xy + (sums.zw << vec2(16u));
}

// The word at `at` of new level `step`, made from the level before it.
fn reduce(source: Region, step: u32, at: vec2<i32>) -> u32 {
    let taps = taps_of(step, at.x);
    let columns = min(vec4<u32>(2 * at.x - source.origin.x + vec4(-1, 0, 1, 2)), vec4(source.size.x - 1u));
    var sums = vec2(0x00800080u);
    for (var i = 0u; i < 5u; i++) {
        let row = mirror(2 * at.y - 2 + i32(i), params.levels[step].height) - u32(source.origin.y);
        let start = source.offset + min(row, source.size.y - 1u) * source.stride;
        sums += ((INNER_TAPS >> (8u * (i % 4u))) & 0xffu) * filter_across(read_four(source, start + columns), taps);
    }
    return ((sums.x >> 8u) & 0x00ff00ffu) | (sums.y & 0xff00ff00u);
}

// Stores a word of new level `step`, unless it is in the rim of workgroup `group`.
fn store(step: u32, group: vec2<u32>, place: vec2<i32>, word: u32) {
    let level = params.levels[step + 1u];
    let at = vec2<u32>(place);
    let is_own = all(at / (vec2(TILE_WORDS, TILE_ROWS) << vec2(2u - step)) == group);
    if is_own & (step < params.steps) & all(at < vec2(level.stride, level.height)) {
        pyramid[level.offset + at.y * level.stride + at.x] = word;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let corner = vec2<i32>(group.xy * vec2(TILE_WORDS, TILE_ROWS));
    let base = params.levels[0];
    let source = Region(true, base.offset, base.stride, vec2(0), vec2(base.stride, base.height));
    let first = Region(false, 0u, FIRST_SIZE.x, 4 * corner - FIRST_RIM, FIRST_SIZE);
    let second = Region(false, FIRST_COUNT, SECOND_SIZE.x, 2 * corner - SECOND_RIM, SECOND_SIZE);

    for (var i = thread; i < FIRST_COUNT; i += THREADS) {
        let at = first.origin + vec2<i32>(vec2(i % FIRST_SIZE.x, i / FIRST_SIZE.x));
        let word = reduce(source, 0u, at);
        kept[i] = word;
        store(0u, group.xy, at, word);
    }
    workgroupBarrier();
    if thread < SECOND_COUNT {
        let at = second.origin + vec2<i32>(vec2(thread % SECOND_SIZE.x, thread / SECOND_SIZE.x));
        let word = reduce(first, 1u, at);
        kept[FIRST_COUNT + thread] = word;
        store(1u, group.xy, at, word);
    }
    workgroupBarrier();
    if thread < TILE_WORDS * TILE_ROWS {
        let at = corner + vec2<i32>(vec2(thread % TILE_WORDS, thread / TILE_WORDS));
        store(2u, group.xy, at, reduce(second, 2u, at));
    }
}

// Finds whether a tile of the first frame has several equal matches, and the shortest of them. A
// workgroup takes one tile.

@group(0) @binding(0) var<uniform> params: MotionParams;
// For each tile its word as `tile_word` describes it, and how much worse than the vectors found
// otherwise its shortest match may be.
@group(0) @binding(1) var<storage, read_write> patterns: array<vec2<u32>>;

const THREADS: u32 = 256u;
// The most vectors along a side of the search, and the most words and rows that it reads.
const MAX_SIDE: u32 = 32u;
const AREA_WORDS: u32 = 24u;
const AREA_ROWS: u32 = 96u;
const AREA_SQUARES: u32 = AREA_WORDS * AREA_ROWS / 4u;
// A key is a cost times this, plus the vector's index in reading order.
const KEY: u32 = MAX_SIDE * MAX_SIDE;
const NONE: u32 = 0xffffffffu;

var<workgroup> area: array<u32, AREA_WORDS * AREA_ROWS>;
// A word of the first frame, and its index in `area` at the first vector.
var<workgroup> samples: array<vec2<u32>, TILE_SAMPLES>;
var<workgroup> costs: array<atomic<u32>, KEY>;
var<workgroup> least_cost: atomic<u32>;
var<workgroup> total_cost: atomic<u32>;
var<workgroup> shortest_key: atomic<u32>;
var<workgroup> rival_key: atomic<u32>;

// The low part of the key of the vector with this index in the search, whose side is a power of two.
fn key_of(index: u32) -> u32 {
    let side_shift = firstTrailingBit(2u * params.repeats[0].radius);
    return (index >> side_shift) * MAX_SIDE + (index & ((1u << side_shift) - 1u));
}

fn vector_of(key: u32) -> vec2<i32> {
    return vec2<i32>(vec2(key, key / MAX_SIDE) % MAX_SIDE) - radius();
}

// The cost at the nearest vector that was tried.
fn cost_at(vector: vec2<i32>) -> u32 {
    let place = vec2<u32>(within(vector + radius(), vec2(2 * radius())));
    return atomicLoad(&costs[place.y * MAX_SIDE + place.x]);
}

// The second frame's codes around the tile.
fn load_area(thread: u32, corner: vec2<i32>, extent: vec2<i32>) {
    let first = square_index(params.codes, corner - radius());
    let last = vec2<u32>(extent + 2 * radius() - 1) / 4u;
    for (var turn = 0u; turn * THREADS < AREA_SQUARES; turn++) {
        // Threads beyond the edges repeat the last square.
        let index = turn * THREADS + thread;
        let place = vec2(index % AREA_WORDS, index / AREA_WORDS);
        let nearest = min(place, last);
        let square = second_codes[first + nearest.y * params.codes.stride + nearest.x];
        if index < AREA_SQUARES {
            for (var row = 0u; row < 4u; row++) {
                area[(4u * place.y + row) * AREA_WORDS + place.x] = square[row];
            }
        }
    }
}

// A thread takes four vectors in a row. Where that leaves threads over, they share out the samples.
fn add_costs(thread: u32, vectors: u32) {
    let key = key_of((4u * thread) & (vectors - 1u));
    let share = TILE_SAMPLES * vectors / (4u * THREADS);
    let first = ((4u * thread) >> firstTrailingBit(vectors)) * share;
    var sums = vec4(0u);
    for (var batch = first; batch < first + share; batch += 4u) {
        for (var index = 0u; index < 4u; index++) {
            let ours = samples[batch + index];
            let word = ours.y + key / MAX_SIDE * AREA_WORDS + key % MAX_SIDE / 4u;
            let left = area[word];
            let right = area[word + 1u];
            let theirs = vec4(left, realign(left, right, 1u), realign(left, right, 2u), realign(left, right, 3u));
            sums += countOneBits(theirs ^ vec4(ours.x));
        }
    }
    for (var column = 0u; column < 4u; column++) {
        atomicAdd(&costs[key + column], sums[column]);
    }
}

// Only the floors of valleys count as matches: their sides would be shorter still.
fn is_floor(vector: vec2<i32>, slack: u32) -> bool {
    var lowest = NONE;
    for (var side = 0u; side < 4u; side++) {
        lowest = min(lowest, cost_at(vector + around(side)));
    }
    return lowest + slack >= cost_at(vector);
}

// How much of the cost at `vector` is due to the true match lying between pixels.
fn above_tip(vector: vec2<i32>) -> u32 {
    let before = vec2(cost_at(vector - vec2(1, 0)), cost_at(vector - vec2(0, 1)));
    let after = vec2(cost_at(vector + vec2(1, 0)), cost_at(vector + vec2(0, 1)));
    return city_length(vec2<i32>(before) - vec2<i32>(after)) / 2u;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let region = region_of(group.xy);
    let offset = sample_offset(thread % TILE_SAMPLES, region.extent);
    let ours = sample_at(region.corner + vec2<i32>(offset));
    load_area(thread, region.corner, region.extent);
    if thread < TILE_SAMPLES {
        samples[thread] = vec2(ours, offset.y * AREA_WORDS + offset.x / 4u);
    }
    for (var turn = 0u; turn < KEY / THREADS; turn++) {
        atomicStore(&costs[turn * THREADS + thread], 0u);
    }
    if thread == 0u {
        atomicStore(&least_cost, NONE);
        atomicStore(&total_cost, 0u);
        atomicStore(&shortest_key, NONE);
        atomicStore(&rival_key, NONE);
    }
    workgroupBarrier();

    let vectors = u32(4 * radius() * radius());
    add_costs(thread, vectors);
    workgroupBarrier();

    var least = NONE;
    var total = 0u;
    for (var index = thread; index < vectors; index += THREADS) {
        let cost = atomicLoad(&costs[key_of(index)]);
        least = min(least, cost);
        total += cost;
    }
    atomicMin(&least_cost, least);
    atomicAdd(&total_cost, total);
    workgroupBarrier();

    least = atomicLoad(&least_cost);
    let contrast = (atomicLoad(&total_cost) >> firstTrailingBit(vectors)) - least;
    let equal_cost = least + contrast * EQUAL_SIXTEENTHS / 16u;
    let tried = select(0u, vectors, contrast >= MIN_CONTRAST);
    for (var index = thread; index < tried; index += THREADS) {
        let key = key_of(index);
        let vector = vector_of(key);
        let tip = cost_at(vector) - min(above_tip(vector), cost_at(vector));
        if tip <= equal_cost && is_floor(vector, contrast / 32u) {
            let length_cost = (contrast * REPEAT_LENGTH_COST * city_length(vector)) >> 8u;
            atomicMin(&shortest_key, (tip + length_cost) * KEY + key);
        }
    }
    workgroupBarrier();

    let shortest = vector_of(atomicLoad(&shortest_key));
    let ridge_cost = least + contrast * RIDGE_SIXTEENTHS / 16u;
    for (var index = thread; index < tried; index += THREADS) {
        let key = key_of(index);
        let vector = vector_of(key);
        let cost = atomicLoad(&costs[key]);
        if cost <= equal_cost && city_length(vector - shortest) > SAME_MATCH && cost_at((vector + shortest) >> vec2(1u)) >= ridge_cost {
            atomicMin(&rival_key, cost * KEY + key);
        }
    }
    workgroupBarrier();

    if thread == 0u {
        let rival = atomicLoad(&rival_key);
        let repeat = pack_bytes(vec4(shortest, vector_of(rival) - shortest));
        patterns[tile_index(group.xy)] = vec2(select(0u, repeat, rival != NONE), SELECTION_BIAS + contrast / 16u + above_tip(shortest));
    }
}

// Finds whether a tile of the first frame repeats, and the shortest of its equal matches. A
// workgroup takes one tile, and a thread four vectors in a row.

const THREADS: u32 = 256u;
// The most vectors along a side of the search, and the most words and rows that it reads.
const MAX_SIDE: u32 = 32u;
const AREA_WORDS: u32 = 24u;
const AREA_ROWS: u32 = 96u;
// A key is a cost times this, plus the vector's index in reading order.
const KEY: u32 = MAX_SIDE * MAX_SIDE;
const NONE: u32 = 0xffffffffu;

var<workgroup> area: array<u32, AREA_WORDS * AREA_ROWS>;
// A word of the first frame, and its index in `area` at the first vector.
var<workgroup> samples: array<vec2<u32>, TILE_SAMPLES>;
var<workgroup> costs: array<u32, KEY>;
var<workgroup> least_cost: atomic<u32>;
var<workgroup> total_cost: atomic<u32>;
var<workgroup> shortest_key: atomic<u32>;
var<workgroup> rival_key: atomic<u32>;
// How many more bits differ at the shortest match than at the field's vectors, over the samples
// where those are another match; and how many such samples there are.
var<workgroup> excess: atomic<i32>;
var<workgroup> disputed: atomic<u32>;

fn radius() -> i32 {
    return i32(params.repeats[0].radius);
}

fn vector_of(key: u32) -> vec2<i32> {
    return vec2<i32>(vec2(key, key / MAX_SIDE) % MAX_SIDE) - radius();
}

// The cost at the nearest vector that was tried.
fn cost_at(vector: vec2<i32>) -> u32 {
    let place = vec2<u32>(within(vector + radius(), vec2(2 * radius())));
    return costs[place.y * MAX_SIDE + place.x];
}

// Samples are scattered, so that no period hides between them.
fn sample_offset(index: u32, extent: vec2<i32>) -> vec2<u32> {
    let scattered = (159u * index + index * index / 4u) & 255u;
    return vec2(((scattered * u32(extent.x)) >> 8u) & ~3u, index * u32(extent.y) / TILE_SAMPLES);
}

// The second frame's codes around the tile. Threads beyond its edges repeat the last word or row.
fn load_area(thread: u32, corner: vec2<i32>, extent: vec2<i32>) {
    let first = code_address(params.codes, corner - radius()) / 4u;
    let last = vec2<u32>(extent + 2 * radius() - 1) / vec2(4u, 1u);
    for (var turn = 0u; turn < AREA_WORDS * AREA_ROWS / THREADS; turn++) {
        let index = turn * THREADS + thread;
        let place = min(vec2(index % AREA_WORDS, index / AREA_WORDS), last);
        area[index] = second_codes[first + place.y * params.codes.stride + place.x];
    }
}

fn four_costs(place: vec2<u32>) -> vec4<u32> {
    var sums = vec4(0u);
    for (var index = 0u; index < TILE_SAMPLES; index++) {
        let word = samples[index].y + place.y * AREA_WORDS + place.x / 4u;
        let left = area[word];
        let right = area[word + 1u];
        let theirs = vec4(left, realign(left, right, 1u), realign(left, right, 2u), realign(left, right, 3u));
        sums += countOneBits(theirs ^ vec4(samples[index].x));
    }
    return sums;
}

// Only the floors of valleys count as matches: their sides would be shorter still.
fn is_floor(vector: vec2<i32>, slack: u32) -> bool {
    var lowest = NONE;
    for (var side = 0u; side < 4u; side++) {
        lowest = min(lowest, cost_at(vector + around(side)));
    }
    return lowest + slack >= cost_at(vector);
}

fn sample_cost(ours: u32, there: vec2<i32>) -> i32 {
    if !is_inside(there, params.codes.size) {
        return i32(OUTSIDE_COST / TILE_SAMPLES);
    }
    return i32(countOneBits(ours ^ load_word(params.codes, 1u, there)));
}

// How much of the cost at `vector` is due to the true match lying between pixels.
fn above_tip(vector: vec2<i32>) -> u32 {
    let before = vec2(cost_at(vector - vec2(1, 0)), cost_at(vector - vec2(0, 1)));
    let after = vec2(cost_at(vector + vec2(1, 0)), cost_at(vector + vec2(0, 1)));
    return city_length(vec2<i32>(before) - vec2<i32>(after)) / 2u;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tiles = params.repeats[0];
    // The tile keeps far enough from the level's edges for every vector.
    let room = (params.codes.size - 2 * radius()) & vec2(~3);
    let extent = min(room, vec2(1 << tiles.side_shift));
    let corner = clamp(vec2<i32>(group.xy << vec2(tiles.side_shift)), vec2(radius()), radius() + room - extent);
    let offset = sample_offset(thread % TILE_SAMPLES, extent);
    let pixel = corner + vec2<i32>(offset);
    let ours = first_codes[code_address(params.codes, pixel) / 4u];
    let present = vector_at(0u, pixel >> vec2(params.cell_shift));
    load_area(thread, corner, extent);
    if thread < TILE_SAMPLES {
        samples[thread] = vec2(ours, offset.y * AREA_WORDS + offset.x / 4u);
    }
    if thread == 0u {
        atomicStore(&least_cost, NONE);
        atomicStore(&total_cost, 0u);
        atomicStore(&shortest_key, NONE);
        atomicStore(&rival_key, NONE);
        atomicStore(&excess, 0);
        atomicStore(&disputed, 0u);
    }
    workgroupBarrier();

    let side = 2u * tiles.radius;
    let place = vec2(4u * thread % side, 4u * thread / side);
    let first_key = place.y * MAX_SIDE + place.x;
    let has_vectors = place.y < side;
    if has_vectors {
        let four = four_costs(place);
        for (var column = 0u; column < 4u; column++) {
            costs[first_key + column] = four[column];
        }
        atomicMin(&least_cost, min(min(four.x, four.y), min(four.z, four.w)));
        atomicAdd(&total_cost, four.x + four.y + four.z + four.w);
    }
    workgroupBarrier();

    let least = atomicLoad(&least_cost);
    let contrast = atomicLoad(&total_cost) / (side * side) - least;
    let equal_cost = least + contrast * EQUAL_SIXTEENTHS / 16u;
    let shows_pattern = contrast >= MIN_CONTRAST;
    let last_key = first_key + select(0u, 4u, has_vectors && shows_pattern);
    for (var key = first_key; key < last_key; key++) {
        let vector = vector_of(key);
        let tip = costs[key] - min(above_tip(vector), costs[key]);
        if tip <= equal_cost && is_floor(vector, contrast / 32u) {
            let length_cost = (contrast * REPEAT_LENGTH_COST * city_length(vector)) >> 8u;
            atomicMin(&shortest_key, (tip + length_cost) * KEY + key);
        }
    }
    workgroupBarrier();

    let shortest = vector_of(atomicLoad(&shortest_key));
    let ridge_cost = least + contrast * RIDGE_SIXTEENTHS / 16u;
    for (var key = first_key; key < last_key; key++) {
        let vector = vector_of(key);
        if costs[key] <= equal_cost && city_length(vector - shortest) > SAME_MATCH && cost_at((vector + shortest) >> vec2(1u)) >= ridge_cost {
            atomicMin(&rival_key, costs[key] * KEY + key);
        }
    }
    if thread < TILE_SAMPLES && shows_pattern && city_length(present - shortest) > SAME_MATCH {
        atomicAdd(&excess, sample_cost(ours, pixel + shortest) - sample_cost(ours, pixel + present));
        atomicAdd(&disputed, 1u);
    }
    workgroupBarrier();

    if thread == 0u {
        let rival = atomicLoad(&rival_key);
        let allowed = SELECTION_BIAS + contrast / 16u + above_tip(shortest);
        let weight = max(atomicLoad(&disputed), TILE_SAMPLES / 4u);
        let is_as_good = atomicLoad(&excess) * i32(TILE_SAMPLES) <= i32(weight * allowed);
        let repeat = pack_bytes(vec4(shortest, vector_of(rival) - shortest));
        let columns = ((u32(params.codes.size.x) - 1u) >> tiles.side_shift) + 1u;
        fields[tiles.first_word + group.y * columns + group.x] = select(0u, repeat, rival != NONE && is_as_good);
    }
}

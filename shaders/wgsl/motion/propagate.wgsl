// One pass in which every cell jumps to the cheapest vector that its surroundings suggest, then
// steps to the cheapest one next to that.
//
// Two threads serve a cell: one gathers its candidates while the other reads its window. Most cells
// have only their own vector to try and a few have twenty, so all candidates go through a queue that
// the whole workgroup matches. The eight steps then share one set of loads.

@group(0) @binding(4) var<storage, read> predictors: array<u32>;

const CELLS: u32 = TILE_COLUMNS * TILE_ROWS;
const THREADS: u32 = 2u * CELLS;
// A window is matched in 8x8 patches, of eight runs each.
const PATCHES: u32 = WINDOW * WINDOW / 64u;
// Its own vector, eight neighbours, eight slopes, the way back, the model and the predictor.
const MAX_CANDIDATES: u32 = 20u;
// A key is a cost times this, plus a place in the queue. A cell's candidates keep their order there,
// which breaks ties.
const KEY: u32 = 1024u;

// In both of these, entry `index * CELLS + slot` belongs to the cell in that slot.
var<workgroup> windows: array<vec2<u32>, 8u * PATCHES * CELLS>;
// A packed vector, and what a pixel of disagreement with it costs.
var<workgroup> neighbours: array<vec2<u32>, 8u * CELLS>;
// A packed vector, and its cell's slot.
var<workgroup> queue: array<vec2<u32>, MAX_CANDIDATES * CELLS>;
var<workgroup> queued: atomic<u32>;
var<workgroup> best_keys: array<atomic<u32>, CELLS>;

fn limited(vector: vec2<i32>) -> vec2<i32> {
    return clamp(vector, vec2(-params.longest), vec2(params.longest));
}

// From the window's centre.
fn patch_corner(index: u32) -> vec2<i32> {
    return 8 * vec2<i32>(vec2(index % 2u, index / 2u)) - i32(WINDOW / 2u);
}

// Eight codes of a window as they will look in the other frame.
fn slanted_run(frame: u32, centre: vec2<i32>, slant: vec4<i32>, place: vec2<i32>) -> vec2<u32> {
    let left = readable(params.codes, centre + displace(slant, place, 4));
    let right = readable(params.codes, centre + displace(slant, place + vec2(4, 0), 4));
    return vec2(load_word(params.codes, frame, left), load_word(params.codes, frame, right));
}

// A vector of the first frame's, as this direction would have it.
fn oriented(direction: u32, vector: vec2<i32>) -> vec2<i32> {
    return select(vector, -vector, direction == 1u);
}

// The vector that pulls on a cell from one side, and what a pixel of disagreement with it costs.
fn neighbour_of(direction: u32, cell: vec2<i32>, step: vec2<i32>, gradient: vec4<i32>) -> vec3<i32> {
    let vector = vector_at(direction, cell + step);
    let weight = select(1u, CONFIRMED_WEIGHT, round_trip(direction, cell + step, vector) <= MAX_ROUND_TRIP);
    let change = round_off(change_over(gradient, step * (1 << params.cell_shift)), GRADIENT_BITS);
    return vec3(vector - change, i32(params.smoothness * weight));
}

// The shortest match of repeats that have just been found around a cell, and its pull, or zeros.
fn shortest_match(direction: u32, cell: vec2<i32>) -> vec3<i32> {
    if params.repeat_levels == 0u {
        return vec3(0);
    }
    let tiles = params.repeats[0];
    let repeat = repeat_near(tiles, centre_of(cell) >> vec2(tiles.levels_above));
    let shortest = oriented(direction, unpack_bytes(repeat).xy * (1 << tiles.levels_above));
    return vec3(shortest, select(0, i32(REPEAT_PULL), repeat != 0u));
}

// The predictor of the block in the middle of `cell`, in whole pixels of this level.
fn predictor(direction: u32, cell: vec2<i32>) -> vec2<i32> {
    let block = within((cell << vec2(params.block_shift)) + ((1 << params.block_shift) >> 1u), params.blocks);
    let quarters = unpack_vector(predictors[cell_index(0u, block, params.blocks)]);
    return oriented(direction, round_off(quarters, 2u + params.level));
}

// What lies next to the cell's own vector is left to the step.
fn enqueue(slot: u32, vector: vec2<i32>, own: vec2<i32>) {
    if any(abs(vector - own) > vec2(1)) {
        queue[atomicAdd(&queued, 1u)] = vec2(pack_vector(limited(vector)), slot);
    }
}

fn load_window(direction: u32, cell: vec2<i32>, slot: u32, gradient: vec4<i32>) {
    let slant = slant_of(gradient);
    for (var index = 0u; index < PATCHES; index++) {
        for (var row = 0u; row < 8u; row++) {
            let place = patch_corner(index) + vec2(0, i32(row));
            windows[(8u * index + row) * CELLS + slot] = slanted_run(direction, centre_of(cell), slant, place);
        }
    }
}

// Stores a cell's neighbours and queues its candidates. Leaving out a repeated one changes nothing.
fn gather(direction: u32, cell: vec2<i32>, slot: u32, model: Affine) {
    let own = vector_at(direction, cell);
    let back = way_back(direction, cell, own);
    let shortest = shortest_match(direction, cell);
    let is_shortest = shortest.z > 0 && city_length(shortest.xy - own) <= SAME_MATCH;
    var settled = city_length(own + back) <= MAX_ROUND_TRIP;
    var vectors: array<u32, 8>;
    for (var side = 0u; side < 8u; side++) {
        let pull = select(neighbour_of(direction, cell, around(side), model.gradient), shortest, shortest.z > 0 && !is_shortest);
        vectors[side] = pack_vector(pull.xy);
        neighbours[side * CELLS + slot] = vec2(vectors[side], u32(pull.z));
        settled &= (u32(pull.z) > params.smoothness) & (city_length(pull.xy - own) <= SETTLED_DISAGREEMENT);
    }
    queue[slot] = vec2(pack_vector(own), slot);
    // No later level would bring back a cell that left the shortest match for another repeat.
    if is_shortest && params.height == 0u {
        return;
    }

    for (var side = 0u; side < 8u; side++) {
        var is_new = true;
        for (var other = 0u; other < 8u; other++) {
            is_new &= (other >= side) | (vectors[other] != vectors[side]);
        }
        enqueue(slot, select(own, unpack_vector(vectors[side]), is_new), own);
    }
    if !settled {
        var slopes: array<vec2<i32>, 8>;
        for (var side = 0u; side < 8u; side++) {
            let stride = around(side) * params.stride;
            slopes[side] = 2 * vector_at(direction, cell + stride) - vector_at(direction, cell + 2 * stride);
        }
        for (var side = 0u; side < 8u; side++) {
            var is_new = true;
            for (var other = 0u; other < 8u; other++) {
                is_new &= vectors[other] != pack_vector(slopes[side]);
            }
            enqueue(slot, select(own, slopes[side], is_new), own);
        }
    }
    enqueue(slot, -back, own);
    enqueue(slot, round_off(model.vector, VECTOR_BITS), own);
    if params.has_predictors == 1u {
        enqueue(slot, predictor(direction, cell), own);
    }
}

// The cost of a vector whose window differs in so many bits, if it stays in the frame.
fn cost_of(slot: u32, centre: vec2<i32>, vector: vec2<i32>, bits: u32) -> u32 {
    var cost = select(OUTSIDE_COST, bits * (4u / PATCHES), is_inside(centre + vector, params.codes.size));
    for (var side = 0u; side < 8u; side++) {
        let neighbour = neighbours[side * CELLS + slot];
        cost += neighbour.y * min(city_length(vector - unpack_vector(neighbour.x)), MAX_DISAGREEMENT);
    }
    return cost;
}

fn bits_at(frame: u32, slot: u32, there: vec2<i32>) -> u32 {
    var bits = 0u;
    for (var index = 0u; index < PATCHES; index++) {
        var theirs = load_patch(params.codes, frame, within(there, params.codes.size) + patch_corner(index));
        for (var row = 0u; row < 8u; row++) {
            bits += differing(windows[(8u * index + row) * CELLS + slot], theirs[row]);
        }
    }
    return bits;
}

// Ten rows of twelve codes. What lies beyond the margin is used only by steps that leave the frame.
fn load_wide_patch(frame: u32, corner: vec2<i32>) -> array<vec3<u32>, 10> {
    let address = code_address(params.codes, corner);
    var words: array<vec4<u32>, 10>;
    if frame == 0u {
        for (var row = 0u; row < 10u; row++) {
            let word = address / 4u + row * params.codes.stride;
            words[row] = vec4(first_codes[word], first_codes[word + 1u], first_codes[word + 2u], first_codes[word + 3u]);
        }
    } else {
        for (var row = 0u; row < 10u; row++) {
            let word = address / 4u + row * params.codes.stride;
            words[row] = vec4(second_codes[word], second_codes[word + 1u], second_codes[word + 2u], second_codes[word + 3u]);
        }
    }
    var rows: array<vec3<u32>, 10>;
    for (var row = 0u; row < 10u; row++) {
        rows[row] = realign_rows(words[row], words[row].yzww, address % 4u).xyz;
    }
    return rows;
}

// The differing bits at the nine vectors around `there`: three rows, each from left to right.
fn bits_around(frame: u32, slot: u32, there: vec2<i32>) -> array<vec3<u32>, 3> {
    var bits = array(vec3(0u), vec3(0u), vec3(0u));
    for (var index = 0u; index < PATCHES; index++) {
        var theirs = load_wide_patch(frame, clamp(there, vec2(-1), params.codes.size) + patch_corner(index) - 1);
        for (var row = 0u; row < 8u; row++) {
            let ours = windows[(8u * index + row) * CELLS + slot];
            for (var down = 0u; down < 3u; down++) {
                let run = theirs[row + down];
                bits[down] += vec3(differing(ours, run.xy), differing(ours, skip_bytes(run, 1u).xy), differing(ours, skip_bytes(run, 2u).xy));
            }
        }
    }
    return bits;
}

fn best_step(direction: u32, slot: u32, centre: vec2<i32>, jump: vec2<i32>, jump_cost: u32) -> vec2<i32> {
    let rows = bits_around(1u - direction, slot, centre + jump);
    // In the order of `around`.
    var bits = array(rows[1].z, rows[1].x, rows[2].y, rows[0].y, rows[2].z, rows[0].x, rows[0].z, rows[2].x);
    var best = jump;
    var least_cost = jump_cost;
    for (var side = 0u; side < 8u; side++) {
        let vector = jump + around(side);
        let cost = cost_of(slot, centre, vector, bits[side]);
        if cost < least_cost && all(vector == limited(vector)) {
            best = vector;
            least_cost = cost;
        }
    }
    return best;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = cell_tile(group.xy, vec2(TILE_COLUMNS, TILE_ROWS), params.grid);
    let direction = tile.direction;
    let slot = thread % CELLS;
    let cell = cell_in(tile, TILE_COLUMNS, slot);
    let model = model_for(direction, cell);
    if thread == 0u {
        atomicStore(&queued, CELLS);
    }
    workgroupBarrier();

    if thread < CELLS {
        gather(direction, cell, slot, model);
    } else {
        atomicStore(&best_keys[slot], 0xffffffffu);
        load_window(direction, cell, slot, model.gradient);
    }
    workgroupBarrier();

    let count = atomicLoad(&queued);
    for (var index = thread; index < count; index += THREADS) {
        let owner = queue[index].y;
        let centre = centre_of(cell_in(tile, TILE_COLUMNS, owner));
        let vector = unpack_vector(queue[index].x);
        let cost = cost_of(owner, centre, vector, bits_at(1u - direction, owner, centre + vector));
        atomicMin(&best_keys[owner], cost * KEY + index);
    }
    workgroupBarrier();

    if thread < CELLS && all(cell < params.grid) {
        let key = atomicLoad(&best_keys[slot]);
        store_vector(direction, cell, best_step(direction, slot, centre_of(cell), unpack_vector(queue[key % KEY].x), key / KEY));
    }
}

// One pass in which every cell jumps to the cheapest vector that its surroundings suggest, then
// steps to the cheapest one next to that.
//
// Four threads serve a cell. Between barriers each has a task of its own, so that nothing is worked
// out twice, and threads in a row share the task and not the cell. Most cells have only their own
// vector to try and a few have twenty, so all candidates go through a queue that the whole workgroup
// matches.

const THREADS: u32 = 4u * CELLS;
// A key is a cost times this, plus the candidate's entry.
const KEY: u32 = 1u << ENTRY_BITS;

const_assert OUTSIDE_COST % 4u == 0u;

var<workgroup> best_keys: array<atomic<u32>, CELLS>;

fn cost_of(direction: u32, slot: u32, centre: vec2<i32>, vector: vec2<i32>) -> u32 {
    let bits = bits_at(1u - direction, slot, within(centre + vector, params.codes.size));
    let pull = pull_cost(pulls_at(0u, slot), vector) + pull_cost(pulls_at(1u, slot), vector);
    return pull + select(OUTSIDE_COST, bits * (4u / PATCHES), is_inside(centre + vector, params.codes.size));
}

// A square's share of the costs of the steps that lead to `places`.
fn match_costs(bits: vec4<u32>, places: Vectors) -> vec4<u32> {
    let size = vec2<u32>(params.codes.size);
    let inside = (bitcast<vec4<u32>>(places.xs) < vec4(size.x)) & (bitcast<vec4<u32>>(places.ys) < vec4(size.y));
    return select(vec4(OUTSIDE_COST / 4u), bits * (4u / PATCHES), inside);
}

// A task's share of each step's cost: a square's, and for two of them half of the neighbours' pull.
// A lane holds a straight step's, below a diagonal one's.
fn step_costs(task: u32, direction: u32, slot: u32, centre: vec2<i32>, jump: vec2<i32>) -> vec4<u32> {
    let bits = bits_around(task, 1u - direction, slot, centre + jump);
    var costs = match_costs(bits.straight, stepped(centre + jump, 0u)) + (match_costs(bits.diagonal, stepped(centre + jump, 1u)) << vec4(16u));
    if task < 2u {
        let pulls = pulls_at(task, slot);
        costs += pull_costs(pulls, stepped(jump, 0u)) + (pull_costs(pulls, stepped(jump, 1u)) << vec4(16u));
    }
    return costs;
}

// The least key of half of the steps from `jump`: a cost, above one more than the side.
fn cheapest_step(half: u32, costs: vec4<u32>, jump: vec2<i32>) -> u32 {
    let vectors = stepped(jump, half);
    let is_allowed = max(abs(vectors.xs), abs(vectors.ys)) <= vec4(params.longest);
    let keys = select(vec4(0xffffffffu), 16u * costs + 4u * half + vec4(1u, 2u, 3u, 4u), is_allowed);
    return min(min(keys.x, keys.y), min(keys.z, keys.w));
}

fn best_step(costs: vec4<u32>, jump: vec2<i32>, jump_cost: u32) -> vec2<i32> {
    let best = min(16u * jump_cost, min(cheapest_step(0u, costs & vec4(0xffffu), jump), cheapest_step(1u, costs >> vec4(16u), jump)));
    return jump + select(around((best - 1u) % 8u), vec2(0), best % 16u == 0u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = cell_tile(group.xy, vec2(PROPAGATE_COLUMNS, PROPAGATE_ROWS), params.grid);
    let direction = tile.direction;
    let slot = thread % CELLS;
    let task = thread / CELLS;
    let cell = cell_in(tile, PROPAGATE_COLUMNS, slot);
    let centre = centre_of(cell);

    if thread < RIMMED_CELLS {
        load_rimmed(tile, thread);
    }
    if task == 2u {
        slants[slot] = pack_bytes(slant_of(load_hints(direction, cell, slot)));
    } else if task == 3u {
        load_upright_window(direction, slot, centre);
        atomicStore(&best_keys[slot], 0xffffffffu);
        clear_queue(slot);
    }
    workgroupBarrier();

    if task < 2u {
        gather_neighbours(task, slot);
    } else {
        gather_slopes(task - 2u, direction, cell, slot);
    }
    slant_window(task, direction, slot, centre);
    workgroupBarrier();

    for (var batch = task; batch < BATCHES; batch += 4u) {
        enqueue(batch, slot);
    }
    workgroupBarrier();

    let count = CELLS + atomicLoad(&queued);
    for (var index = thread; index < count; index += THREADS) {
        let entry = entry_at(index);
        let owner = entry % CELLS;
        let cost = cost_of(direction, owner, centre_of(cell_in(tile, PROPAGATE_COLUMNS, owner)), candidate_at(entry));
        atomicMin(&best_keys[owner], cost * KEY + entry);
    }
    workgroupBarrier();

    let key = atomicLoad(&best_keys[slot]);
    let jump = candidate_at(key % KEY);
    // The costs take the place of a square that no other thread reads any more.
    windows[0][task][slot] = step_costs(task, direction, slot, centre, jump);
    workgroupBarrier();

    if task == 3u && all(cell < params.grid) {
        let costs = windows[0][0][slot] + windows[0][1][slot] + windows[0][2][slot] + windows[0][3][slot];
        store_vector(direction, cell, best_step(costs, jump, key / KEY));
    }
}

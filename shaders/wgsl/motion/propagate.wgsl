// One pass in which every cell jumps to the cheapest vector that its surroundings suggest, then
// steps to the cheapest one next to that. Eight threads serve a cell, one for each neighbour. Most
// suggestions are next to the cell's own vector and need no matching, so the others go through a
// queue, which keeps the threads that match them together.

@group(0) @binding(4) var<storage, read> predictors: array<u32>;

const CELLS: u32 = TILE_COLUMNS * TILE_ROWS;
const THREADS: u32 = 8u * CELLS;
// A window is matched in 8x8 patches, of eight runs each.
const PATCHES: u32 = WINDOW * WINDOW / 64u;
// The odd length spreads the cells over the memory banks.
const RUNS: u32 = 8u * PATCHES + 1u;

// The rank of a candidate breaks ties. The cell's own vector has rank 0.
const NEIGHBOUR: u32 = 1u;
const SLOPE: u32 = 9u;
const WAY_BACK: u32 = 17u;
const PREDICTOR: u32 = 18u;
const STEP: u32 = 19u;
const RANKS: u32 = 32u;

var<workgroup> windows: array<vec2<u32>, CELLS * RUNS>;
// A vector, and what a pixel of disagreement with it costs.
var<workgroup> neighbours: array<vec3<i32>, THREADS>;
var<workgroup> candidates: array<u32, CELLS * RANKS>;
// Indices into `candidates`.
var<workgroup> queue: array<u32, CELLS * STEP>;
var<workgroup> queued: atomic<u32>;
// Cost times RANKS plus rank.
var<workgroup> best_jump: array<atomic<u32>, CELLS>;
var<workgroup> best_step: array<atomic<u32>, CELLS>;

fn limited(vector: vec2<i32>) -> vec2<i32> {
    return clamp(vector, vec2(-params.longest), vec2(params.longest));
}

fn patch_corner(centre: vec2<i32>, index: u32) -> vec2<i32> {
    return centre - i32(WINDOW / 2u) + 8 * vec2<i32>(vec2(index % 2u, index / 2u));
}

fn load_run(frame: u32, start: vec2<i32>) -> vec2<u32> {
    let address = code_address(start);
    if frame == 0u {
        return skip_bytes(first_words(address / 4u), address % 4u).xy;
    }
    return skip_bytes(second_words(address / 4u), address % 4u).xy;
}

// The predictor of the block in the middle of `cell`, in whole pixels of this level.
fn predictor(direction: u32, cell: vec2<i32>) -> vec2<i32> {
    let block = within((cell << vec2(params.block_shift)) + ((1 << params.block_shift) >> 1u), params.blocks);
    let quarters = unpack_vector(predictors[cell_index(0u, block, params.blocks)]);
    let vector = (quarters + (2 << params.level)) >> vec2(2u + params.level);
    return select(vector, -vector, direction == 1u);
}

fn suggest(slot: u32, rank: u32, vector: vec2<i32>, own: vec2<i32>) {
    if any(abs(vector - own) > vec2(1)) {
        candidates[slot * RANKS + rank] = pack_vector(vector);
        queue[atomicAdd(&queued, 1u)] = slot * RANKS + rank;
    }
}

fn cost_of(group: vec2<u32>, slot: u32, vector: vec2<i32>) -> u32 {
    let there = centre_of(tile_cell(group, slot)) + vector;
    var cost = params.outside_cost;
    if in_frame(there) {
        cost = 0u;
        for (var index = 0u; index < PATCHES; index++) {
            var theirs = load_patch(1u - group.y % 2u, patch_corner(there, index));
            for (var row = 0u; row < 8u; row++) {
                cost += differing(windows[slot * RUNS + 8u * index + row], theirs[row].xy);
            }
        }
        cost *= 4u / PATCHES;
    }
    for (var index = 0u; index < 8u; index++) {
        let neighbour = neighbours[8u * slot + index];
        cost += u32(neighbour.z) * min(city_length(vector - neighbour.xy), params.max_disagreement);
    }
    return cost;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let direction = group.y % 2u;
    let slot = thread / 8u;
    let lane = thread % 8u;
    let cell = tile_cell(group.xy, slot);
    let step = around(lane);

    let own = vector_at(direction, cell);
    let neighbour = vector_at(direction, cell + step);
    let near = vector_at(direction, cell + step * params.stride);
    let far = vector_at(direction, cell + step * 2 * params.stride);
    for (var index = 0u; index < PATCHES; index++) {
        let start = patch_corner(centre_of(cell), index) + vec2(0, i32(lane));
        windows[slot * RUNS + 8u * index + lane] = load_run(direction, start);
    }
    let back = way_back(direction, cell, own);
    let weight = select(1u, params.confirmed_weight, confirmed(direction, cell + step, neighbour));
    neighbours[thread] = vec3(neighbour, i32(params.smoothness * weight));
    if lane == 0u {
        candidates[slot * RANKS] = pack_vector(own);
        queue[slot] = slot * RANKS;
        atomicStore(&best_jump[slot], 0xffffffffu);
        atomicStore(&best_step[slot], 0xffffffffu);
    }
    if thread == 0u {
        atomicStore(&queued, CELLS);
    }
    workgroupBarrier();

    let slope = limited(2 * near - far);
    var wants_neighbour = true;
    var wants_slope = true;
    var settled = city_length(own + back) <= params.max_round_trip;
    for (var index = 0u; index < 8u; index++) {
        let other = neighbours[8u * slot + index];
        // The same vector at a lower rank would win the tie.
        wants_neighbour &= (index >= lane) | any(other.xy != neighbour);
        wants_slope &= any(other.xy != slope);
        settled &= (u32(other.z) > params.smoothness) & (city_length(other.xy - own) <= params.settled_disagreement);
    }
    if wants_neighbour {
        suggest(slot, NEIGHBOUR + lane, neighbour, own);
    }
    if wants_slope && !settled {
        suggest(slot, SLOPE + lane, slope, own);
    }
    if lane == 0u {
        suggest(slot, WAY_BACK, -back, own);
        if params.guided == 1u {
            suggest(slot, PREDICTOR, limited(predictor(direction, cell)), own);
        }
    }
    workgroupBarrier();

    let count = atomicLoad(&queued);
    for (var index = thread; index < count; index += THREADS) {
        let entry = queue[index];
        let cost = cost_of(group.xy, entry / RANKS, unpack_vector(candidates[entry]));
        atomicMin(&best_jump[entry / RANKS], cost * RANKS + entry % RANKS);
    }
    workgroupBarrier();

    let jump = atomicLoad(&best_jump[slot]);
    let stepped = limited(unpack_vector(candidates[slot * RANKS + jump % RANKS]) + step);
    candidates[slot * RANKS + STEP + lane] = pack_vector(stepped);
    atomicMin(&best_step[slot], cost_of(group.xy, slot, stepped) * RANKS + STEP + lane);
    workgroupBarrier();

    if lane == 0u && all(cell < params.grid) {
        let winner = min(jump, atomicLoad(&best_step[slot]));
        store_vector(direction, cell, unpack_vector(candidates[slot * RANKS + winner % RANKS]));
    }
}

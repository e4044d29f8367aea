// A weighted vector median of each cell's own vector and the nearest confirmed one in each of eight
// directions. Eight threads serve a cell, one for each direction.

const CELLS: u32 = TILE_COLUMNS * TILE_ROWS;
const RANKS: u32 = 16u;

// A vector and its weight. Of a cell's nine, the first is its own.
var<workgroup> votes: array<vec3<i32>, 9u * CELLS>;
// Spread times RANKS plus the vote's rank. A spread is under 2^9 of weight times 2^15 pixels.
var<workgroup> best: array<atomic<u32>, CELLS>;

fn nearest_confirmed(direction: u32, cell: vec2<i32>, step: vec2<i32>, own: vec2<i32>) -> vec3<i32> {
    for (var steps = 1u; steps <= params.median_reach; steps *= 2u) {
        let other = cell + step * i32(steps);
        let vector = vector_at(direction, other);
        if confirmed(direction, other, vector) {
            return vec3(vector, i32(params.median_weight / (steps + 1u)));
        }
    }
    return vec3(own, 0);
}

fn ranked_spread(slot: u32, rank: u32) -> u32 {
    let vector = votes[9u * slot + rank].xy;
    var spread = 0u;
    for (var index = 0u; index < 9u; index++) {
        let vote = votes[9u * slot + index];
        spread += u32(vote.z) * city_length(vector - vote.xy);
    }
    return spread * RANKS + rank;
}

@compute @workgroup_size(8u * CELLS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let direction = group.y % 2u;
    let slot = thread / 8u;
    let lane = thread % 8u;
    let cell = tile_cell(group.xy, slot);

    let own = vector_at(direction, cell);
    if lane == 0u {
        let doubt = select(params.confirmed_weight, 1u, confirmed(direction, cell, own));
        votes[9u * slot] = vec3(own, i32(params.median_weight / doubt));
        atomicStore(&best[slot], 0xffffffffu);
    }
    votes[9u * slot + 1u + lane] = nearest_confirmed(direction, cell, around(lane), own);
    workgroupBarrier();

    atomicMin(&best[slot], ranked_spread(slot, 1u + lane));
    workgroupBarrier();

    if lane == 0u && all(cell < params.grid) {
        let winner = min(ranked_spread(slot, 0u), atomicLoad(&best[slot]));
        store_vector(direction, cell, votes[9u * slot + winner % RANKS].xy);
    }
}

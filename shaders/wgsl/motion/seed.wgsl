// The full search of the coarsest level. A workgroup takes one cell, and its threads share out the
// vectors.

const THREADS: u32 = 128u;

// The cost, then the vector's row and column in the search square, a byte each.
var<workgroup> best: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&best, 0xffffffffu);
    }
    workgroupBarrier();

    let direction = group.y % 2u;
    let cell = vec2<i32>(vec2(group.x, group.y / 2u));
    let centre = centre_of(cell);
    let side = 2u * params.seed_radius + 1u;
    var ours = load_patch(direction, centre - 4);
    var cheapest = 0xffffffffu;
    for (var index = thread; index < side * side; index += THREADS) {
        let place = vec2(index % side, index / side);
        let vector = vec2<i32>(place) - i32(params.seed_radius);
        var cost = params.outside_cost;
        if in_frame(centre + vector) {
            var theirs = load_patch(1u - direction, centre + vector - 4);
            cost = 0u;
            for (var row = 0u; row < 8u; row++) {
                cost += differing(ours[row].xy, theirs[row].xy);
            }
            cost *= 4u;
        }
        cost += params.seed_length_cost * city_length(vector);
        cheapest = min(cheapest, (cost << 16u) | (place.y << 8u) | place.x);
    }
    atomicMin(&best, cheapest);
    workgroupBarrier();

    if thread == 0u {
        let winner = atomicLoad(&best);
        let place = vec2(winner, winner >> 8u) & vec2(0xffu);
        store_vector(direction, cell, vec2<i32>(place) - i32(params.seed_radius));
    }
}

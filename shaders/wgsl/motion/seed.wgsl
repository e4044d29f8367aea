// The full search of the coarsest level. A workgroup takes one cell, and its threads share out the
// vectors. The winner also becomes the cell's first model.

const THREADS: u32 = 128u;

// The cost, then the vector's row and column in the search square, a byte each.
var<workgroup> best: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&best, 0xffffffffu);
    }
    workgroupBarrier();

    let tile = cell_tile(group.xy, vec2(1u), params.grid);
    let direction = tile.direction;
    let cell = tile.corner;
    let centre = centre_of(cell);
    let side = 2u * params.seed_radius + 1u;
    let window = load_patch(params.codes, direction, centre - 4);
    var cheapest = 0xffffffffu;
    for (var index = thread; index < side * side; index += THREADS) {
        let place = vec2(index % side, index / side);
        let vector = vec2<i32>(place) - i32(params.seed_radius);
        let cost = mismatch(params.codes, window, 1u - direction, centre + vector) + SEED_LENGTH_COST * city_length(vector);
        cheapest = min(cheapest, (cost << 16u) | (place.y << 8u) | place.x);
    }
    atomicMin(&best, cheapest);
    workgroupBarrier();

    if thread == 0u {
        let winner = atomicLoad(&best);
        let place = vec2(winner, winner >> 8u) & vec2(0xffu);
        let vector = vec2<i32>(place) - i32(params.seed_radius);
        store_vector(direction, cell, vector);
        let model = pack_model(Affine(vector * (1 << VECTOR_BITS), vec4(0)));
        let word = params.models.first_word + 3u * cell_index(direction, cell, params.grid);
        fields[word] = model.x;
        fields[word + 1u] = model.y;
        fields[word + 2u] = model.z;
    }
}

// The full search of the coarsest level. A workgroup takes one cell, and its threads share out the
// vectors: four in a column, whose windows start in one square of codes, use the same loads. The
// winner also becomes the cell's first model.

const THREADS: u32 = 160u;

// The cost, then the vector's row and column in the search square, a byte each.
var<workgroup> best: atomic<u32>;

// The bits in which a square differs from `upper`, and from that moved one, two and three rows into `lower`.
fn sliding_bits(ours: vec4<u32>, upper: vec4<u32>, lower: vec4<u32>) -> vec4<u32> {
    return vec4(
        differing(ours, upper),
        differing(ours, vec4(upper.yzw, lower.x)),
        differing(ours, vec4(upper.zw, lower.xy)),
        differing(ours, vec4(upper.w, lower.xyz)),
    );
}

// The same for four rows of a window, from a `corner` in the first row of a square. The last two sums
// lie above the first two, which spares registers.
fn column_bits(frame: u32, ours: Band, corner: vec2<i32>) -> vec2<u32> {
    let squares = load_squares(params.codes, frame, corner);
    let upper = skip_columns(squares.top, in_square(corner).x);
    let lower = skip_columns(squares.middle, in_square(corner).x);
    let bits = sliding_bits(ours.left, upper.left, lower.left) + sliding_bits(ours.middle, upper.middle, lower.middle);
    return bits.xy + (bits.zw << vec2(16u));
}

// The least key of the vectors from `first` to three pixels further down.
fn cheapest_of_four(direction: u32, window: Patch, centre: vec2<i32>, first: vec2<i32>) -> u32 {
    let corner = clamp(centre + first, vec2(-4), params.codes.size) - 4;
    let bits = column_bits(1u - direction, window.top, corner) + column_bits(1u - direction, window.bottom, corner + vec2(0, 4));
    var cheapest = 0xffffffffu;
    for (var down = 0u; down < 4u; down++) {
        let vector = first + vec2(0, i32(down));
        let cost = select(OUTSIDE_COST, 4u * ((bits[down % 2u] >> (down / 2u * 16u)) & 0xffffu), is_inside(centre + vector, params.codes.size)) + SEED_LENGTH_COST * city_length(vector);
        let place = bitcast<vec2<u32>>(vector + i32(params.seed_radius));
        cheapest = select(cheapest, min(cheapest, (cost << 16u) | (place.y << 8u) | place.x), place.y <= 2u * params.seed_radius);
    }
    return cheapest;
}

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
    let window = load_patch(params.codes, direction, centre - 4);
    let radius = i32(params.seed_radius);
    let first = vec2(-radius, ((centre.y - radius) & ~3) - centre.y);
    let side = 2u * params.seed_radius + 1u;
    var cheapest = 0xffffffffu;
    for (var index = thread; index < side * ((side + 6u) / 4u); index += THREADS) {
        cheapest = min(cheapest, cheapest_of_four(direction, window, centre, first + vec2<i32>(vec2(index % side, index / side * 4u))));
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

// The last step of every search: half and quarter pixels, and the distortion of the winner.
//
// A thread takes one tile, keeps the pixels around it in registers, and tries all nine positions of
// a round on it, or with three `LAYERS` of threads, one column of them. The threads of a block or part
// then share out the judging. A workgroup is `GROUP_ROWS` tiles high, which is enough that no block
// crosses its edge.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(3) var<storage, read> fields: array<u32>;
@group(0) @binding(4) var<storage, read_write> result: array<u32>;

const STRIP: u32 = 2u;
const TILES: u32 = GROUP_ROWS * GROUP_TILES;
// Positions along each axis in a round. With whole pixels there is only the distortion to find.
const POSITIONS: u32 = 1u + 2u * FRACTIONS;
const STEPS: u32 = POSITIONS * POSITIONS;
// More than any total.
const NO_TOTAL = 1i << 27u;

// For each part's first tile, the metric at each step. They are zero between rounds.
var<workgroup> sums: array<atomic<u32>, STEPS * TILES>;
// For each round and each part's first tile, the least of total * 16 + step.
var<workgroup> keys: array<atomic<u32>, 2u * TILES>;

// The block or part that a thread's tile lies in.
struct Part {
    first_tile: u32,
    // This thread's number among those of the part, and how many they are.
    member: u32,
    members: u32,
    // The vector at the whole pixel that positions are counted from.
    anchor: vec2<i32>,
    predictor: vec2<i32>,
    // Of this thread's tile.
    corner: vec2<i32>,
}

// Step 0 stays, and steps 1 to 8 are those of the diamond search's ring, in its order. Along each
// axis that order is 0, -1, 1.
fn ring(step: u32) -> vec2<i32> {
    let code = vec2<i32>(vec2(step % 3u, step / 3u));
    return (code >> vec2(1u)) - (code & vec2(1));
}

fn vector_at(part: Part, position: vec2<i32>) -> vec2<i32> {
    return part.anchor + position * (1i << params.level);
}

// A part moves no further than its macroblock may.
fn is_allowed(part: Part, vector: vec2<i32>) -> bool {
    let side = select(params.side, 16u, params.extra == EXTRA_SHAPES);
    let bounds = allowed(part.corner & vec2(-i32(side)), side);
    return all(vector == clamp(vector, vector_of(bounds.low), vector_of(bounds.high)));
}

// In quarter pixels.
fn spacing(turn: u32) -> i32 {
    return 2i >> turn;
}

// The second round starts from the first one's winner, whose total it knows.
fn first_step(turn: u32) -> u32 {
    return turn;
}

fn try_positions(part: Part, tile: Prepared, around: Surround, centre: vec2<i32>, turn: u32, layer: u32) {
    for (var x = layer % LAYERS; x < POSITIONS; x += LAYERS) {
        let rows = filter_across(around, centre.x + spacing(turn) * ring(x).x);
        for (var y = 0u; y < POSITIONS; y++) {
            let step = POSITIONS * y + x;
            if step >= first_step(turn) {
                let moved = filter_down(rows, centre.y + spacing(turn) * ring(y).x);
                atomicAdd(&sums[STEPS * part.first_tile + step], tile_sum(tile, moved));
            }
        }
    }
}

// The best position of a round and its total, given those `so_far`. Every thread must call this.
fn choose(part: Part, so_far: vec3<i32>, turn: u32) -> vec3<i32> {
    let slot = turn * TILES + part.first_tile;
    workgroupBarrier();
    for (var step = first_step(turn) + part.member; step < STEPS; step += part.members) {
        let sum = atomicExchange(&sums[STEPS * part.first_tile + step], 0u);
        let vector = vector_at(part, so_far.xy + spacing(turn) * ring(step));
        if step == 0u || is_allowed(part, vector) {
            let total = rounded(sum) + vector_cost(vector, part.predictor);
            atomicMin(&keys[slot], 16u * total + step);
        }
    }
    workgroupBarrier();
    let key = min(atomicLoad(&keys[slot]), 16u * u32(so_far.z));
    return vec3(so_far.xy + spacing(turn) * ring(key & 15u), i32(key >> 4u));
}

@compute @workgroup_size(GROUP_TILES, GROUP_ROWS, LAYERS)
fn main(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let corner = 4 * vec2<i32>(id.xy);
    let cell = cell_at(params.input, corner);
    let index = cell_index(params.input, cell);
    let found = unpack_vector(fields[params.input.vectors + index]);
    let start = found >> vec2(params.level);
    // Only a vector that is to be measured as it is can have a fraction.
    let centre = select(start & vec2(3), vec2(0), FRACTIONS == 1u);
    // The pixels come first, since loading them takes many registers.
    let around = load_surround(corner + (start >> vec2(2u)));
    let tile = prepare(source_tile(corner));
    var part: Part;
    part.anchor = found - centre * (1i << params.level);
    part.predictor = unpack_vector(fields[params.input.second + index]);
    // In tiles.
    var size = vec2(params.side / 4u);
    var extra = 0u;
    if params.extra != EXTRA_NONE {
        extra = fields[params.input.third + index];
    }
    if params.extra == EXTRA_SHAPES {
        size = shape_tiles(extra);
    }
    part.corner = corner;
    let within = id.xy & (size - 1u);
    part.first_tile = thread % TILES - within.y * GROUP_TILES - within.x;
    part.member = (id.z * size.y + within.y) * size.x + within.x;
    part.members = LAYERS * size.y * size.x;
    for (var turn = 0u; turn < STEPS / LAYERS; turn++) {
        atomicStore(&sums[turn * LAYERS * TILES + thread], 0u);
    }
    if id.z == 0u {
        atomicStore(&keys[thread], 0xffffffffu);
        atomicStore(&keys[TILES + thread], 0xffffffffu);
    }

    workgroupBarrier();
    try_positions(part, tile, around, centre, 0u, id.z);
    var best = choose(part, vec3(centre, NO_TOTAL), 0u);
    if FRACTIONS == 1u && params.finest_step == 1u {
        try_positions(part, tile, around, best.xy, 1u, id.z);
        best = choose(part, best, 1u);
    }

    let writes = id.z == 0u && all(vec2<u32>(cell) < params.output.grid);
    if writes && params.prediction != 0u {
        // Naming the one position that was tried lets a compiler keep its tile, and not all of `around`.
        let position = select(centre, best.xy, FRACTIONS == 1u);
        let predicted = filter_down(filter_across(around, position.x), position.y);
        let stride = params.output.grid.x * params.side / 4u;
        for (var y = 0u; y < 4u; y++) {
            result[params.prediction + (4u * id.y + y) * stride + id.x] = predicted[y];
        }
    }
    if writes && all((corner & vec2(i32(params.side) - 1)) == vec2(0)) {
        let at = cell_index(params.output, cell);
        let vector = vector_at(part, best.xy);
        result[params.output.vectors + at] = pack_vector(vector);
        result[params.output.second + at] = u32(best.z) - vector_cost(vector, part.predictor);
        if params.extra != EXTRA_NONE {
            result[params.output.third + at] = extra;
        }
        if params.output.costs != 0u {
            result[params.output.costs + at] = u32(best.z);
            result[params.output.predictors + at] = pack_vector(cheapest_vector(part.predictor));
        }
    }
}

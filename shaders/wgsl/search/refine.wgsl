// The last step of every search: half and quarter pixels, and the distortion of the winner.
//
// A thread takes one tile, keeps the pixels around it in registers, and tries all nine positions of
// a round on it. The threads of a block or part then share out the adding up. A workgroup is
// `GROUP_ROWS` tiles high, which is enough that no block crosses its edge.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(3) var<storage, read> fields: array<u32>;
@group(0) @binding(4) var<storage, read_write> result: array<u32>;

const STRIP: u32 = 2u;
const THREADS: u32 = GROUP_ROWS * GROUP_TILES;
// Positions along each axis in a round. With whole pixels there is only the distortion to find.
const POSITIONS: u32 = 1u + 2u * FRACTIONS;
// Odd, so that threads which add up different positions read different memory banks.
const PITCH: u32 = THREADS + 1u;

var<workgroup> sums: array<u32, POSITIONS * POSITIONS * PITCH>;
// For each round and each part's first thread, the least of total * 16 + step.
var<workgroup> keys: array<atomic<u32>, 2u * THREADS>;

// The block or part that a thread's tile lies in.
struct Part {
    // In tiles.
    size: vec2<u32>,
    first_thread: u32,
    // This thread's number among those of the part.
    member: u32,
    // The vector at the whole pixel that positions are counted from.
    anchor: vec2<i32>,
    predictor: vec2<i32>,
    allowed: Bounds,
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

fn try_positions(tile: Prepared, around: Surround, centre: vec2<i32>, spacing: i32, thread: u32) {
    for (var x = 0u; x < POSITIONS; x++) {
        let rows = filter_across(around, centre.x + spacing * ring(x).x);
        for (var y = 0u; y < POSITIONS; y++) {
            let moved = filter_down(rows, centre.y + spacing * ring(y).x);
            sums[(POSITIONS * y + x) * PITCH + thread] = tile_sum(tile, moved);
        }
    }
}

// The best position of a round, and its total. Every thread must call this.
fn choose(part: Part, centre: vec2<i32>, spacing: i32, turn: u32) -> vec3<i32> {
    let slot = turn * THREADS + part.first_thread;
    workgroupBarrier();
    for (var step = part.member; step < POSITIONS * POSITIONS; step += part.size.x * part.size.y) {
        var sum = 0u;
        for (var y = 0u; y < part.size.y; y++) {
            for (var x = 0u; x < part.size.x; x++) {
                sum += sums[step * PITCH + part.first_thread + y * GROUP_TILES + x];
            }
        }
        let vector = vector_at(part, centre + spacing * ring(step));
        let inside = clamp(vector, vector_of(part.allowed.low), vector_of(part.allowed.high));
        if step == 0u || all(inside == vector) {
            let total = rounded(sum) + vector_cost(vector, part.predictor);
            atomicMin(&keys[slot], 16u * total + step);
        }
    }
    workgroupBarrier();
    let key = atomicLoad(&keys[slot]);
    return vec3(centre + spacing * ring(key & 15u), i32(key >> 4u));
}

@compute @workgroup_size(GROUP_TILES, GROUP_ROWS)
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
    var part: Part;
    part.anchor = found - centre * (1i << params.level);
    part.predictor = unpack_vector(fields[params.input.second + index]);
    part.size = vec2(params.side / 4u);
    var extra = 0u;
    if params.extra != EXTRA_NONE {
        extra = fields[params.input.third + index];
    }
    if params.extra == EXTRA_SHAPES {
        part.size = shape_tiles(extra);
    }
    // A part moves no further than its macroblock may.
    let side = select(params.side, 16u, params.extra == EXTRA_SHAPES);
    part.allowed = allowed(corner & vec2(-i32(side)), side);
    let within = id.xy & (part.size - 1u);
    part.first_thread = thread - within.y * GROUP_TILES - within.x;
    part.member = within.y * part.size.x + within.x;
    atomicStore(&keys[thread], 0xffffffffu);
    atomicStore(&keys[THREADS + thread], 0xffffffffu);

    let tile = prepare(source_tile(corner));
    let around = load_surround(corner + (start >> vec2(2u)));
    try_positions(tile, around, centre, 2, thread);
    var best = choose(part, centre, 2, 0u);
    if FRACTIONS == 1u && params.finest_step == 1u {
        try_positions(tile, around, best.xy, 1, thread);
        best = choose(part, best.xy, 1, 1u);
    }

    let starts_cell = all((corner & vec2(i32(params.side) - 1)) == vec2(0));
    if starts_cell && all(vec2<u32>(cell) < params.output.grid) {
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

// The last step of the lookahead: intra and bi-predicted costs, vector costs, and each block's best.
//
// A workgroup takes a row of blocks. A column of its threads takes one tile, and shares out the
// intra modes and the pairs of references. One thread for each block then adds up and chooses.
// `reference` holds the scaled frame as each reference predicts it.

@group(0) @binding(0) var<uniform> params: LookaheadParams;
@group(0) @binding(3) var<storage, read_write> result: array<u32>;

const STRIP: u32 = 1u;
const COLUMNS: u32 = 4u * BLOCKS;
const ROWS: u32 = MODES / 2u;
const THREADS: u32 = COLUMNS * ROWS;

// Each tile's SATD in each mode, then for each pair.
var<workgroup> sums: array<u32, (MODES + MAX_PAIRS) * COLUMNS>;

// Where block `at` lies in one of the result's lists.
fn place(list: u32, at: u32) -> u32 {
    return list * params.grid.x * params.grid.y + at;
}

fn reference_place(index: u32, list: u32, at: u32) -> u32 {
    return place(FIRST_REFERENCE_LIST + LISTS_PER_REFERENCE * index + list, at);
}

// The indices of a pair's two references.
fn members(pair: u32) -> vec2<u32> {
    return vec2<u32>(unpack_vector(params.pairs[pair >> 2u][pair & 3u]));
}

// A set of references has one bit for each.
fn pair_set(pair: u32) -> u32 {
    return (1u << members(pair).x) | (1u << members(pair).y);
}

fn are_present(references: u32) -> bool {
    return (params.present & references) == references;
}

fn predicted_tile(index: u32, corner: vec2<u32>) -> vec4<u32> {
    let rows = 8u * params.grid.y * index + corner.y + vec4(0u, 1u, 2u, 3u);
    let at = rows * 2u * params.grid.x + corner.x / 4u;
    return vec4(reference[at.x], reference[at.y], reference[at.z], reference[at.w]);
}

// The mean of each two pixels, rounded up.
fn mean_tile(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> {
    return (a | b) - (((a ^ b) & vec4(0xfefefefeu)) >> vec4(1u));
}

fn block_sum(row: u32, slot: u32) -> u32 {
    let at = row * COLUMNS + 4u * slot;
    return sums[at] + sums[at + 1u] + sums[at + 2u] + sums[at + 3u];
}

fn found_vector(index: u32, at: u32) -> vec2<i32> {
    return unpack_vector(result[reference_place(index, VECTORS, at)]);
}

// What an encoder would predict a block's vector to be, from those that it has coded already.
fn predictor_of(index: u32, block: vec2<u32>, at: u32) -> vec2<i32> {
    if at == 0u {
        return vec2(0);
    }
    if block.y == 0u {
        return found_vector(index, at - 1u);
    }
    let up = at - params.grid.x;
    let left = select(up, at - 1u, block.x > 0u);
    let up_right = select(up, up + 1u, block.x + 1u < params.grid.x);
    return median(found_vector(index, left), found_vector(index, up), found_vector(index, up_right));
}

// Writes a block's costs. `best` is a cost, and the set of references that gives it.
fn choose(slot: u32, block: vec2<u32>) {
    let at = block.y * params.grid.x + block.x;
    var intra_key = MISSING;
    for (var mode = 0u; mode < MODES; mode++) {
        intra_key = min(intra_key, 16u * block_sum(mode, slot) + mode);
    }
    var best = vec2(intra_key / 16u + params.lambda * INTRA_BITS, 0u);
    result[place(INTRA_COSTS, at)] = best.x;
    result[place(INTRA_MODES, at)] = intra_key % 16u;

    var vector_costs = vec4(0u);
    for (var index = 0u; index < params.reference_count; index++) {
        var cost = MISSING;
        if are_present(1u << index) {
            let predictor = predictor_of(index, block, at);
            let vector_cost = params.lambda * code_bits(found_vector(index, at) - predictor);
            vector_costs += select(vec4(0u), vec4(vector_cost), vec4(0u, 1u, 2u, 3u) == vec4(index));
            cost = result[reference_place(index, DISTORTIONS, at)] + vector_cost;
            result[reference_place(index, PREDICTORS, at)] = pack_vector(predictor);
        }
        result[reference_place(index, COSTS, at)] = cost;
        best = select(best, vec2(cost, 1u << index), cost < best.x);
    }
    for (var pair = 0u; pair < params.pair_count; pair++) {
        var cost = MISSING;
        if are_present(pair_set(pair)) {
            let both = members(pair);
            cost = block_sum(MODES + pair, slot) + vector_costs[both.x] + vector_costs[both.y];
        }
        result[reference_place(params.reference_count, pair, at)] = cost;
        best = select(best, vec2(cost, pair_set(pair)), cost < best.x);
    }
    result[place(BEST_COSTS, at)] = best.x;
    result[place(BEST_REFERENCES, at)] = best.y;
}

@compute @workgroup_size(COLUMNS, ROWS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let first_block = vec2(group.x * BLOCKS, group.y);
    let slot = id.x / 4u;
    let within = 4u * vec2(id.x & 1u, (id.x >> 1u) & 1u);
    let corner = 8u * vec2(min(first_block.x + slot, params.grid.x - 1u), group.y) + within;
    let tile = source_tile(vec2<i32>(corner));
    load_edges(vec2<i32>(first_block), thread);
    workgroupBarrier();

    for (var mode = id.y; mode < MODES; mode += ROWS) {
        let predicted = intra_tile(slot, vec2<i32>(within), mode);
        sums[mode * COLUMNS + id.x] = satd(within_squares(tile, predicted));
    }
    for (var pair = id.y; pair < params.pair_count; pair += ROWS) {
        let both = members(pair);
        let predicted = mean_tile(predicted_tile(both.x, corner), predicted_tile(both.y, corner));
        sums[(MODES + pair) * COLUMNS + id.x] = satd(within_squares(tile, predicted));
    }
    workgroupBarrier();

    if thread < BLOCKS && first_block.x + thread < params.grid.x {
        choose(thread, first_block + vec2(thread, 0u));
    }
}

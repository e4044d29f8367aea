// The last step of the lookahead: bi-predicted costs, vector costs, and each block's best.
//
// A thread averages its tile for every pair of references. One thread for each block then adds up and
// chooses. `reference` holds what the searches found: each one's vectors and distortions, and then, if
// there are pairs, the scaled frame as each predicts it.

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
    let at = place(2u * params.reference_count, 0u) + rows * 2u * params.grid.x + corner.x / 4u;
    return vec4(reference[at.x], reference[at.y], reference[at.z], reference[at.w]);
}

// The mean of each two pixels, rounded up.
fn mean_tile(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> {
    return (a | b) - (((a ^ b) & vec4(0xfefefefeu)) >> vec4(1u));
}

fn found_vector(index: u32, at: u32) -> vec2<i32> {
    return unpack_vector(reference[place(2u * index, at)]);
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
    var best = vec2(result[place(INTRA_COSTS, at)], 0u);
    var vector_costs = vec4(0u);
    for (var index = 0u; index < params.reference_count; index++) {
        var cost = MISSING;
        if are_present(1u << index) {
            let predictor = predictor_of(index, block, at);
            let vector_cost = params.lambda * code_bits(found_vector(index, at) - predictor);
            vector_costs += select(vec4(0u), vec4(vector_cost), vec4(0u, 1u, 2u, 3u) == vec4(index));
            let distortion = reference[place(2u * index + 1u, at)];
            cost = distortion + vector_cost;
            result[reference_place(index, VECTORS, at)] = pack_vector(found_vector(index, at));
            result[reference_place(index, DISTORTIONS, at)] = distortion;
            result[reference_place(index, PREDICTORS, at)] = pack_vector(predictor);
        }
        result[reference_place(index, COSTS, at)] = cost;
        best = select(best, vec2(cost, 1u << index), cost < best.x);
    }
    for (var pair = 0u; pair < params.pair_count; pair++) {
        var cost = MISSING;
        if are_present(pair_set(pair)) {
            let both = members(pair);
            cost = block_sum(pair, slot) + vector_costs[both.x] + vector_costs[both.y];
        }
        result[reference_place(params.reference_count, pair, at)] = cost;
        best = select(best, vec2(cost, pair_set(pair)), cost < best.x);
    }
    result[place(BEST_COSTS, at)] = best.x;
    result[place(BEST_REFERENCES, at)] = best.y;
}

@compute @workgroup_size(COLUMNS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_of(group.xy, thread);
    for (var pair = 0u; pair < params.pair_count; pair++) {
        let both = members(pair);
        let predicted = mean_tile(predicted_tile(both.x, corner), predicted_tile(both.y, corner));
        sums[pair * COLUMNS + thread] = tile_sum(prepare(source_tile(vec2<i32>(corner))), predicted);
    }
    workgroupBarrier();

    let block = vec2(group.x * BLOCKS + thread, group.y);
    if thread < BLOCKS && block.x < params.grid.x {
        choose(thread, block);
    }
}

// Fits each cell's affine model to the trusted matches on eight rays around it. A thread keeps one
// ray's samples. Threads in a row share the ray and not the cell, so their loads are neighbours and
// their atomics never collide.

@group(0) @binding(0) var<uniform> params: FitParams;
@group(0) @binding(1) var<storage, read_write> fields: array<u32>;
@group(0) @binding(2) var<storage, read> matches: array<vec2<u32>>;

const CELLS: u32 = FIT_COLUMNS * FIT_ROWS;
// A relative miss of one tolerance.
const TOLERANCE: u32 = 64u;
const MOMENTS: u32 = 12u;
// Each ring's distance, weight and inverse tolerance, from the lowest bit up in fields of ten.
const PACKED_RINGS = array(RING_0, RING_1, RING_2, RING_3, RING_4, RING_5, RING_6, RING_7);
const RINGS: u32 = 8u;

// Entry `rank * CELLS + slot` is a packed model. Rank 0 is the cell's own, and rank 1 + ray a ray's.
var<workgroup> candidates: array<vec3<u32>, 9u * CELLS>;
var<workgroup> scores: array<atomic<u32>, 9u * CELLS>;
// A bit for each rank over 0 that differs from all before it.
var<workgroup> distinct: array<atomic<u32>, CELLS>;
var<workgroup> total_weights: array<atomic<u32>, CELLS>;
var<workgroup> moments: array<atomic<i32>, MOMENTS * CELLS>;

// This thread's samples. A cell's weights sum to under 2^23.
var<private> vectors: array<vec2<i32>, RINGS>;
var<private> weights: array<u32, RINGS>;

fn ring_field(ring: u32, field: u32) -> u32 {
    return (PACKED_RINGS[ring] >> (10u * field)) & 1023u;
}

fn distance_of(ring: u32) -> i32 {
    return i32(ring_field(ring, 0u));
}

fn match_model(index: u32) -> Affine {
    return Affine(match_vector(matches[index]), unpack_bytes(matches[match_count(params.grid) + index / 2u][index % 2u]));
}

// Loads a ray's samples, and returns how far away the heaviest candidate among them is, or 0.
fn load_ray(direction: u32, cell: vec2<i32>, step: vec2<i32>) -> i32 {
    let own = cell_index(direction, cell, params.grid);
    let grey = match_grey(matches[own]);
    var heaviest = 0;
    var most = 0u;
    for (var ring = 0u; ring < RINGS; ring++) {
        let other = cell + step * distance_of(ring);
        let exists = is_inside(other, params.grid);
        let words = matches[own + u32(select(0, step.y * params.grid.x + step.x, exists) * distance_of(ring))];
        let halvings = min(u32(abs(match_grey(words) - grey)) / GREY_STEP, 8u);
        let weight = select(0u, ((match_trust(words) * ring_field(ring, 1u)) << 3u) >> halvings, exists);
        vectors[ring] = match_vector(words);
        weights[ring] = weight;
        if ring >= FIRST_CANDIDATE_RING && weight > most {
            heaviest = distance_of(ring);
            most = weight;
        }
    }
    return heaviest;
}

// How a model's vector changes with each step along a ray, in 1/64 px.
fn slope_along(model: Affine, step: vec2<i32>) -> vec2<i32> {
    return change_over(model.gradient, step) * params.quarter_cell;
}

fn miss_at(ring: u32, vector: vec2<i32>, slope: vec2<i32>) -> vec2<i32> {
    return vectors[ring] - vector - slope * distance_of(ring);
}

// In 1/64 of the ring's tolerance. A miss is under 2^22, so the product is under 2^31.
fn relative(ring: u32, miss: vec2<i32>) -> u32 {
    return (city_length(miss) * ring_field(ring, 2u)) >> 10u;
}

fn ray_score(model: Affine, step: vec2<i32>) -> u32 {
    let slope = slope_along(model, step);
    var score = 0u;
    for (var ring = 0u; ring < RINGS; ring++) {
        score += weights[ring] * min(relative(ring, miss_at(ring, model.vector, slope)), 2u * TOLERANCE);
    }
    return score;
}

// Turns the samples into misses of `model`, whose weights fade to nothing at four tolerances.
fn weigh_misses(model: Affine, step: vec2<i32>) -> u32 {
    let slope = slope_along(model, step);
    var total = 0u;
    for (var ring = 0u; ring < RINGS; ring++) {
        vectors[ring] = miss_at(ring, model.vector, slope);
        // Each of these is in 1/256, so a cell's total is under 2^31.
        let nearness = 4u * TOLERANCE - min(relative(ring, vectors[ring]), 4u * TOLERANCE);
        let squared = (nearness * nearness) >> 8u;
        weights[ring] *= (squared * squared) >> 8u;
        total += weights[ring];
    }
    return total;
}

fn add_pair(slot: u32, pair: u32, values: vec2<i32>) {
    atomicAdd(&moments[2u * pair * CELLS + slot], values.x);
    atomicAdd(&moments[(2u * pair + 1u) * CELLS + slot], values.y);
}

fn load_pair(slot: u32, pair: u32) -> vec2<i32> {
    return vec2(atomicLoad(&moments[2u * pair * CELLS + slot]), atomicLoad(&moments[(2u * pair + 1u) * CELLS + slot]));
}

// Along a ray every place is a multiple of `step`, so seven sums give all twelve moments.
fn add_moments(slot: u32, step: vec2<i32>, excess_bits: u32) {
    var powers = vec3(0);
    var miss = vec2(0);
    var far_miss = vec2(0);
    for (var ring = 0u; ring < RINGS; ring++) {
        let weight = i32(weights[ring] >> excess_bits);
        let far = weight * distance_of(ring);
        powers += vec3(weight, far, far * distance_of(ring));
        miss += weight * vectors[ring];
        far_miss += far * vectors[ring];
    }
    add_pair(slot, 0u, vec2(powers.x, powers.z * step.x * step.y));
    add_pair(slot, 1u, powers.y * step);
    add_pair(slot, 2u, powers.z * step * step);
    add_pair(slot, 3u, miss);
    add_pair(slot, 4u, far_miss * step.x);
    add_pair(slot, 5u, far_miss * step.y);
}

fn load_moments(slot: u32) -> Moments {
    let weight_and_xy = load_pair(slot, 0u);
    let squares = load_pair(slot, 2u);
    return Moments(
        weight_and_xy.x, load_pair(slot, 1u), squares.x, weight_and_xy.y, squares.y,
        load_pair(slot, 3u), load_pair(slot, 4u), load_pair(slot, 5u),
    );
}

// Rounds to a step of 2^`shift` quarters on this level, halves towards zero, and gives full-size quarter pixels.
fn block_vector(vector: vec2<i32>, shift: u32) -> vec2<i32> {
    let bits = VECTOR_BITS - 2u + shift;
    let steps = sign(vector) * ((abs(vector) + (1 << (bits - 1u)) - 1) >> vec2(bits));
    return steps * (1 << (shift + params.level));
}

fn store(index: u32, model: Affine, matched: vec2<i32>) {
    if params.stores_models == 1u {
        let words = pack_model(model);
        fields[params.models + 3u * index] = words.x;
        fields[params.models + 3u * index + 1u] = words.y;
        fields[params.models + 3u * index + 2u] = words.z;
    }
    if params.is_last == 1u {
        fields[params.vectors + index] = pack_vector(block_vector(model.vector, params.subpel_shift));
        if params.keeps_quarters == 1u {
            fields[index] = pack_vector(block_vector(model.vector, 0u));
        }
        // The match's confidence halves for each pixel between it and the model.
        fields[params.confidences + index] >>= min(city_length(model.vector - matched) >> VECTOR_BITS, 8u);
    }
}

@compute @workgroup_size(8u * CELLS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = cell_tile(group.xy, vec2(FIT_COLUMNS, FIT_ROWS), params.grid);
    let direction = tile.direction;
    let slot = thread % CELLS;
    let ray = thread / CELLS;
    let step = around(ray);
    let place = cell_in(tile, FIT_COLUMNS, slot);
    let cell = within(place, params.grid);

    // A ray without a candidate gives the cell's own model again.
    let offset = step * load_ray(direction, cell, step);
    let candidate = carried(match_model(cell_index(direction, cell + offset, params.grid)), -4 * params.quarter_cell * offset);
    let own = match_model(cell_index(direction, cell, params.grid));
    candidates[CELLS + thread] = pack_model(candidate);
    atomicStore(&scores[CELLS + thread], 0u);
    atomicStore(&moments[thread], 0);
    atomicStore(&moments[(MOMENTS - 8u) * CELLS + thread], 0);
    if ray == 0u {
        candidates[slot] = pack_model(own);
        atomicStore(&scores[slot], 0u);
        atomicStore(&distinct[slot], 0u);
        atomicStore(&total_weights[slot], 0u);
    }
    workgroupBarrier();

    var is_distinct = true;
    for (var rank = 0u; rank <= ray; rank++) {
        is_distinct &= city_length(unpack_model(candidates[rank * CELLS + slot]).vector - candidate.vector) >= SAME_MODEL;
    }
    if is_distinct {
        atomicOr(&distinct[slot], 2u << ray);
    }
    workgroupBarrier();

    // Without rivals, the cell's own model needs no score.
    let rivals = atomicLoad(&distinct[slot]);
    for (var ranks = rivals | u32(rivals != 0u); ranks != 0u; ranks &= ranks - 1u) {
        let entry = firstTrailingBit(ranks) * CELLS + slot;
        atomicAdd(&scores[entry], ray_score(unpack_model(candidates[entry]), step));
    }
    workgroupBarrier();

    var best = slot;
    for (var ranks = rivals; ranks != 0u; ranks &= ranks - 1u) {
        let entry = firstTrailingBit(ranks) * CELLS + slot;
        best = select(best, entry, atomicLoad(&scores[entry]) < atomicLoad(&scores[best]));
    }
    var model = unpack_model(candidates[best]);
    atomicAdd(&total_weights[slot], weigh_misses(model, step));
    workgroupBarrier();

    let total = atomicLoad(&total_weights[slot]);
    add_moments(slot, step, max(32u - countLeadingZeros(total), WEIGHT_BITS) - WEIGHT_BITS);
    workgroupBarrier();

    if ray == 0u && all(place == cell) {
        if total > 0u {
            model = corrected(load_moments(slot), model, params.quarter_cell);
        }
        model.vector = clamp(model.vector, vec2(-params.longest), vec2(params.longest));
        store(cell_index(direction, cell, params.grid), model, own.vector);
    }
}

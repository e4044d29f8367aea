// Gathers the vectors that a workgroup's cells may jump to, and queues those that are worth matching.
//
// Workgroup memory is packed tightly, as it limits how many workgroups run together. On an H100 a
// 1080p search takes 361 us with 14 KB, 334 with 8.2 and about 332 with 6.6.

@group(0) @binding(4) var<storage, read> predictors: array<u32>;

const CELLS: u32 = PROPAGATE_COLUMNS * PROPAGATE_ROWS;
// The tile with a rim of one cell.
const RIMMED_COLUMNS: u32 = PROPAGATE_COLUMNS + 2u;
const RIMMED_CELLS: u32 = RIMMED_COLUMNS * (PROPAGATE_ROWS + 2u);

// Candidates come in batches of four, in the order that breaks ties: two of neighbours, two of slopes,
// and one of the way back, the model and the predictor. The last lane holds the cell's own vector,
// which goes before them all.
const SLOPE_BATCH: u32 = 2u;
const LAST_BATCH: u32 = 4u;
const BATCHES: u32 = 5u;
const BACK_LANE: u32 = 0u;
const MODEL_LANE: u32 = 1u;
const PREDICTOR_LANE: u32 = 2u;
const OWN_LANE: u32 = 3u;

// Flags above the four weights of half of a cell's neighbours, which take four bits each. Where both
// halves have it, the first bars the cell from trying its slopes and the second from any jump.
const SETTLED: u32 = 1u << 16u;
const HELD: u32 = 1u << 17u;
const_assert REPEAT_PULL < 16u;
// No packed vector has this value.
const NO_REPEAT: u32 = 0x8000u;

const ENTRY_BITS: u32 = 10u;
const ENTRIES_PER_WORD: u32 = 3u;
const QUEUE_WORDS: u32 = (4u * BATCHES - 1u) * CELLS / ENTRIES_PER_WORD + 1u;

// A packed vector whose x is doubled, plus 1 if the opposite direction confirms it.
var<workgroup> rimmed: array<u32, RIMMED_CELLS>;
// A cell's slot is the last index of all these. Gradients and vectors are packed.
var<workgroup> gradients: array<u32, CELLS>;
var<workgroup> shortest_matches: array<u32, CELLS>;
var<workgroup> weights_and_bars: array<array<u32, CELLS>, 2>;
var<workgroup> candidates: array<array<array<u32, CELLS>, 4>, BATCHES>;
// An entry is a candidate's place in the order of ties, times CELLS, plus its cell's slot. The cells'
// own vectors, which are always matched, are left out.
var<workgroup> queue: array<atomic<u32>, QUEUE_WORDS>;
var<workgroup> queued: atomic<u32>;

fn pulls_at(half: u32, slot: u32) -> Pulls {
    let weights = (vec4(weights_and_bars[half][slot]) >> vec4(0u, 4u, 8u, 12u)) & vec4(15u);
    return Pulls(unpack_four(batch_at(half, slot)), vec4<i32>(weights));
}

fn batch_at(batch: u32, slot: u32) -> vec4<u32> {
    return vec4(candidates[batch][0][slot], candidates[batch][1][slot], candidates[batch][2][slot], candidates[batch][3][slot]);
}

fn store_batch(batch: u32, slot: u32, vectors: Vectors) {
    let words = pack_four(vectors);
    for (var lane = 0u; lane < 4u; lane++) {
        candidates[batch][lane][slot] = words[lane];
    }
}

fn candidate_at(entry: u32) -> vec2<i32> {
    // Place 0, the cell's own vector, wraps round to the last lane.
    let index = min(entry / CELLS - 1u, 4u * LAST_BATCH + OWN_LANE);
    return clamp(unpack_vector(candidates[index / 4u][index % 4u][entry % CELLS]), vec2(-params.longest), vec2(params.longest));
}

fn load_rimmed(tile: CellTile, index: u32) {
    let place = vec2<i32>(vec2(index % RIMMED_COLUMNS, index / RIMMED_COLUMNS)) - 1;
    let vector = vector_at(tile.direction, tile.corner + place);
    let back = way_back(tile.direction, tile.corner + place, vector);
    rimmed[index] = pack_vector(vec2(2 * vector.x + i32(city_length(vector + back) <= MAX_ROUND_TRIP), vector.y));
    if is_inside(place, vec2<i32>(vec2(PROPAGATE_COLUMNS, PROPAGATE_ROWS))) {
        let slot = u32(place.y) * PROPAGATE_COLUMNS + u32(place.x);
        candidates[LAST_BATCH][OWN_LANE][slot] = pack_vector(vector);
        candidates[LAST_BATCH][BACK_LANE][slot] = pack_vector(-back);
    }
}

// A vector of the first frame's, as this direction would have it.
fn oriented(direction: u32, vector: vec2<i32>) -> vec2<i32> {
    return select(vector, -vector, direction == 1u);
}

// Only repeats that have just been found count.
fn shortest_match(direction: u32, cell: vec2<i32>) -> u32 {
    if params.repeat_levels == 0u {
        return NO_REPEAT;
    }
    let tiles = params.repeats[0];
    let repeat = repeat_near(tiles, centre_of(cell) >> vec2(tiles.levels_above));
    let shortest = oriented(direction, unpack_bytes(repeat).xy * (1 << tiles.levels_above));
    return select(NO_REPEAT, pack_vector(shortest), repeat != 0u);
}

// The predictor of the block in the middle of `cell`, in whole pixels of this level.
fn predictor(direction: u32, cell: vec2<i32>) -> vec2<i32> {
    let block = within((cell << vec2(params.block_shift)) + ((1 << params.block_shift) >> 1u), params.blocks);
    let quarters = unpack_vector(predictors[cell_index(0u, block, params.blocks)]);
    return oriented(direction, round_off(quarters, 2u + params.level));
}

// Stores what the model, the predictors and the repeats say of a cell, and returns the model's gradient.
fn load_hints(direction: u32, cell: vec2<i32>, slot: u32) -> vec4<i32> {
    let model = model_for(direction, cell);
    shortest_matches[slot] = shortest_match(direction, cell);
    gradients[slot] = pack_bytes(model.gradient);
    let modelled = pack_vector(round_off(model.vector, VECTOR_BITS));
    candidates[LAST_BATCH][MODEL_LANE][slot] = modelled;
    candidates[LAST_BATCH][PREDICTOR_LANE][slot] = modelled;
    if params.has_predictors == 1u {
        candidates[LAST_BATCH][PREDICTOR_LANE][slot] = pack_vector(predictor(direction, cell));
    }
    return model.gradient;
}

// Stores half of a cell's neighbours, carried to it along its gradient, as pulls and as candidates.
fn gather_neighbours(half: u32, slot: u32) {
    let steps = four_steps(half);
    let middle = (slot / PROPAGATE_COLUMNS + 1u) * RIMMED_COLUMNS + slot % PROPAGATE_COLUMNS + 1u;
    let places = vec4<u32>(i32(middle) + steps.ys * i32(RIMMED_COLUMNS) + steps.xs);
    let words = vec4(rimmed[places.x], rimmed[places.y], rimmed[places.z], rimmed[places.w]);
    let over_cell = unpack_bytes(gradients[slot]) << vec4(params.cell_shift);
    var vectors = unpack_four(words);
    vectors.xs >>= vec4(1u);
    vectors.xs -= (over_cell.x * steps.xs + over_cell.z * steps.ys + UNIT / 2) >> vec4(GRADIENT_BITS);
    vectors.ys -= (over_cell.y * steps.xs + over_cell.w * steps.ys + UNIT / 2) >> vec4(GRADIENT_BITS);
    var weights = select(vec4(1u), vec4(CONFIRMED_WEIGHT), (words & vec4(1u)) == vec4(1u)) * params.smoothness;

    let own = unpack_vector(candidates[LAST_BATCH][OWN_LANE][slot]);
    var bar = 0u;
    if shortest_matches[slot] != NO_REPEAT {
        let shortest = unpack_vector(shortest_matches[slot]);
        if city_length(shortest - own) > SAME_MATCH {
            vectors = Vectors(vec4(shortest.x), vec4(shortest.y));
            weights = vec4(REPEAT_PULL);
        } else if params.height == 0u {
            // No later level would bring back a cell that left the shortest match for another repeat.
            bar = HELD;
        }
    }
    let agree = all(distances(vectors, own) <= vec4(i32(SETTLED_DISAGREEMENT)));
    let are_confirmed = all(weights > vec4(params.smoothness)) & (rimmed[middle] % 2u == 1u);
    weights_and_bars[half][slot] = dot(weights, vec4(1u, 1u << 4u, 1u << 8u, 1u << 12u)) | bar | select(0u, SETTLED, agree & are_confirmed);
    store_batch(half, slot, vectors);
}

// Where the vectors on one side of a cell lead, if their slope goes on.
fn slope(direction: u32, cell: vec2<i32>, stride: vec2<i32>) -> vec2<i32> {
    return 2 * vector_at(direction, cell + stride) - vector_at(direction, cell + 2 * stride);
}

// Each half of the sides is two steps and their opposites.
fn gather_slopes(half: u32, direction: u32, cell: vec2<i32>, slot: u32) {
    let one = around(4u * half) * params.stride;
    let other = around(4u * half + 2u) * params.stride;
    let slopes = four_vectors(slope(direction, cell, one), slope(direction, cell, -one), slope(direction, cell, other), slope(direction, cell, -other));
    store_batch(SLOPE_BATCH + half, slot, slopes);
}

fn clear_queue(slot: u32) {
    for (var first = 0u; first < QUEUE_WORDS; first += CELLS) {
        atomicStore(&queue[min(first + slot, QUEUE_WORDS - 1u)], 0u);
    }
    atomicStore(&queued, 0u);
}

// The cells' own vectors come first, and the queue follows them.
fn entry_at(index: u32) -> u32 {
    if index < CELLS {
        return index;
    }
    let place = index - CELLS;
    return (atomicLoad(&queue[place / ENTRIES_PER_WORD]) >> (place % ENTRIES_PER_WORD * ENTRY_BITS)) % (1u << ENTRY_BITS);
}

// Leaving out a repeated candidate changes nothing, and what lies next to the cell's own vector is
// left to the step.
fn enqueue(batch: u32, slot: u32) {
    let bar = weights_and_bars[0][slot] & weights_and_bars[1][slot] & (SETTLED | HELD);
    let is_slope = (batch >= SLOPE_BATCH) & (batch < LAST_BATCH);
    if (bar & select(HELD, HELD | SETTLED, is_slope)) != 0u {
        return;
    }
    let own = unpack_vector(candidates[LAST_BATCH][OWN_LANE][slot]);
    let words = batch_at(batch, slot);
    let vectors = unpack_four(words);
    var wanted = max(abs(vectors.xs - own.x), abs(vectors.ys - own.y)) > vec4(1);
    if !any(wanted) {
        return;
    }
    wanted &= vec4(true, words.y != words.x, all(words.zz != words.xy), all(words.www != words.xyz));
    for (var earlier = 0u; earlier < min(batch, select(LAST_BATCH, SLOPE_BATCH, bar == SETTLED)); earlier++) {
        let others = batch_at(earlier, slot);
        wanted &= (words != others.xxxx) & (words != others.yyyy) & (words != others.zzzz) & (words != others.wwww);
    }
    let ones = vec4<u32>(wanted);
    var place = atomicAdd(&queued, ones.x + ones.y + ones.z + ones.w);
    for (var lane = 0u; lane < 4u; lane++) {
        if wanted[lane] {
            let entry = (4u * batch + lane + 1u) * CELLS + slot;
            atomicOr(&queue[place / ENTRIES_PER_WORD], entry << (place % ENTRIES_PER_WORD * ENTRY_BITS));
        }
        place += ones[lane];
    }
}

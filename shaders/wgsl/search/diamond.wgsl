// One pass of the diamond search: the best of some seeds, wider patterns if that is poor, then a
// walk downhill. The patterns are tables in the parameters.
//
// A workgroup takes a row of blocks, one in each slot. A slot has eight lanes, and each lane tries
// one vector a round. Blocks idle through rounds that they do not need, so barriers stay uniform.
// With `IN_PIECES`, a block has a slot for each of its 16x16 pieces, and they all move together.

const STRIP: u32 = ACROSS;
const LANES: u32 = 8u;
const THREADS: u32 = SLOTS * LANES;
// Whether a lane gives up on a vector that has lost. That saves 4% on blocks of 16, and costs 8% on
// smaller ones.
const STOPS_SHORT = SIDE == 16u;

var<workgroup> tiles: array<Prepared, TILES * SLOTS>;
// Each lane's total * LANES + lane, and its packed offset. Rounds alternate between two halves, to
// save a barrier.
var<workgroup> keys: array<u32, 2u * THREADS>;
var<workgroup> offsets: array<u32, 2u * THREADS>;
// Each lane's sum over its own piece.
var<workgroup> piece_sums: array<u32, 1u + IN_PIECES * THREADS>;

// The unrounded metric of a slot's pixels, with their corner on `corner` of the reference. It may
// stop short once it has `enough` to lose.
fn slot_sum(slot: u32, corner: vec2<i32>, enough: u32) -> u32 {
    var sum = 0u;
    for (var y = 0u; y < ACROSS && (!STOPS_SHORT || rounded(sum) < enough); y++) {
        var strip = reference_strip(corner.x, corner.y + i32(4u * y) + vec4(0, 1, 2, 3));
        for (var x = 0u; x < ACROSS; x++) {
            sum += tile_sum(tiles[(y * ACROSS + x) * SLOTS + slot], strip[x]);
        }
    }
    return sum;
}

// Adds up what one lane found in each piece of its block. Every thread must call this.
fn sum_of_pieces(sum: u32, thread: u32, pieces: u32) -> u32 {
    piece_sums[thread * IN_PIECES] = sum;
    workgroupBarrier();
    let first = thread & ~((pieces - 1u) * LANES);
    var whole = 0u;
    for (var piece = 0u; piece < pieces; piece++) {
        whole += piece_sums[(first + piece * LANES) * IN_PIECES];
    }
    return whole;
}

fn pattern_step(turn: u32, lane: u32) -> vec2<i32> {
    let index = min(turn, FIRST_RING_ROUND) * LANES + lane;
    return unpack_vector(params.patterns[index >> 2u][index & 3u]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = thread / LANES;
    let lane = thread % LANES;
    let pieces_across = select(1u, params.side / SIDE, IN_PIECES == 1u);
    let pieces = pieces_across * pieces_across;
    let piece = slot % pieces;
    let block = vec2<i32>(vec2((group.x * SLOTS + slot) / pieces, place_of_group(group).y));
    let exists = block.x < i32(params.output.grid.x);
    let origin = block * i32(SIDE * pieces_across);
    let corner = origin + vec2<i32>(SIDE * vec2(piece % pieces_across, piece / pieces_across));

    let parent = cell_at(params.input, origin);
    let towards = (block & vec2(1)) * 2 - 1;
    var predictor = median(
        inherited(parent + vec2(towards.x, 0)),
        inherited(parent + vec2(0, towards.y)),
        inherited(parent + towards),
    );
    var seed = inherited(parent + towards * pattern_step(0u, lane));
    let far_seed = inherited(parent + towards * pattern_step(1u, lane));
    let outside = given_predictor(origin, seed);
    let sets_costs = params.predictor_role == PREDICTORS_SET_COSTS;
    predictor = confine(origin, select(predictor, outside, sets_costs));
    seed = select(seed, cheapest_vector(predictor), lane == CHEAPEST_SEED);
    seed = select(seed, vec2(0), lane == STILL_SEED);
    seed = select(seed, outside, lane == GIVEN_SEED);
    // Offsets that are held through a round are packed, to spare registers.
    let seeds = vec2(pack_vector(offset_of(seed)), pack_vector(offset_of(far_seed)));
    let near = touching(origin);
    let limit = allowed(origin, params.side);
    let bounds = Bounds(max(near.low, limit.low), min(near.high, limit.high));

    for (var tile = lane; tile < TILES; tile += LANES) {
        tiles[tile * SLOTS + slot] = prepare(source_tile(corner + tile_corner(tile)));
    }
    workgroupBarrier();

    // The total and the packed offset.
    var best = vec2(0xffffffffu, 0u);
    var last_centre = 0u;
    var settled = !exists;
    for (var turn = 0u; turn < ROUND_COUNT; turn++) {
        let is_ring = turn >= FIRST_RING_ROUND;
        let searches = !settled && (is_ring || best.x >= params.poor_total);
        var tried = 0u;
        var cost = 0u;
        var sum = 0u;
        if searches {
            var offset = unpack_vector(select(seeds.y, seeds.x, turn == 0u));
            if turn >= FIRST_PIXEL_ROUND {
                offset = unpack_vector(best.y) + pattern_step(turn, lane);
            }
            offset = clamp(offset, bounds.low, bounds.high);
            tried = pack_vector(offset);
            // The best match cannot beat itself, and nor can what the last ring tried.
            let was_in_ring = turn > FIRST_RING_ROUND && all(abs(offset - unpack_vector(last_centre)) <= vec2(1));
            let is_known = was_in_ring || (turn > 0u && tried == best.y);
            cost = select(vector_cost(vector_of(offset), predictor), best.x, STOPS_SHORT && is_known);
            last_centre = best.y;
            sum = slot_sum(slot, corner + offset, best.x - min(cost, best.x));
        }
        if IN_PIECES == 1u {
            sum = sum_of_pieces(sum, thread, pieces);
        }
        let first = (turn & 1u) * THREADS + slot * LANES;
        if searches {
            keys[first + lane] = (rounded(sum) + cost) * LANES + lane;
            offsets[first + lane] = tried;
        }
        workgroupBarrier();
        if searches {
            let before = best.x;
            var least = 0xffffffffu;
            for (var other = 0u; other < LANES; other++) {
                least = min(least, keys[first + other]);
            }
            best = select(best, vec2(least / LANES, offsets[first + least % LANES]), least / LANES < best.x);
            settled = is_ring && best.x == before;
        }
    }
    if exists && lane == 0u && piece == 0u {
        store_match(block, vector_of(unpack_vector(best.y)), predictor);
    }
}

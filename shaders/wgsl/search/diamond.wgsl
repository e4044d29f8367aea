// One pass of the diamond search: the best of eight seeds, then a walk downhill.
//
// A workgroup takes a row of blocks. Each block has eight lanes, and each lane tries one vector a
// round. Blocks that have settled idle through the remaining rounds, so barriers stay uniform.

const STRIP: u32 = ACROSS;
const LANES: u32 = 8u;
const THREADS: u32 = DIAMOND_BLOCKS * LANES;
const NO_OFFER: u32 = 0xffffffffu;

var<workgroup> tiles: array<Prepared, TILES * DIAMOND_BLOCKS>;
// Each lane's total and packed offset. Rounds alternate between two halves, to save a barrier.
var<workgroup> offers: array<vec2<u32>, 2u * THREADS>;

fn distortion(slot: u32, corner: vec2<i32>) -> u32 {
    var sum = 0u;
    for (var y = 0u; y < ACROSS; y++) {
        var strip = reference_strip(corner.x, corner.y + i32(4u * y) + vec4(0, 1, 2, 3));
        for (var x = 0u; x < ACROSS; x++) {
            sum += tile_sum(tiles[(y * ACROSS + x) * DIAMOND_BLOCKS + slot], strip[x]);
        }
    }
    return rounded(sum);
}

fn median(a: vec2<i32>, b: vec2<i32>, c: vec2<i32>) -> vec2<i32> {
    return max(min(a, b), min(max(a, b), c));
}

// Which neighbour of the parent a lane starts from, as a multiple of the way to the nearest ones.
// Lanes 0 and 2 have other seeds. Each hexadecimal digit is one lane's step, plus one.
fn seed_step(lane: u32) -> vec2<i32> {
    return vec2<i32>((vec2(0x10212111u, 0x01221111u) >> vec2(4u * lane)) & vec2(15u)) - 1;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = thread / LANES;
    let lane = thread % LANES;
    let block = vec2<i32>(vec2(group.x * DIAMOND_BLOCKS + slot, group.y));
    let exists = block.x < i32(params.output.grid.x);
    let origin = block * i32(SIDE);

    let parent = cell_at(params.input, origin);
    let towards = (block & vec2(1)) * 2 - 1;
    var predictor = median(
        inherited(parent + vec2(towards.x, 0)),
        inherited(parent + vec2(0, towards.y)),
        inherited(parent + towards),
    );
    var vector = inherited(parent + towards * seed_step(lane));
    let given = guided(origin, vector);
    predictor = confine(origin, select(predictor, given, params.guide_role == GUIDE_PREDICTS));
    vector = select(vector, cheapest(predictor), lane == 0u);
    vector = select(vector, vec2(0), lane == 2u);
    vector = select(vector, given, lane == 7u);

    for (var tile = lane; tile < TILES; tile += LANES) {
        tiles[tile * DIAMOND_BLOCKS + slot] = prepare(source_tile(origin + tile_corner(tile)));
    }
    workgroupBarrier();

    var best = vec2(NO_OFFER, 0u);
    var moving = exists;
    for (var turn = 0u; turn <= params.steps; turn++) {
        let first = (turn & 1u) * THREADS + slot * LANES;
        if moving {
            let offset = offset_of(confine(origin, vector));
            let cost = vector_cost(vector_of(offset), predictor);
            offers[first + lane] = vec2(distortion(slot, origin + offset) + cost, pack_vector(offset));
        }
        workgroupBarrier();
        if moving {
            let before = best.x;
            for (var other = 0u; other < LANES; other++) {
                let offer = offers[first + other];
                best = select(best, offer, offer.x < best.x);
            }
            moving = best.x < before;
            vector = vector_of(unpack_vector(best.y) + ring(lane + 1u));
        }
    }
    if exists && lane == 0u {
        store_match(block, vector_of(unpack_vector(best.y)), predictor);
    }
}

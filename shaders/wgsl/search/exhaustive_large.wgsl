// Every whole-pixel offset of a window, for blocks of 32 and 64. A workgroup takes one block.
//
// Each thread has one run of four offsets in a pane, and adds up the block's 16x16 pieces in turn.
// Totals are too large for a key, so the least total is found first, and then its best offset.

var<workgroup> least_total: atomic<u32>;
var<workgroup> least_rank: atomic<u32>;

// The unrounded metric of one tile at each offset of a run.
fn run_sums(start: u32, x: u32, y: u32) -> vec4<u32> {
    return vec4(
        tile_sum_at(start, x, y),
        tile_sum_at(start + PITCH, x, y),
        tile_sum_at(start + 2u * PITCH, x, y),
        tile_sum_at(start + 3u * PITCH, x, y),
    );
}

// The same for the whole block. Every thread must call this.
fn block_sums(origin: vec2<i32>, pane: Pane, top: vec2<u32>, thread: u32) -> vec4<u32> {
    let pieces_across = params.side / SIDE;
    let start = run_start(top);
    var sums = vec4(0u);
    for (var piece = 0u; piece < pieces_across * pieces_across; piece++) {
        let corner = origin + vec2<i32>(SIDE * vec2(piece % pieces_across, piece / pieces_across));
        load_block(corner, thread);
        load_pane(corner + pane.first, pane.size, thread);
        workgroupBarrier();
        if all(top < pane.size) {
            // Written out across, or the largest window would pass lavapipe's limit on iterations.
            for (var y = 0u; y < ACROSS; y++) {
                sums += run_sums(start, 0u, y) + run_sums(start, 1u, y);
                sums += run_sums(start, 2u, y) + run_sums(start, 3u, y);
            }
        }
        workgroupBarrier();
    }
    return sums;
}

// The total and rank of the best offset of a run.
fn best_of_run(pane: Pane, top: vec2<u32>, sums: vec4<u32>) -> vec2<u32> {
    var best = vec2(NO_KEY);
    for (var down = 0u; down < RUN; down++) {
        let place = top + vec2(0u, down);
        let key = key_without_distortion(pane, place);
        let found = vec2(rounded(sums[down]) + (key >> RANK_BITS), key & ((1u << RANK_BITS) - 1u));
        let is_better = found.x < best.x || (found.x == best.x && found.y < best.y);
        best = select(best, found, is_better && all(place < pane.size));
    }
    return best;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = vec2<i32>(place_of_group(group));
    let origin = block * i32(params.side);
    let predictor = confine(origin, given_predictor(origin, vec2(0)));
    let bounds = allowed(origin, params.side);
    let top = vec2(thread % PANE_WIDTH, thread / PANE_WIDTH * RUN);
    var best = WORST;
    for (var y = params.window.y; y <= params.window.w; y += PANE.y) {
        for (var x = params.window.x; x <= params.window.z; x += PANE.x) {
            let pane = pane_at(vec2(x, y), offset_of(predictor), predictor, bounds);
            if thread == 0u {
                atomicStore(&least_total, NO_KEY);
                atomicStore(&least_rank, NO_KEY);
            }
            let found = best_of_run(pane, top, block_sums(origin, pane, top, thread));
            atomicMin(&least_total, found.x);
            workgroupBarrier();
            let total = atomicLoad(&least_total);
            if found.x == total {
                atomicMin(&least_rank, found.y);
            }
            workgroupBarrier();
            if thread == 0u {
                best = better_of(best, pane, total, atomicLoad(&least_rank));
            }
        }
    }
    if thread == 0u {
        store_match(block, vector_of(best.offset), predictor);
    }
}

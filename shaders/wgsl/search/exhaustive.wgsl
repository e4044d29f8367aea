// Every whole-pixel offset of a window. A workgroup takes one block.
//
// A thread takes a run of offsets one below the other. They read nearly the same rows, so a compiler
// loads and prepares each word once for all of them.

const PARTS: u32 = 1u;

fn search_pane(pane: Pane, thread: u32) {
    let runs = pane.size.x * ((pane.size.y + RUN - 1u) / RUN);
    var least = NO_KEY;
    for (var index = thread; index < runs; index += THREADS) {
        // The last run of a column overlaps the one before, so as to end with the pane.
        let cell = place_of(index, pane.size.x);
        let top = vec2(cell.x, min(cell.y * RUN, max(pane.size.y, RUN) - RUN));
        let start = run_start(top);
        var sums = array<u32, RUN>();
        // Without a loop here, AMD's compiler takes 76 registers for a single tile, and with one 40.
        for (var x = 0u; x < select(ACROSS, min(ACROSS, params.side), SIDE == 4u); x++) {
            for (var y = 0u; y < ACROSS; y++) {
                for (var down = 0u; down < RUN; down++) {
                    sums[down] += tile_sum_at(start + down * PITCH, x, y);
                }
            }
        }
        for (var down = 0u; down < RUN; down++) {
            let place = top + vec2(0u, down);
            let key = (rounded(sums[down]) << RANK_BITS) + key_without_distortion(pane, place);
            least = min(least, select(NO_KEY, key, place.y < pane.size.y));
        }
    }
    submit_key(0u, thread, least);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = vec2<i32>(place_of_group(group));
    let origin = block * i32(SIDE);
    let predictor = confine(origin, given_predictor(origin, vec2(0)));
    load_block(origin, thread);
    let best = search_window(origin, offset_of(predictor), predictor, true, thread, WORST);
    if thread == 0u {
        store_match(block, vector_of(best.offset), predictor);
    }
}

// Every whole-pixel offset of a window. A workgroup takes one block, and a thread whole offsets.

const THREADS: u32 = 128u;
const PARTS: u32 = 1u;

fn search_pane(pane: Pane, thread: u32) {
    var least = NO_KEY;
    for (var index = thread; index < pane.size.x * pane.size.y; index += THREADS) {
        let place = place_of(index, pane.size.x);
        var sum = 0u;
        for (var y = 0u; y < ACROSS; y++) {
            for (var x = 0u; x < ACROSS; x++) {
                sum += tile_sum_at(place, x, y);
            }
        }
        least = min(least, (rounded(sum) << RANK_BITS) + key_without_distortion(pane, place));
    }
    atomicMin(&keys[0], least);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = vec2<i32>(group.xy);
    let origin = block * i32(SIDE);
    let predictor = confine(origin, guided(origin, vec2(0)));
    load_block(origin, thread);
    let best = search_window(origin, offset_of(predictor), predictor, true, thread, WORST);
    if thread == 0u {
        store_match(block, vector_of(best.offset), predictor);
    }
}

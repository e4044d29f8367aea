// Tries every offset of a window for one block of up to 16x16, a pane at a time.
//
// The kernel gives `PARTS` (the rectangles of the block that each want their best offset) and
// `search_pane`, which submits keys for them. Thread p keeps part p's best over all panes.

// Keys for each part. Threads that submit to the same one take turns.
const STRIPES: u32 = 8u;

var<workgroup> keys: array<atomic<u32>, PARTS * STRIPES>;

fn submit_key(part: u32, thread: u32, key: u32) {
    atomicMin(&keys[part * STRIPES + thread % STRIPES], key);
}

fn clear_keys(part: u32) {
    for (var stripe = 0u; stripe < STRIPES; stripe++) {
        atomicStore(&keys[part * STRIPES + stripe], NO_KEY);
    }
}

fn least_key(part: u32) -> u32 {
    var least = NO_KEY;
    for (var stripe = 0u; stripe < STRIPES; stripe++) {
        least = min(least, atomicLoad(&keys[part * STRIPES + stripe]));
    }
    return least;
}

// Improves on `so_far` with the window around the offset `seed`, unless it is not `wanted`. Every
// thread must call this.
fn search_window(
    origin: vec2<i32>,
    seed: vec2<i32>,
    predictor: vec2<i32>,
    wanted: bool,
    thread: u32,
    so_far: Best,
) -> Best {
    var best = so_far;
    let bounds = allowed(origin, SIDE);
    for (var y = params.window.y; y <= params.window.w; y += PANE.y) {
        for (var x = params.window.x; x <= params.window.z; x += PANE.x) {
            let pane = pane_at(vec2(x, y), seed, predictor, bounds);
            if wanted {
                load_pane(origin + pane.first, pane.size, thread);
            }
            if thread < PARTS {
                clear_keys(thread);
            }
            workgroupBarrier();
            if wanted {
                search_pane(pane, thread);
            }
            workgroupBarrier();
            if wanted && thread < PARTS {
                let key = least_key(thread);
                best = better_of(best, pane, key >> RANK_BITS, key);
            }
        }
    }
    return best;
}

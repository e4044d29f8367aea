// Greedy selection, by one workgroup, 256 sorted candidates at a time. A batch is first checked
// against the corners already chosen. What is left is decided in rounds: a candidate is dropped once
// an earlier one that crowds it is taken, and taken once no earlier one that might is still open.
// That gives just what taking them one by one does.
//
// If `settle` has run, the batches begin where it gave up, and mostly none are needed.
//
// A dispatch stops after `SELECT_STEPS` batches and corners, and the next carries on.

@group(0) @binding(1) var<storage, read> candidates: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(3) var<storage, read_write> corners: array<u32>;

// The thread sets.
const COLUMN_BANDS = 0u;
const ROW_BANDS = BANDS;
const REGION_COLUMNS = 2u * BANDS;
const REGION_ROWS = REGION_COLUMNS + MAX_GRID;
const OPEN = REGION_ROWS + MAX_GRID;
const TAKEN = OPEN + 1u;

struct Progress {
    candidate_count: u32,
    wanted: u32,
    next_candidate: u32,
    chosen: u32,
    // 0 unless `settle` has run.
    first_verdicts: u32,
}

struct Verdicts {
    open: ThreadSet,
    taken: ThreadSet,
}

var<workgroup> saved_progress: Progress;
var<workgroup> latest_verdicts: Verdicts;
var<workgroup> batch_pixels: array<u32, THREADS>;
var<workgroup> settled_runs: atomic<u32>;
// For each run: `the corners before it << 16 | its taken candidates`.
var<workgroup> run_corners: array<u32, THREADS>;

fn cell_word(column: u32, row: u32) -> u32 {
    return params.cells + row * params.cell_columns + column;
}

// The corners in up to four cells of a row, and none if the row is past the last.
fn cell_row(first: vec2<u32>, last: vec2<u32>, step: u32) -> vec4<u32> {
    var others = vec4(0u);
    let at = cell_word(first.x, first.y + step);
    let columns = select(0u, last.x - first.x + 1u, first.y + step <= last.y);
    if columns > 0u { others.x = scratch[at]; }
    if columns > 1u { others.y = scratch[at + 1u]; }
    if columns > 2u { others.z = scratch[at + 2u]; }
    if columns > 3u { others.w = scratch[at + 3u]; }
    return others;
}

fn is_crowded(pixel: vec2<u32>) -> bool {
    let first = divide(pixel - min(pixel, vec2(params.reach)), params.cell_reciprocal);
    let last = divide(min(pixel + params.reach, frame_size() - 1u), params.cell_reciprocal);
    // All are loaded before any is tested, so that the loads overlap.
    let a = cell_row(first, last, 0u);
    let b = cell_row(first, last, 1u);
    let c = cell_row(first, last, 2u);
    let d = cell_row(first, last, 3u);
    return any(vec4(
        any_too_near(pixel, a),
        any_too_near(pixel, b),
        any_too_near(pixel, c),
        any_too_near(pixel, d),
    ));
}

fn join_bands(bands: u32, band: u32, thread: u32) {
    join_set(bands + (band + BANDS - 1u) % BANDS, thread);
    join_set(bands + band, thread);
    join_set(bands + (band + 1u) % BANDS, thread);
}

// Holds barriers.
fn share_verdicts(thread: u32) -> Verdicts {
    workgroupBarrier();
    if thread == 0u {
        latest_verdicts = Verdicts(load_set(OPEN), load_set(TAKEN));
    }
    return workgroupUniformLoad(&latest_verdicts);
}

// What one thread knows of its candidate.
struct Contender {
    pixel: vec2<u32>,
    is_open: bool,
    is_taken: bool,
    // How many more corners its region could take when the batch began.
    room: u32,
    // Earlier threads that may crowd it, and were open in the last round.
    rivals: ThreadSet,
    // All threads in its region; none without a grid.
    mates: ThreadSet,
}

var<private> own: Contender;

// Checks a candidate against earlier batches, and finds its rivals in this one. Holds barriers.
fn enter(packed: u32, is_real: bool, thread: u32) {
    own = Contender();
    own.pixel = unpack_pixel(packed);
    own.room = 1u;
    var region = vec2(0u);
    if HAS_GRID != 0u {
        region = region_of(own.pixel);
        own.room = params.quota - min(scratch[region_word(region)], params.quota);
    }
    own.is_open = is_real && own.room > 0u && !is_crowded(own.pixel);

    let band = band_of(own.pixel);
    batch_pixels[thread] = packed;
    if own.is_open {
        join_set(OPEN, thread);
        join_bands(COLUMN_BANDS, band.x, thread);
        join_bands(ROW_BANDS, band.y, thread);
        if HAS_GRID != 0u {
            join_set(REGION_COLUMNS + region.x, thread);
            join_set(REGION_ROWS + region.y, thread);
        }
    }
    if HAS_GRID != 0u {
        // Between reading a region's count and raising it.
        storageBarrier();
    }
    workgroupBarrier();
    if own.is_open {
        let near = both(load_set(COLUMN_BANDS + band.x), load_set(ROW_BANDS + band.y));
        own.rivals = both(near, threads_before(thread));
        if HAS_GRID != 0u {
            own.mates = both(load_set(REGION_COLUMNS + region.x), load_set(REGION_ROWS + region.y));
        }
    }
}

// One round, for an open candidate.
fn decide(verdicts: Verdicts, thread: u32) {
    var is_dropped = false;
    var has_room = true;
    if HAS_GRID != 0u {
        let earlier_mates = both(own.mates, threads_before(thread));
        let mates_taken = size_of(both(earlier_mates, verdicts.taken));
        is_dropped = mates_taken >= own.room;
        has_room = mates_taken + size_of(both(earlier_mates, verdicts.open)) < own.room;
    }
    var suspects = both(own.rivals, verdicts.taken);
    own.rivals = both(own.rivals, verdicts.open);
    while !is_dropped && !is_empty(suspects) {
        is_dropped = any_too_near(own.pixel, vec4(batch_pixels[take_member(&suspects)]));
    }
    own.is_taken = !is_dropped && has_room && is_empty(own.rivals);
    own.is_open = !is_dropped && !own.is_taken;
    if own.is_taken {
        join_set(TAKEN, thread);
    }
    if !own.is_open {
        leave_set(OPEN, thread);
    }
}

fn fill_cell(packed: u32) {
    let cell = divide(unpack_pixel(packed), params.cell_reciprocal);
    scratch[cell_word(cell.x, cell.y)] = packed;
}

fn keep(candidate: vec2<u32>, progress: Progress, taken: ThreadSet, thread: u32) {
    fill_cell(candidate.y);
    let mates_taken = both(own.mates, taken);
    if HAS_GRID != 0u && is_empty(both(mates_taken, threads_before(thread))) {
        scratch[region_word(region_of(own.pixel))] += size_of(mates_taken);
    }
    let slot = progress.chosen + size_of(both(taken, threads_before(thread)));
    if slot < progress.wanted {
        write_corner(slot, candidate);
    }
}

fn candidate_at(rank: u32, count: u32) -> vec2<u32> {
    return candidates[min(rank, max(count, 1u) - 1u)];
}

fn is_finished(progress: Progress) -> bool {
    return progress.next_candidate >= progress.candidate_count || progress.chosen >= progress.wanted;
}

// Moves `saved_progress` past the runs that are settled with no gap. Holds barriers.
fn count_settled(run: u32) {
    let verdicts = select(0u, scratch[VERDICTS + min(run, SETTLE_GROUPS - 1u)], run < SETTLE_GROUPS);
    if (taken_of(verdicts) | dropped_of(verdicts)) != RUN_BITS {
        atomicMin(&settled_runs, run);
    }
    let before = prefix_sum(countOneBits(taken_of(verdicts)), run).before;
    run_corners[run] = (before << 16u) | taken_of(verdicts);
    if run == atomicLoad(&settled_runs) {
        saved_progress.next_candidate = run * SETTLE_RUN;
        saved_progress.chosen = before;
    }
}

fn keep_if_taken(rank: u32, candidate: vec2<u32>, progress: Progress) {
    let bit = 1u << (rank % SETTLE_RUN);
    let run = run_corners[rank / SETTLE_RUN];
    let slot = (run >> 16u) + countOneBits(run & (bit - 1u));
    if (run & bit) != 0u && slot < min(progress.chosen, progress.wanted) {
        write_corner(slot, candidate);
        if !is_finished(progress) {
            fill_cell(candidate.y);
        }
    }
}

// Keeps the corners among the candidates that `count_settled` has moved past.
fn keep_settled(progress: Progress, thread: u32) {
    for (var first = thread; first < progress.next_candidate; first += 4u * THREADS) {
        // Four at a time, so that the loads overlap.
        let ranks = first + vec4(0u, 1u, 2u, 3u) * THREADS;
        let a = candidate_at(ranks.x, progress.candidate_count);
        let b = candidate_at(ranks.y, progress.candidate_count);
        let c = candidate_at(ranks.z, progress.candidate_count);
        let d = candidate_at(ranks.w, progress.candidate_count);
        keep_if_taken(ranks.x, a, progress);
        keep_if_taken(ranks.y, b, progress);
        keep_if_taken(ranks.z, c, progress);
        keep_if_taken(ranks.w, d, progress);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) invocation: u32) {
    let thread = spread(invocation);
    if thread == 0u {
        saved_progress = Progress(
            scratch[CANDIDATE_COUNT],
            wanted_beside(scratch[LIVE_POINTS]),
            scratch[NEXT_CANDIDATE],
            scratch[CHOSEN],
            scratch[VERDICTS],
        );
        atomicStore(&settled_runs, SETTLE_GROUPS);
    }
    var progress = workgroupUniformLoad(&saved_progress);
    if HAS_GRID == 0u && progress.first_verdicts != 0u && progress.next_candidate == 0u {
        count_settled(invocation);
        progress = workgroupUniformLoad(&saved_progress);
        keep_settled(progress, invocation);
        if !is_finished(progress) {
            storageBarrier();
        }
    }
    var upcoming = candidate_at(progress.next_candidate + thread, progress.candidate_count);
    var steps = 0u;
    while steps < SELECT_STEPS && !is_finished(progress) {
        let rank = progress.next_candidate + thread;
        let candidate = upcoming;
        upcoming = candidate_at(rank + THREADS, progress.candidate_count);
        clear_set(invocation);
        if invocation + THREADS < SET_COUNT {
            clear_set(invocation + THREADS);
        }
        workgroupBarrier();

        enter(candidate.y, rank < progress.candidate_count, thread);
        var verdicts = share_verdicts(thread);
        while !is_empty(verdicts.open) {
            if own.is_open {
                decide(verdicts, thread);
            }
            verdicts = share_verdicts(thread);
        }
        if own.is_taken {
            keep(candidate, progress, verdicts.taken, thread);
        }
        // This barrier is slow, so a batch that wrote nothing goes without.
        if !is_empty(verdicts.taken) {
            storageBarrier();
        }
        progress.next_candidate += THREADS;
        progress.chosen += size_of(verdicts.taken);
        steps += 1u + size_of(verdicts.taken);
    }
    if thread == 0u {
        scratch[NEXT_CANDIDATE] = progress.next_candidate;
        scratch[CHOSEN] = progress.chosen;
        scratch[BEST_SCORE] = 0u;
        write_count(min(progress.chosen, progress.wanted));
    }
}

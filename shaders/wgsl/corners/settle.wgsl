// Decides the strongest candidates in parallel, so that `select` need not. A workgroup takes a run
// of `SETTLE_RUN` sorted candidates and lists their rivals: the earlier ones that are too near. It
// then watches the rivals' verdicts, and publishes its own as they follow. A candidate is dropped once
// a rival is taken, and taken once all its rivals are dropped.
//
// A verdict is final, and the same whenever it is reached. A workgroup gives up after
// `SETTLE_TURNS`, and `select` carries on from the first run that is not settled, so only speed
// depends on how workgroups are scheduled.

@group(0) @binding(1) var<storage, read> candidates: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> scratch: array<atomic<u32>>;

const MOST_SETTLED = SETTLE_GROUPS * SETTLE_RUN;

var<workgroup> run_length: u32;
var<workgroup> own_pixels: array<u32, SETTLE_RUN>;
// The own candidates in or beside each band: of columns in the low half, and of rows in the high.
var<workgroup> band_members: array<atomic<u32>, BANDS>;
// `rank << 16 | the own candidates that it is a rival of`.
var<workgroup> rivals: array<u32, MOST_SETTLED>;
var<workgroup> rival_count: atomic<u32>;
// `the own candidates with a taken rival << 16 | those with an open one`, in this turn.
var<workgroup> findings: atomic<u32>;
var<workgroup> still_open: u32;

fn join_bands(pixel: vec2<u32>, member: u32) {
    for (var step = BANDS - 1u; step <= BANDS + 1u; step++) {
        let band = (band_of(pixel) + step) % BANDS;
        atomicOr(&band_members[band.x], 1u << member);
        atomicOr(&band_members[band.y], 0x10000u << member);
    }
}

// The own candidates that share bands with a pixel, as all that are too near it do.
fn members_around(pixel: vec2<u32>) -> u32 {
    let band = band_of(pixel);
    return atomicLoad(&band_members[band.x]) & (atomicLoad(&band_members[band.y]) >> 16u);
}

// Lists the candidate at `rank` if it is a rival of any in the run that begins at `first`.
fn list_if_rival(rank: u32, first: u32) {
    let pixel = unpack_pixel(candidates[rank].y);
    let later = ~0u << (max(rank + 1u, first) - first);
    var crowded = 0u;
    for (var rest = members_around(pixel) & later; rest != 0u; rest &= rest - 1u) {
        let member = firstTrailingBit(rest);
        crowded |= u32(any_too_near(pixel, vec4(own_pixels[member]))) << member;
    }
    if crowded != 0u {
        rivals[atomicAdd(&rival_count, 1u)] = (rank << 16u) | crowded;
    }
}

// Goes through this thread's share of the candidates up to the rank `last`.
fn list_rivals(first: u32, last: u32, thread: u32) {
    var suspects = 0u;
    // A fixed count and no branches, so that the loads overlap.
    for (var step = 0u; step < MOST_SETTLED / THREADS; step++) {
        let rank = step * THREADS + thread;
        let members = members_around(unpack_pixel(candidates[min(rank, last)].y));
        suspects |= u32((members != 0u) & (rank < last)) << step;
    }
    for (; suspects != 0u; suspects &= suspects - 1u) {
        list_if_rival(firstTrailingBit(suspects) * THREADS + thread, first);
    }
}

fn look_at_rivals(count: u32, thread: u32) {
    for (var index = thread; index < count; index += THREADS) {
        let rank = rivals[index] >> 16u;
        let crowded = rivals[index] & RUN_BITS;
        let verdict = atomicLoad(&scratch[VERDICTS + rank / SETTLE_RUN]) >> (rank % SETTLE_RUN);
        if (dropped_of(verdict) & 1u) == 0u {
            atomicOr(&findings, crowded << (16u * (taken_of(verdict) & 1u)));
        }
    }
}

// Returns the own candidates that are still open. Those not in `members` do not exist.
fn publish(run: u32, members: u32) -> u32 {
    let found = atomicExchange(&findings, 0u);
    let dropped = ((found >> 16u) | ~members) & RUN_BITS;
    let open = found & members & ~dropped;
    atomicStore(&scratch[VERDICTS + run], pack_verdicts(members & ~dropped & ~open, dropped));
    return open;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * SETTLE_RUN;
    if thread < BANDS {
        atomicStore(&band_members[thread], 0u);
    }
    if thread == 0u {
        run_length = min(max(atomicLoad(&scratch[CANDIDATE_COUNT]), first) - first, SETTLE_RUN);
        atomicStore(&rival_count, 0u);
        atomicStore(&findings, 0u);
    }
    workgroupBarrier();
    let length = run_length;
    if thread < length {
        let packed = candidates[first + thread].y;
        own_pixels[thread] = packed;
        join_bands(unpack_pixel(packed), thread);
    }
    workgroupBarrier();
    if length > 0u {
        list_rivals(first, first + length - 1u, thread);
    }
    workgroupBarrier();

    let count = atomicLoad(&rival_count);
    for (var turn = 0u; turn < SETTLE_TURNS; turn++) {
        look_at_rivals(count, thread);
        workgroupBarrier();
        if thread == 0u {
            still_open = publish(group.x, (1u << length) - 1u);
        }
        if workgroupUniformLoad(&still_open) == 0u {
            break;
        }
    }
}

// Ends a frame, in one workgroup: reports every point that came into it, closes the gaps that the
// lost ones leave, and admits the new corners after the rest.

@group(0) @binding(1) var<storage, read_write> state: array<u32>;
// The bits of each `TrackRecord`: x, y, error and status.
@group(0) @binding(2) var<storage, read> tracks: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read> corners: array<u32>;

struct Report {
    count: u32,
    padding: array<u32, 3>,
    entries: array<VideoTrackRecord>,
}

@group(0) @binding(4) var<storage, read_write> report: Report;

// What one thread reads for all, and writes again at the end.
struct Header {
    // The points that were followed into this frame, and those with the added ones.
    followed: u32,
    entered: u32,
    admitted: u32,
    anchor_half: u32,
    next_id: vec2<u32>,
}

var<workgroup> shared_header: Header;

const SURVIVORS = 0u;
const NO_POINT = vec2(NAN_BITS);

fn load_pair(word: u32) -> vec2<u32> {
    return vec2(state[word], state[word + 1u]);
}

fn store_pair(word: u32, pair: vec2<u32>) {
    state[word] = pair.x;
    state[word + 1u] = pair.y;
}

fn add_to_id(id: vec2<u32>, count: u32) -> vec2<u32> {
    let low = id.x + count;
    return vec2(low, id.y + u32(low < count));
}

fn keep_alive(slot: u32, entry: VideoTrackRecord, origin: u32) {
    store_pair(point_word(slot), entry.track_bits.xy);
    store_pair(id_word(slot), entry.id);
    state[params.state.ages + slot] = entry.age;
    state[params.state.origins + slot] = origin;
}

// The points from `followed` on are the caller's new ones, and need ids.
fn entry_of(slot: u32, followed: u32, next_id: vec2<u32>) -> VideoTrackRecord {
    if slot >= followed {
        return VideoTrackRecord(tracks[slot], add_to_id(next_id, slot - followed), 0u, 0u);
    }
    return VideoTrackRecord(tracks[slot], load_pair(id_word(slot)), one_older(state[params.state.ages + slot]), 0u);
}

// Reports the points that came in, keeps those that stay alive, and gives their number. Holds barriers.
fn report_entered(followed: u32, entered: u32, next_id: vec2<u32>, thread: u32) -> u32 {
    var survivors = 0u;
    for (var first = 0u; first < entered; first += THREADS) {
        let slot = first + thread;
        var entry = entry_of(min(slot, entered - 1u), followed, next_id);
        let status = entry.track_bits.w;
        let survives = slot < entered && status == TRACKED;
        if params.cell_side != 0u && (status == TRACKED || status == CROWDED) {
            state[own_cell_word(entry.track_bits.xy)] = 0u;
        }
        if thread == 0u {
            clear_set(SURVIVORS);
        }
        workgroupBarrier();
        if survives {
            join_set(SURVIVORS, thread);
        }
        // Points only move down, into slots that have been read.
        storageBarrier();
        workgroupBarrier();
        let members = load_set(SURVIVORS);
        let rank = survivors + size_of(both(members, threads_before(thread)));
        if survives && rank < params.room {
            keep_alive(rank, entry, select(NO_SLOT, slot, slot < followed));
        } else if survives {
            entry.track_bits = vec4(entry.track_bits.xy, 0u, CROWDED);
        }
        if slot < entered {
            report.entries[slot] = entry;
        }
        survivors += size_of(members);
        workgroupBarrier();
    }
    return min(survivors, params.room);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        shared_header = Header(
            select(state[params.state.live_count], 0u, params.is_first != 0u),
            state[params.state.entered_count],
            select(0u, corners[3u * params.corner_capacity], params.admits != 0u),
            state[params.state.anchor_half],
            load_pair(params.state.next_id),
        );
    }
    let header = workgroupUniformLoad(&shared_header);
    let followed = header.followed;
    let entered = header.entered;
    let admitted = header.admitted;
    let survivors = report_entered(followed, entered, header.next_id, thread);
    let next_id = add_to_id(header.next_id, entered - followed);

    let alive = survivors + admitted;
    // Only a first frame finds anything but NaN in the slots past these.
    let used = select(max(followed, alive), params.room, params.is_first != 0u);
    for (var slot = thread; slot < used; slot += THREADS) {
        store_pair(params.state.guesses + 2u * slot, NO_POINT);
        store_pair(params.state.right_guesses + 2u * slot, NO_POINT);
        state[params.state.removals + slot] = 0u;
        if slot >= alive {
            store_pair(point_word(slot), NO_POINT);
        } else if slot >= survivors {
            let rank = slot - survivors;
            let track = vec4(corners[2u * rank], corners[2u * rank + 1u], 0u, TRACKED);
            let entry = VideoTrackRecord(track, add_to_id(next_id, rank), 0u, 0u);
            report.entries[entered + rank] = entry;
            keep_alive(slot, entry, NO_SLOT);
        }
    }
    if thread == 0u {
        report.count = entered + admitted;
        store_pair(params.state.next_id, add_to_id(next_id, admitted));
        state[params.state.live_count] = alive;
        state[params.state.entered_count] = alive;
        state[params.state.anchor_half] = header.anchor_half ^ 1u;
    }
}

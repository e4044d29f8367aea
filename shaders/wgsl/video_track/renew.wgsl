// Ends a frame, in one workgroup: reports every point that was followed, closes the gaps that the
// lost ones leave, and admits the new corners after the rest.

// The bits of each `TrackRecord`: x, y, error and status.
@group(0) @binding(2) var<storage, read> tracks: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read> corners: array<u32>;

struct Report {
    count: u32,
    padding: array<u32, 3>,
    entries: array<VideoTrackRecord>,
}

@group(0) @binding(4) var<storage, read_write> report: Report;

var<workgroup> followed_count: u32;

const SURVIVORS = 0u;

fn add_to_id(id: vec2<u32>, step: u32) -> vec2<u32> {
    let low = id.x + step;
    return vec2(low, id.y + u32(low < step));
}

fn keep_alive(slot: u32, entry: VideoTrackRecord) {
    state[slot] = entry.track_bits.xy;
    state[id_entry(slot)] = entry.id;
    state[age_entry(slot)].x = entry.age;
}

// In a first frame, `tracks` holds the caller's starting points, which need ids.
fn followed_entry(slot: u32, next_id: vec2<u32>) -> VideoTrackRecord {
    var entry = VideoTrackRecord(tracks[slot], add_to_id(next_id, slot), 0u, 0u);
    if params.is_first == 0u {
        entry.id = state[id_entry(slot)];
        entry.age = min(state[age_entry(slot)].x, 0xfffffffeu) + 1u;
    }
    return entry;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        let live_count = state[live_count_entry()].x;
        followed_count = select(params.start_count, live_count, params.is_first == 0u);
    }
    var next_id = state[next_id_entry()];
    let followed = workgroupUniformLoad(&followed_count);

    var survivors = 0u;
    for (var first = 0u; first < followed; first += THREADS) {
        let slot = first + thread;
        let entry = followed_entry(min(slot, followed - 1u), next_id);
        let survives = slot < followed && entry.track_bits.w == TRACKED;
        if slot < followed {
            report.entries[slot] = entry;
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
        if survives {
            keep_alive(survivors + size_of(both(members, threads_before(thread))), entry);
        }
        survivors += size_of(members);
        workgroupBarrier();
    }
    next_id = add_to_id(next_id, params.is_first * followed);

    let admitted = select(0u, corners[3u * params.corner_capacity], params.admits != 0u);
    for (var slot = thread; slot < params.capacity; slot += THREADS) {
        state[guess_entry(slot)] = NO_POINT;
        if slot >= survivors + admitted {
            state[slot] = NO_POINT;
        } else if slot >= survivors {
            let rank = slot - survivors;
            let track = vec4(corners[2u * rank], corners[2u * rank + 1u], 0u, TRACKED);
            let entry = VideoTrackRecord(track, add_to_id(next_id, rank), 0u, 0u);
            report.entries[followed + rank] = entry;
            keep_alive(slot, entry);
        }
    }
    storageBarrier();
    if thread == 0u {
        report.count = followed + admitted;
        state[next_id_entry()] = add_to_id(next_id, admitted);
        state[live_count_entry()].x = survivors + admitted;
    }
}

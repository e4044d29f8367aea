// Puts the caller's new points after those that were followed, and drops the points that were removed
// or are masked, a thread each. The rest claim their cells, for `crowd` to judge.

@group(0) @binding(1) var<storage, read_write> state: array<atomic<u32>>;
// The bits of each TrackRecord.
@group(0) @binding(2) var<storage, read_write> tracks: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read> mask: array<u32>;
// A ChangeSection, and its lists.
@group(0) @binding(4) var<storage, read> changes: array<u32>;

fn added_track(index: u32) -> vec4<u32> {
    let first = changes[ADDED] + 4u * index;
    return vec4(changes[first], changes[first + 1u], changes[first + 2u], changes[first + 3u]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) invocation: vec3<u32>) {
    let slot = item_of(invocation);
    let followed = select(atomicLoad(&state[params.state.live_count]), 0u, params.is_first != 0u);
    let entered = followed + changes[ADDED_COUNT];
    if slot == 0u {
        atomicStore(&state[params.state.entered_count], entered);
    }
    if slot >= entered {
        return;
    }
    var track = tracks[slot];
    if slot >= followed {
        track = added_track(slot - followed);
    } else if atomicLoad(&state[params.state.removals + slot]) != 0u {
        track = vec4(track.xy, 0u, REMOVED);
    }
    if track.w == TRACKED && !is_usable(from_point(track.xy)) {
        track = vec4(track.xy, 0u, MASKED);
    }
    if track.w == TRACKED && params.cell_side != 0u {
        atomicMax(&state[own_cell_word(track.xy)], ~slot);
    }
    tracks[slot] = track;
}

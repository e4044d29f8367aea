// Drops each point that is too near to the oldest point of a cell, and younger; a thread each.

@group(0) @binding(1) var<storage, read> state: array<u32>;
// Four words for each TrackRecord. A thread writes its own error and status, and reads the positions
// of others.
@group(0) @binding(2) var<storage, read_write> tracks: array<u32>;

fn place_of(slot: u32) -> vec2<u32> {
    return crowd_place(vec2(tracks[4u * slot], tracks[4u * slot + 1u]));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) invocation: vec3<u32>) {
    let slot = item_of(invocation);
    if slot >= state[params.state.entered_count] || tracks[4u * slot + 3u] != TRACKED {
        return;
    }
    let place = place_of(slot);
    let first = place / params.cell_side - CROWD_REACH;
    var is_crowded = false;
    for (var row = 0u; row <= 2u * CROWD_REACH; row++) {
        for (var column = 0u; column <= 2u * CROWD_REACH; column++) {
            let cell = first + vec2(column, row);
            let claim = state[cell_word(min(cell, params.cells - 1u))];
            let oldest = select(NO_SLOT, ~claim, all(cell < params.cells));
            // Loads are not conditional, so that they overlap.
            let gap = place_of(min(oldest, slot)) - place;
            is_crowded |= (oldest < slot) & (dot(gap, gap) < params.crowding_squared);
        }
    }
    if is_crowded {
        tracks[4u * slot + 2u] = 0u;
        tracks[4u * slot + 3u] = CROWDED;
    }
}

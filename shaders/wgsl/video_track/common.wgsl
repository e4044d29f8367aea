// What the video tracker keeps from one frame to the next, in one buffer: the points and then their
// guesses, where the tracker reads them, then their ids, their ages, the next id and their number.
// Live points come first, in order of id, and the slots after them hold NaN.

@group(0) @binding(0) var<uniform> params: VideoTrackParams;
@group(0) @binding(1) var<storage, read_write> state: array<vec2<u32>>;

const NO_POINT = vec2(NAN_BITS);

fn guess_entry(slot: u32) -> u32 {
    return params.capacity + slot;
}

// An id, low word first.
fn id_entry(slot: u32) -> u32 {
    return 2u * params.capacity + slot;
}

// The age, and an unused word.
fn age_entry(slot: u32) -> u32 {
    return 3u * params.capacity + slot;
}

fn next_id_entry() -> u32 {
    return 4u * params.capacity;
}

// The number of live points, and an unused word.
fn live_count_entry() -> u32 {
    return 4u * params.capacity + 1u;
}

// What the video tracker's kernels share. Each binds the state as `state`, whose words StateLayout
// describes. Live points come first, in order of id, and the slots after them hold NaN.

@group(0) @binding(0) var<uniform> params: VideoTrackParams;

// The origin of a point that was in no slot in the frame before.
const NO_SLOT = ~0u;

fn point_word(slot: u32) -> u32 {
    return 2u * slot;
}

// An id is two words, the low one first.
fn id_word(slot: u32) -> u32 {
    return params.state.ids + 2u * slot;
}

fn one_older(age: u32) -> u32 {
    return min(age, ~0u - 1u) + 1u;
}

// For kernels with a thread for each item.
fn item_of(invocation: vec3<u32>) -> u32 {
    return invocation.y * GROUPS_PER_ROW * THREADS + invocation.x;
}

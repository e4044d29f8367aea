// Gives each predicted position to the live point with its id, as that point's guess.

struct Guesses {
    count: u32,
    padding: array<u32, 3>,
    entries: array<GuessRecord>,
}

@group(0) @binding(2) var<storage, read> guesses: Guesses;

fn is_before(a: vec2<u32>, b: vec2<u32>) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) invocation: vec3<u32>) {
    let index = invocation.y * GROUPS_PER_ROW * THREADS + invocation.x;
    if index >= min(guesses.count, arrayLength(&guesses.entries)) {
        return;
    }
    let guess = guesses.entries[index];
    let live_count = state[live_count_entry()].x;
    var slot = 0u;
    var end = live_count;
    while slot < end {
        let middle = (slot + end) / 2u;
        if is_before(state[id_entry(middle)], guess.id) {
            slot = middle + 1u;
        } else {
            end = middle;
        }
    }
    if slot < live_count && all(state[id_entry(slot)] == guess.id) {
        state[guess_entry(slot)] = guess.position_bits;
    }
}

// Hands the caller's predictions to the live points as their guesses, and marks those to be removed.
// Thread n takes the nth prediction, the nth removal, and under a homography the nth point.

@group(0) @binding(1) var<storage, read_write> state: array<u32>;
// Two ChangeSections and their lists; or a plain list of guesses, after a header with their number.
@group(0) @binding(2) var<storage, read> changes: array<u32>;

// A position's fractional bits, when it is read in the homography's units.
const POSITION_BITS = FRACTION_BITS + UNIT_BITS;

fn section(field: u32) -> u32 {
    return changes[params.section + field];
}

fn change_pair(word: u32) -> vec2<u32> {
    return vec2(changes[word], changes[word + 1u]);
}

fn state_pair(word: u32) -> vec2<u32> {
    return vec2(state[word], state[word + 1u]);
}

fn is_before(a: vec2<u32>, b: vec2<u32>) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

// The slot of the live point with `id`, or NO_SLOT.
fn slot_of(id: vec2<u32>) -> u32 {
    let live_count = state[params.state.live_count];
    var slot = 0u;
    var end = live_count;
    while slot < end {
        let middle = (slot + end) / 2u;
        if is_before(state_pair(id_word(middle)), id) {
            slot = middle + 1u;
        } else {
            end = middle;
        }
    }
    return select(NO_SLOT, slot, slot < live_count && all(state_pair(id_word(slot)) == id));
}

fn set_guess(slot: u32, position: vec2<u32>) {
    if slot != NO_SLOT {
        state[params.guesses + 2u * slot] = position.x;
        state[params.guesses + 2u * slot + 1u] = position.y;
    }
}

fn homography_column(column: u32) -> vec3<i32> {
    let first = HOMOGRAPHY + column;
    return bitcast<vec3<i32>>(vec3(section(first), section(first + 3u), section(first + 6u)));
}

// The product in halves of POSITION_BITS, of which the lowest term is too small to count.
fn times_position(entries: vec3<i32>, position: i32) -> vec3<i32> {
    let bits = POSITION_BITS / 2u;
    let low = (1i << bits) - 1;
    let high = entries >> vec3(bits);
    let mixed = high * (position & low) + (entries & vec3(low)) * (position >> bits);
    return high * (position >> bits) + (mixed >> vec3(bits));
}

// `above / below` with POSITION_BITS fractional bits, by long division. It must be under 2.
fn quotient(above: vec2<i32>, below: u32) -> vec2<i32> {
    var rest = vec2<u32>(abs(above));
    var result = vec2(0);
    for (var bit = 0u; bit <= POSITION_BITS; bit++) {
        let fits = rest >= vec2(below);
        result = 2 * result + vec2<i32>(fits);
        rest = select(rest, rest - below, fits) << vec2(1u);
    }
    return result * sign(above);
}

// A point that goes behind the camera, or past the reach of a position, gets no guess.
fn project(slot: u32) {
    let point = from_point(state_pair(point_word(slot)));
    let image = times_position(homography_column(0u), point.x) + times_position(homography_column(1u), point.y)
        + homography_column(2u);
    if image.z > 0 && magnitude(image.xy) / 2u < u32(image.z) {
        set_guess(slot, to_point(quotient(image.xy, u32(image.z))));
    }
}

fn hand_over(first: u32, count: u32, index: u32) {
    if index < count {
        let record = first + GUESS_WORDS * index;
        set_guess(slot_of(change_pair(record)), change_pair(record + 2u));
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) invocation: vec3<u32>) {
    let index = item_of(invocation);
    if params.is_plain_list != 0u {
        let most = (arrayLength(&changes) - HEADER_WORDS) / GUESS_WORDS;
        hand_over(HEADER_WORDS, min(changes[0], most), index);
        return;
    }
    hand_over(section(GUESSES), section(GUESS_COUNT), index);
    if section(HAS_HOMOGRAPHY) != 0u && index < state[params.state.live_count] {
        project(index);
    }
    if index < section(REMOVED_COUNT) {
        let slot = slot_of(change_pair(section(REMOVED_IDS) + 2u * index));
        if slot != NO_SLOT {
            state[params.state.removals + slot] = 1u;
        }
    }
}

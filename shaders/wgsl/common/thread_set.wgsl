// Sets of a workgroup's 256 threads, one bit each. Counting the members before a thread ranks it
// with no loop and no subgroups, and whatever the order in which they joined.

struct ThreadSet {
    low: vec4<u32>,
    high: vec4<u32>,
}

// Word-major, so that neighbouring sets lie in different banks.
var<workgroup> set_words: array<atomic<u32>, 8u * SET_COUNT>;

const LOW_WORDS = vec4(0u, 1u, 2u, 3u);
const HIGH_WORDS = vec4(4u, 5u, 6u, 7u);

// A numbering of the threads in which neighbours have their bits in different words. Threads that
// run together and change one word must take turns.
fn spread(invocation: u32) -> u32 {
    return (invocation % 8u) * 32u + invocation / 8u;
}

fn word_of(index: u32, thread: u32) -> u32 {
    return (thread >> 5u) * SET_COUNT + index;
}

fn join_set(index: u32, thread: u32) {
    atomicOr(&set_words[word_of(index, thread)], 1u << (thread & 31u));
}

fn leave_set(index: u32, thread: u32) {
    atomicAnd(&set_words[word_of(index, thread)], ~(1u << (thread & 31u)));
}

fn clear_words(at: vec4<u32>) {
    atomicStore(&set_words[at.x], 0u);
    atomicStore(&set_words[at.y], 0u);
    atomicStore(&set_words[at.z], 0u);
    atomicStore(&set_words[at.w], 0u);
}

fn clear_set(index: u32) {
    clear_words(LOW_WORDS * SET_COUNT + index);
    clear_words(HIGH_WORDS * SET_COUNT + index);
}

fn load_words(at: vec4<u32>) -> vec4<u32> {
    return vec4(
        atomicLoad(&set_words[at.x]),
        atomicLoad(&set_words[at.y]),
        atomicLoad(&set_words[at.z]),
        atomicLoad(&set_words[at.w]),
    );
}

fn load_set(index: u32) -> ThreadSet {
    return ThreadSet(
        load_words(LOW_WORDS * SET_COUNT + index),
        load_words(HIGH_WORDS * SET_COUNT + index),
    );
}

fn threads_before(thread: u32) -> ThreadSet {
    let word = vec4(thread >> 5u);
    let partial = vec4((1u << (thread & 31u)) - 1u);
    return ThreadSet(
        select(select(vec4(0u), vec4(~0u), LOW_WORDS < word), partial, LOW_WORDS == word),
        select(select(vec4(0u), vec4(~0u), HIGH_WORDS < word), partial, HIGH_WORDS == word),
    );
}

fn both(a: ThreadSet, b: ThreadSet) -> ThreadSet {
    return ThreadSet(a.low & b.low, a.high & b.high);
}

fn is_empty(members: ThreadSet) -> bool {
    let words = members.low | members.high;
    return (words.x | words.y | words.z | words.w) == 0u;
}

fn size_of(members: ThreadSet) -> u32 {
    let counts = countOneBits(members.low) + countOneBits(members.high);
    return counts.x + counts.y + counts.z + counts.w;
}

// Removes some member of a set that is not empty, and returns it.
fn take_member(members: ptr<function, ThreadSet>) -> u32 {
    let low = (*members).low;
    let high = (*members).high;
    // A word that is not zero, beside its number.
    let is_low = low != vec4(0u);
    let words = select(high, low, is_low);
    let numbers = select(HIGH_WORDS, LOW_WORDS, is_low);
    let is_left = words.xyxy != vec4(0u);
    let pairs = select(vec4(words.zw, numbers.zw), vec4(words.xy, numbers.xy), is_left);
    let found = select(pairs.yw, pairs.xz, pairs.x != 0u);

    let bit = firstLeadingBit(found.x);
    let rest = vec4(found.x ^ (1u << bit));
    *members = ThreadSet(
        select(low, rest, LOW_WORDS == vec4(found.y)),
        select(high, rest, HIGH_WORDS == vec4(found.y)),
    );
    return 32u * found.y + bit;
}

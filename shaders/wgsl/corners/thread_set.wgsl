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
// What `first_member` gives for an empty set.
const NO_THREAD = 0xffffffffu;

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

fn without(members: ThreadSet, thread: u32) -> ThreadSet {
    let word = vec4(thread >> 5u);
    let keep = ~(1u << (thread & 31u));
    return ThreadSet(
        select(members.low, members.low & vec4(keep), LOW_WORDS == word),
        select(members.high, members.high & vec4(keep), HIGH_WORDS == word),
    );
}

fn is_empty(members: ThreadSet) -> bool {
    let words = members.low | members.high;
    return (words.x | words.y | words.z | words.w) == 0u;
}

fn size_of(members: ThreadSet) -> u32 {
    let counts = countOneBits(members.low) + countOneBits(members.high);
    return counts.x + counts.y + counts.z + counts.w;
}

fn first_member(members: ThreadSet) -> u32 {
    // An empty word gives all ones, which adding its place with `|` keeps.
    let firsts = min(
        firstTrailingBit(members.low) | (LOW_WORDS * 32u),
        firstTrailingBit(members.high) | (HIGH_WORDS * 32u),
    );
    return min(min(firsts.x, firsts.y), min(firsts.z, firsts.w));
}

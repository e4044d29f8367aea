// One round of a stable radix sort of the candidates, by one byte of their scores. Each workgroup
// moves one stretch of the list. The round before has counted the digits in every stretch, and this
// one counts them for the next as it goes, so a round is a single dispatch.

@group(0) @binding(1) var<storage, read> source: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> sorted: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> scratch: array<atomic<u32>>;

struct Stretch {
    start: u32,
    end: u32,
    // How many workgroups have candidates in this round.
    busy_groups: u32,
    // Candidates for each workgroup in every round but the first.
    even_share: u32,
}

var<workgroup> own_stretch: Stretch;
// Where this workgroup's next candidate with each digit goes.
var<workgroup> next_slots: array<u32, 256>;

fn find_stretch(group: u32) -> Stretch {
    let count = atomicLoad(&scratch[CANDIDATE_COUNT]);
    if count == 0u {
        return Stretch(0u, 0u, 0u, 0u);
    }
    let share = ((count - 1u) / (params.sort_groups * THREADS) + 1u) * THREADS;
    if params.round == 0u {
        let start = group * params.segment;
        let length = atomicLoad(&scratch[SEGMENT_LENGTHS + group]);
        return Stretch(start, start + length, params.sort_groups, share);
    }
    let start = group * share;
    return Stretch(start, min(start + share, count), (count - 1u) / share + 1u, share);
}

// Sums a digit's counts in `TABLE_STEP` rows, from the scratch word `first` down: those of all the
// rows, and those of the first `earlier`.
fn sum_rows(first: u32, earlier: u32) -> vec2<u32> {
    var sums = vec2(0u);
    // A fixed count, so that the loads overlap.
    for (var row = 0u; row < TABLE_STEP; row++) {
        let count = atomicLoad(&scratch[first + row * 256u]);
        sums += vec2(count, select(0u, count, row < earlier));
    }
    return sums;
}

// Where the first candidate of `group` with `digit` goes. Holds barriers.
fn first_slot(group: u32, digit: u32, busy_groups: u32) -> u32 {
    var sums = vec2(0u);
    if params.round == 0u && busy_groups > 2u * TABLE_STEP {
        // Every workgroup is busy in this round. Reading their counts by blocks saves 2.6 us at 1080p.
        let in_block = group % TABLE_STEP;
        sums = sum_rows(block_digit_word(0u, digit), group / TABLE_STEP);
        sums.y += sum_rows(digit_word(0u, group - in_block, digit), in_block).y;
    } else {
        for (var first = 0u; first < busy_groups; first += TABLE_STEP) {
            sums += sum_rows(digit_word(params.round, first, digit), group - min(group, first));
        }
    }
    return prefix_sum(sums.x, digit).before + sums.y;
}

fn move_stretch(group: u32, thread: u32, stretch: Stretch) {
    // A thread moves the candidate at this place in every 256, and keeps the slot of one digit.
    let place = spread(thread);
    var upcoming = source[min(stretch.start + place, stretch.end - 1u)];
    var next_slot = first_slot(group, thread, stretch.busy_groups);
    for (var first = stretch.start; first < stretch.end; first += THREADS) {
        let candidate = upcoming;
        upcoming = source[min(first + THREADS + place, stretch.end - 1u)];
        let digit = digit_of(candidate.x, params.round);
        let is_real = first + place < stretch.end;
        next_slots[thread] = next_slot;
        clear_set(thread);
        workgroupBarrier();
        if is_real {
            join_set(digit, place);
        }
        workgroupBarrier();
        if is_real {
            let slot = next_slots[digit] + size_of(both(load_set(digit), threads_before(place)));
            sorted[slot] = candidate;
            let round = params.round + 1u;
            if round < SORT_ROUNDS {
                let next_digit = digit_of(candidate.x, round);
                atomicAdd(&scratch[digit_word(round, slot / stretch.even_share, next_digit)], 1u);
            }
        }
        next_slot += size_of(load_set(thread));
        workgroupBarrier();
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        own_stretch = find_stretch(group.x);
    }
    let stretch = workgroupUniformLoad(&own_stretch);
    if stretch.start < stretch.end {
        move_stretch(group.x, thread, stretch);
    }
}

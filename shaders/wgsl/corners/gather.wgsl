// Lists the candidates that pass the quality test and lie clear of live points, from the last
// square to the first, which is the order of ties. Each workgroup takes one segment of the squares,
// packs what it finds at the start of the same segment of the list, and counts the lowest digits for
// the first round of sorting. Also empties the results.

@group(0) @binding(1) var<storage, read> squares: array<u32>;
@group(0) @binding(2) var<storage, read_write> candidates: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> scratch: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> corners: array<u32>;

var<workgroup> digit_counts: array<atomic<u32>, 256>;

fn load_scratch(word: u32) -> u32 {
    return atomicLoad(&scratch[word]);
}

fn square_count() -> u32 {
    return params.squares.x * params.squares.y;
}

// `place` counts squares from the last.
fn candidate_at(place: u32) -> vec2<u32> {
    let index = square_count() - 1u - place;
    let word = squares[index];
    let row = index / params.squares.x;
    let square = vec2(index - row * params.squares.x, row);
    return vec2(word >> 2u, pack_pixel(peak_pixel(square, word)));
}

// One bit for each of the `RUN` squares from `first` that holds a candidate to keep.
fn find_keepers(first: u32, threshold: u32, has_live_points: bool) -> u32 {
    var keepers = 0u;
    for (var step = 0u; step < RUN; step++) {
        let word = squares[square_count() - min(first + step + 1u, square_count())];
        keepers |= u32((word >> 2u) > threshold) << step;
    }
    keepers &= (1u << min(square_count() - min(first, square_count()), RUN)) - 1u;
    for (var rest = select(0u, keepers, has_live_points); rest != 0u; rest &= rest - 1u) {
        let step = firstTrailingBit(rest);
        keepers ^= u32(is_covered(unpack_pixel(candidate_at(first + step).y))) << step;
    }
    return keepers;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    empty_results(group.x * THREADS + thread, params.sort_groups * THREADS);
    atomicStore(&digit_counts[thread], 0u);

    let live_points = load_scratch(LIVE_POINTS);
    let has_live_points = live_points != 0u;
    // With no room for a corner, an empty list spares the sort its work.
    let threshold = select(quality_threshold(), ~0u, wanted_beside(live_points) == 0u);
    let start = group.x * params.segment;
    var found = 0u;
    for (var done = 0u; done < params.segment; done += THREADS * RUN) {
        let first = start + done + thread * RUN;
        let keepers = find_keepers(first, threshold, has_live_points);
        let sum = prefix_sum(countOneBits(keepers), thread);
        var slot = start + found + sum.before;
        for (var rest = keepers; rest != 0u; rest &= rest - 1u) {
            let candidate = candidate_at(first + firstTrailingBit(rest));
            candidates[slot] = candidate;
            atomicAdd(&digit_counts[digit_of(candidate.x, 0u)], 1u);
            slot++;
        }
        found += sum.total;
    }
    workgroupBarrier();
    let count = atomicLoad(&digit_counts[thread]);
    if count != 0u {
        atomicStore(&scratch[digit_word(0u, group.x, thread)], count);
        atomicAdd(&scratch[block_digit_word(group.x / TABLE_STEP, thread)], count);
    }
    if thread == 0u {
        atomicStore(&scratch[SEGMENT_LENGTHS + group.x], found);
        atomicAdd(&scratch[CANDIDATE_COUNT], found);
    }
}

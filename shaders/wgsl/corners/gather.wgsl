// Lists the candidates that pass the quality test and lie clear of live points, from the last
// square to the first, which is the order of ties. Each workgroup takes one segment of the squares,
// packs what it finds at the start of the same segment of the list, and counts the lowest digits for
// the first round of sorting. Also empties the results.

@group(0) @binding(1) var<storage, read> squares: array<u32>;
@group(0) @binding(2) var<storage, read_write> candidates: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> scratch: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> corners: array<u32>;

var<workgroup> digit_counts: array<atomic<u32>, 256>;

// `(best * quality) >> 24`, in halves of 12 bits.
fn quality_threshold(best: u32) -> u32 {
    let a = vec2(best >> 12u, best & 0xfffu);
    let b = vec2(params.quality >> 12u, params.quality & 0xfffu);
    return a.x * b.x + ((a.x * b.y + a.y * b.x + ((a.y * b.y) >> 12u)) >> 12u);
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
    return vec2(word >> 2u, pack_pixel(2u * square + (vec2(word, word >> 1u) & vec2(1u))));
}

fn is_covered(pixel: vec2<u32>) -> bool {
    let at = divide(pixel, params.patch_reciprocal);
    return (atomicLoad(&scratch[covered_word(at.x, at.y)]) & (1u << (at.x & 31u))) != 0u;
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
    let all_threads = params.sort_groups * THREADS;
    for (var slot = group.x * THREADS + thread; slot < params.capacity; slot += all_threads) {
        corners[2u * slot] = NAN_BITS;
        corners[2u * slot + 1u] = NAN_BITS;
        corners[2u * params.capacity + slot] = 0u;
    }
    atomicStore(&digit_counts[thread], 0u);

    let threshold = quality_threshold(atomicLoad(&scratch[BEST_SCORE]));
    let has_live_points = atomicLoad(&scratch[LIVE_POINTS]) != 0u;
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
    atomicStore(&scratch[digit_word(0u, group.x, thread)], atomicLoad(&digit_counts[thread]));
    if thread == 0u {
        atomicStore(&scratch[SEGMENT_LENGTHS + group.x], found);
        atomicAdd(&scratch[CANDIDATE_COUNT], found);
    }
}

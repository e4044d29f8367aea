// Writes the regions' winners to the results in order. A workgroup takes four, and counts the
// winners that go before each.

// Two in each element, and zeros after the last region's.
@group(0) @binding(1) var<storage, read> winners: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(3) var<storage, read_write> corners: array<u32>;

// The bits of a packed pixel that tell its square, by which ties are broken.
const SQUARE_BITS = 0xfffefffeu;

var<workgroup> ranks: array<atomic<u32>, 4>;

// 1 for each of four winners that `other` goes before.
fn goes_before(other: vec2<u32>, scores: vec4<u32>, squares: vec4<u32>) -> vec4<u32> {
    let wins_tie = vec4<u32>(vec4(other.y & SQUARE_BITS) > squares);
    return vec4<u32>(other.x + wins_tie > scores);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread < 4u {
        atomicStore(&ranks[thread], 0u);
    }
    let wanted = wanted_beside(scratch[LIVE_POINTS]);
    let first_two = winners[2u * group.x];
    let last_two = winners[2u * group.x + 1u];
    let scores = vec4(first_two.xz, last_two.xz);
    let pixels = vec4(first_two.yw, last_two.yw);
    let squares = pixels & vec4(SQUARE_BITS);

    var before = vec4(0u);
    for (var first = 0u; 2u * first < region_count(); first += RANK_STEP / 2u) {
        // A fixed count, so that the loads overlap.
        for (var step = 0u; step < RANK_STEP / 2u; step += THREADS) {
            let two = winners[first + step + thread];
            before += goes_before(two.xy, scores, squares) + goes_before(two.zw, scores, squares);
        }
    }
    workgroupBarrier();
    atomicAdd(&ranks[0], before.x);
    atomicAdd(&ranks[1], before.y);
    atomicAdd(&ranks[2], before.z);
    atomicAdd(&ranks[3], before.w);
    workgroupBarrier();

    if thread < 4u {
        let rank = atomicLoad(&ranks[thread]);
        let two = select(first_two, last_two, thread >= 2u);
        let winner = select(two.xy, two.zw, thread % 2u == 1u);
        if winner.x != 0u && rank < wanted {
            write_corner(rank, winner);
        }
        // Every winner goes before the zeros that follow them.
        if 4u * group.x + thread == region_count() {
            write_count(min(rank, wanted));
            scratch[BEST_SCORE] = 0u;
        }
    }
}

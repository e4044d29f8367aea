// The running sum over a workgroup's 256 threads, as 16 runs of 16.

struct PrefixSum {
    // The values of the threads before this one.
    before: u32,
    total: u32,
}

var<workgroup> summands: array<u32, 256>;
var<workgroup> run_totals: array<u32, 16>;

// Holds barriers, so every thread must call it.
fn prefix_sum(value: u32, thread: u32) -> PrefixSum {
    summands[thread] = value;
    workgroupBarrier();
    var sum = PrefixSum(0u, 0u);
    for (var place = 0u; place < 16u; place++) {
        sum.before += select(0u, summands[(thread & ~15u) + place], place < (thread & 15u));
    }
    if (thread & 15u) == 15u {
        run_totals[thread >> 4u] = sum.before + value;
    }
    workgroupBarrier();
    for (var run = 0u; run < 16u; run++) {
        sum.before += select(0u, run_totals[run], run < (thread >> 4u));
        sum.total += run_totals[run];
    }
    return sum;
}

// Adds eight integers over the workgroup. Every lane receives the totals as uniform values, so that
// they may steer loops that hold barriers. Atomics suit any workgroup size, and beat subgroup sums
// on NVIDIA's GPUs: see docs/performance.md.

struct Sums {
    x: vec4<i32>,
    y: vec4<i32>,
}

// Zero between sums.
var<workgroup> running: array<atomic<i32>, 8>;
var<workgroup> totals: Sums;

// Every lane calls this once, before the first sum.
fn prepare_sums() {
    if lane < 8u {
        atomicStore(&running[lane], 0);
    }
    workgroupBarrier();
}

fn take_running(first: u32) -> vec4<i32> {
    return vec4(
        atomicExchange(&running[first], 0),
        atomicExchange(&running[first + 1u], 0),
        atomicExchange(&running[first + 2u], 0),
        atomicExchange(&running[first + 3u], 0),
    );
}

fn sum(part: Sums) -> Sums {
    for (var i = 0u; i < 4u; i++) {
        atomicAdd(&running[i], part.x[i]);
        atomicAdd(&running[4u + i], part.y[i]);
    }
    workgroupBarrier();
    if lane == 0u {
        totals = Sums(take_running(0u), take_running(4u));
    }
    return workgroupUniformLoad(&totals);
}

fn sum_four(part: vec4<i32>) -> vec4<i32> {
    for (var i = 0u; i < 4u; i++) {
        atomicAdd(&running[i], part[i]);
    }
    workgroupBarrier();
    if lane == 0u {
        totals.x = take_running(0u);
    }
    return workgroupUniformLoad(&totals).x;
}

fn sum_one(part: i32) -> i32 {
    atomicAdd(&running[0], part);
    workgroupBarrier();
    if lane == 0u {
        totals.x = vec4(atomicExchange(&running[0], 0));
    }
    return workgroupUniformLoad(&totals).x.x;
}

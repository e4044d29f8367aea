// Adds eight integers over the workgroup. Every lane receives the totals as uniform values, so that
// they may steer loops that hold barriers. Atomics suit any workgroup size, and beat subgroup sums
// on NVIDIA's GPUs: see docs/performance.md.

struct Sums {
    x: vec4<i32>,
    y: vec4<i32>,
}

// Zero between sums.
var<workgroup> running: array<atomic<i32>, 8>;
var<workgroup> totals: array<i32, 8>;

// Every lane calls this once, before the first sum.
fn prepare_sums() {
    if lane < 8u {
        atomicStore(&running[lane], 0);
    }
    workgroupBarrier();
}

fn add_four(first: u32, part: vec4<i32>) {
    for (var i = 0u; i < 4u; i++) {
        atomicAdd(&running[first + i], part[i]);
    }
}

// Ends a sum, and shifts its totals right by `dropped_bits`. With one lane taking all eight, 10,000
// points need 11 us more.
fn take_totals(dropped_bits: u32) -> Sums {
    workgroupBarrier();
    if lane < 8u {
        totals[lane] = atomicExchange(&running[lane], 0) >> dropped_bits;
    }
    let taken = workgroupUniformLoad(&totals);
    return Sums(vec4(taken[0], taken[1], taken[2], taken[3]), vec4(taken[4], taken[5], taken[6], taken[7]));
}

fn sum(part: Sums) -> Sums {
    add_four(0u, part.x);
    add_four(4u, part.y);
    return take_totals(0u);
}

fn sum_four(part: vec4<i32>) -> vec4<i32> {
    add_four(0u, part);
    return take_totals(0u).x;
}

fn sum_one(part: i32) -> i32 {
    atomicAdd(&running[0], part);
    return take_totals(0u).x.x;
}

// Adds eight integers over the workgroup. Every lane receives the totals as uniform values, so that
// they may steer loops that hold barriers. Atomics need no loop, whatever the workgroup's size.

struct Sums {
    x: vec4<i32>,
    y: vec4<i32>,
}

// Zero between sums.
var<workgroup> running: array<atomic<i32>, 8>;
var<workgroup> totals: Sums;

fn add_to_running(part: Sums) {
    for (var i = 0u; i < 4u; i++) {
        atomicAdd(&running[i], part.x[i]);
        atomicAdd(&running[4u + i], part.y[i]);
    }
}

fn take_running(first: u32) -> vec4<i32> {
    return vec4(
        atomicExchange(&running[first], 0),
        atomicExchange(&running[first + 1u], 0),
        atomicExchange(&running[first + 2u], 0),
        atomicExchange(&running[first + 3u], 0),
    );
}

// Every lane calls this once, before the first sum.
fn clear_running(lane: u32) {
    if lane < 8u {
        atomicStore(&running[lane], 0);
    }
    workgroupBarrier();
}

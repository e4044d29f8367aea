// The workgroup's sum without subgroup operations.

fn prepare_sums() {
    clear_running(lane);
}

fn sum(part: Sums) -> Sums {
    add_to_running(part);
    workgroupBarrier();
    if lane == 0u {
        totals = Sums(take_running(0u), take_running(4u));
    }
    return workgroupUniformLoad(&totals);
}

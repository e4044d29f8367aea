// The workgroup's sum through subgroups of any size.

var<private> leads_subgroup: bool;
// Counted, since some drivers report a subgroup size other than the one that they run.
var<private> is_only_subgroup: bool;

fn prepare_sums() {
    leads_subgroup = subgroupMin(lane) == lane;
    is_only_subgroup = subgroupAdd(1u) == THREADS;
    clear_running(lane);
}

fn sum(part: Sums) -> Sums {
    var total = Sums(subgroupAdd(part.x), subgroupAdd(part.y));
    if !is_only_subgroup && leads_subgroup {
        add_to_running(total);
    }
    workgroupBarrier();
    if lane == 0u {
        if !is_only_subgroup {
            total = Sums(take_running(0u), take_running(4u));
        }
        totals = total;
    }
    return workgroupUniformLoad(&totals);
}

// The distinct models around each cell, among which its pixels will choose. A thread serves a cell,
// and rows of workgroups take the two directions in turn.

@group(0) @binding(1) var<storage, read_write> cells: array<u32>;
@group(0) @binding(2) var<storage, read> fields: array<u32>;

// So many neighbours are loaded before any is stored, so that the loads are in flight together. Eight
// take more registers, and with sixteen RADV unrolls no loop and keeps the models in slow memory.
const BATCH: u32 = 4u;

fn fitted(direction: u32, place: vec2<i32>) -> Affine {
    let word = params.models + 3u * cell_index(direction, place, params.grid);
    return unpack_model(vec3(fields[word], fields[word + 1u], fields[word + 2u]));
}

fn store_model(record: u32, slot: u32, model: Affine) {
    let words = pack_model(model);
    cells[record + 3u * slot] = words.x;
    cells[record + 3u * slot + 1u] = words.y;
    cells[record + 3u * slot + 2u] = words.z;
}

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let direction = group.y % 2u;
    let place = vec2<i32>(vec2(group.x * COLUMNS, group.y / 2u * ROWS) + local.xy);
    if !is_inside(place, params.grid) {
        return;
    }
    let own = fitted(direction, place);
    let mistrust = 255u - fields[params.confidences + cell_index(direction, place, params.grid)];
    let record = record_of(direction, place);
    store_model(record, 0u, own);

    // The kept vectors, a lane each. Free lanes repeat the cell's own.
    var xs = vec4(own.vector.x);
    var ys = vec4(own.vector.y);
    var count = 1u;
    var penalties = 0u;
    var dissent = 0u;
    for (var first = 0u; first < 16u; first += BATCH) {
        let ring = first / 8u;
        let distance = select(1u, FAR_RING, ring == 1u);
        var others: array<Affine, BATCH>;
        for (var index = 0u; index < BATCH; index++) {
            let other = within(place + around(first % 8u + index) * i32(distance), params.grid);
            others[index] = carried(fitted(direction, other), (place - other) * SIDE);
        }
        for (var index = 0u; index < BATCH; index++) {
            let model = others[index];
            let gaps = vec4<u32>(abs(xs - model.vector.x) + abs(ys - model.vector.y));
            dissent += min(gaps.x, MAX_DISSENT);
            if count < CANDIDATES && all(gaps >= vec4(DISTINCT * distance)) {
                let is_next = vec4(0u, 1u, 2u, 3u) == vec4(count);
                xs = select(xs, vec4(model.vector.x), is_next);
                ys = select(ys, vec4(model.vector.y), is_next);
                store_model(record, count, model);
                penalties |= (NEIGHBOUR_COST * (1u + ring)) << (8u * count);
                count++;
            }
        }
    }
    cells[record + COUNT_WORD] = penalties | count;
    // The mean of the sixteen, and up to one pixel for a match that the search had no faith in.
    cells[record + DOUBT_WORD] = dissent / 16u + mistrust / 4u;
}

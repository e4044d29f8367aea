// Which pixels' picks lead back to them, through the picks of the other frame. A thread serves one
// row of a cell.

@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(CELL, COLUMNS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let place = vec2<i32>(vec2(group.x * COLUMNS + local.y, group.y));
    if place.x >= params.grid.x {
        return;
    }
    let record = record_of(params.direction, place);
    let picks = cells[record + PICK_WORDS + local.x];
    var votes = picks;
    for (var x = 0u; x < CELL; x++) {
        let pixel = place * SIDE + vec2<i32>(vec2(x, local.x));
        let is_confirmed = round_trip(pixel, picked(record, picks, pixel, pixel)) < CONFIRMED_ROUND_TRIP;
        votes |= u32(is_confirmed) << (16u + x);
    }
    cells[record + VOTE_WORDS + local.x] = votes;
}

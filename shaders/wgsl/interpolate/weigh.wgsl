// Each candidate's weight, from its errors around a cell. The best weighs 256, and may hand that on.

@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

fn error_at(candidate: u32, cell: vec2<i32>) -> u32 {
    return cells[errors_start(candidate) + cell_index(cell, params.grid)];
}

fn row_error(candidate: u32, cell: vec2<i32>) -> u32 {
    return error_at(candidate, cell - vec2(2, 0)) + error_at(candidate, cell + vec2(2, 0))
        + 4u * (error_at(candidate, cell - vec2(1, 0)) + error_at(candidate, cell + vec2(1, 0)))
        + 6u * error_at(candidate, cell);
}

fn path_end(candidate: u32, cell: vec2<i32>, end: u32) -> vec2<i32> {
    let word = cells[ends_start(candidate & 1u, end) + cell_index(cell + candidate_step(candidate), params.grid)];
    return unpack_vector(select(word, 0u, candidate == STILL));
}

fn is_same_path(candidate: u32, own: u32, cell: vec2<i32>) -> bool {
    let apart = abs(path_end(candidate, cell, 0u) - path_end(own, cell, 0u))
        + abs(path_end(candidate, cell, 1u) - path_end(own, cell, 1u));
    return u32(apart.x + apart.y) <= SAME_PATH;
}

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= params.grid) {
        return;
    }
    let cell = vec2<i32>(id.xy);
    let at = id.y * params.grid.x + id.x;
    var least = 0xffffffffu;
    for (var candidate = 0u; candidate < CANDIDATES; candidate++) {
        let error = row_error(candidate, cell - vec2(0, 2)) + row_error(candidate, cell + vec2(0, 2))
            + 4u * (row_error(candidate, cell - vec2(0, 1)) + row_error(candidate, cell + vec2(0, 1)))
            + 6u * row_error(candidate, cell);
        let doubt = ERROR_FLOOR + (error >> 8u);
        least = min(least, doubt);
        cells[weights_start(candidate) + at] = doubt;
    }
    for (var candidate = 0u; candidate < CANDIDATES; candidate++) {
        let ratio = (least << 8u) / cells[weights_start(candidate) + at];
        // Each of the cell's own two paths is the same as itself, and so keeps its weight if no other takes it.
        let taker = select(select(candidate, 1u, is_same_path(candidate, 1u, cell)), 0u, is_same_path(candidate, 0u, cell));
        cells[weights_start(candidate) + at] = 0u;
        cells[weights_start(taker) + at] += (ratio * ratio) >> 8u;
    }
    for (var candidate = 0u; candidate < CANDIDATES; candidate++) {
        if cells[weights_start(candidate) + at] < LEAST_WEIGHT {
            cells[weights_start(candidate) + at] = 0u;
        }
    }
}

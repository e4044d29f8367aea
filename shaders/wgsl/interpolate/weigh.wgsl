// Each candidate's weight, from its errors around a cell: 256 for the best.

@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

fn error_at(candidate: u32, cell: vec2<i32>) -> u32 {
    return cells[errors_start(candidate) + cell_index(cell, params.grid)];
}

fn row_error(candidate: u32, cell: vec2<i32>) -> u32 {
    return error_at(candidate, cell - vec2(2, 0)) + error_at(candidate, cell + vec2(2, 0))
        + 4u * (error_at(candidate, cell - vec2(1, 0)) + error_at(candidate, cell + vec2(1, 0)))
        + 6u * error_at(candidate, cell);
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
        cells[weights_start(candidate) + at] = (ratio * ratio) >> 8u;
    }
}

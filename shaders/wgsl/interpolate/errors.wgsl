// How much a candidate's two ends differ over a cell, in sixteenths of a grey.

@group(0) @binding(3) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let candidate = id.y / params.grid.y;
    let cell = vec2(id.x, id.y % params.grid.y);
    if id.x >= params.grid.x || candidate >= CANDIDATES {
        return;
    }
    let source = cell_index(vec2<i32>(cell) + candidate_step(candidate), params.grid);
    let words = vec2(cells[ends_start(candidate & 1u, 0u) + source], cells[ends_start(candidate & 1u, 1u) + source]);
    let ends = select(words, vec2(0u), candidate == STILL);
    // To quarters of a grey, with 16 further fraction bits.
    let gain = (1020u << 16u) / params.span;
    var error = 0u;
    for (var column = 0u; column < 4u; column++) {
        // One pixel in each row and column: in rows 1, 3, 0 and 2.
        let probe = vec2(column, (2u * column + 2u) % 5u - 1u);
        let pixel = min((cell << vec2(CELL_BITS)) + probe, params.plane.size - 1u);
        let start = vec2<i32>(pixel << vec2(POSITION_BITS)) + unpack_vector(ends.x) * POSITIONS;
        let end = vec2<i32>(pixel << vec2(POSITION_BITS)) + unpack_vector(ends.y) * POSITIONS;
        let difference = abs(i32(sample_bicubic(0u, params.plane, start)) - i32(sample_bicubic(1u, params.plane, end)));
        let is_seen = is_inside(start) && is_inside(end);
        error += select(LEAVING_ERROR, (min(u32(difference), params.span) * gain) >> 16u, is_seen);
    }
    cells[errors_start(candidate) + cell.y * params.grid.x + cell.x] = error;
}

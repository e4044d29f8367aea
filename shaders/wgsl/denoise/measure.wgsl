// The sums from which a plane's noise is estimated. A thread takes one block.

@group(0) @binding(4) var<storage, read_write> results: array<vec2<u32>>;

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= params.grid) {
        return;
    }
    const SQUARES = PROBE_SIDE / 2u;
    var total = vec2(0u);
    for (var square = 0u; square < SQUARES * SQUARES; square++) {
        var checkerboard = 0i;
        for (var corner = 0u; corner < 4u; corner++) {
            let step = vec2(corner & 1u, corner >> 1u);
            let place = id.xy * params.spacing + 2u * vec2(square % SQUARES, square / SQUARES) + step;
            let at = min(place, params.plane.size - 1u);
            let value = i32(load_sample(0u, params.plane, at));
            total.x += u32(abs(value - i32(aligned_sample(1u, at))));
            checkerboard += select(-value, value, step.x == step.y);
        }
        total.y += u32(abs(checkerboard));
    }
    results[params.index + id.y * params.grid.x + id.x] = total;
}

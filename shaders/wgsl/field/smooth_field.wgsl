// Both directions' block vectors, each smoothed over its 3x3 neighbours.

@group(0) @binding(0) var<uniform> params: SmoothParams;
@group(0) @binding(1) var<storage, read> found: array<u32>;
@group(0) @binding(2) var<storage, read_write> fields: array<u32>;

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let grid = params.grid;
    if id.x >= grid.x || id.y >= 2u * grid.y {
        return;
    }
    let first_row = select(0u, grid.y, id.y >= grid.y);
    var sum = vec2(0i);
    for (var index = 0u; index < 9u; index++) {
        let step = vec2(index % 3u, index / 3u);
        let cell = clamp(vec2(id.x, id.y - first_row) + step, vec2(1u), grid) - 1u;
        let taps = select(vec2(params.smoothing), vec2(16u - 2u * params.smoothing), step == vec2(1u));
        sum += unpack_vector(found[(first_row + cell.y) * grid.x + cell.x]) * i32(taps.x * taps.y);
    }
    // Quarter pixels, under taps that sum to 256.
    const SURPLUS = 2u + 8u - FIELD_BITS;
    let vector = (sum + (1i << (SURPLUS - 1u))) >> vec2(SURPLUS);
    fields[id.y * grid.x + id.x] = pack_vector(clamp(vector, vec2(-32767), vec2(32767)));
}

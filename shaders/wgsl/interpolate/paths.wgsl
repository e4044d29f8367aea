// The paths that cross each cell at one moment.

@group(0) @binding(1) var<storage, read> before: array<u32>;
@group(0) @binding(2) var<storage, read> fields: array<u32>;
@group(0) @binding(3) var<storage, read> after: array<u32>;
@group(0) @binding(4) var<storage, read_write> cells: array<u32>;

fn field_start(direction: u32) -> u32 {
    return direction * params.field_grid.x * params.field_grid.y;
}

fn vector_at(direction: u32, position: vec2<i32>) -> vec2<i32> {
    let place = between(position, FIELD_CELL_BITS);
    let at = corner_indices(place.cell, params.field_grid) + field_start(direction);
    let words = vec4(fields[at.x], fields[at.y], fields[at.z], fields[at.w]);
    return round_vector(mix_vectors(words, place.weights), vec2(2u * BETWEEN_BITS));
}

fn part(vector: vec2<i32>, phase: i32) -> vec2<i32> {
    return round_vector(vector * phase, vec2(PHASE_BITS));
}

// The vector that passes `position` after `phase` of its length.
fn crossing(direction: u32, position: vec2<i32>, phase: i32) -> vec2<i32> {
    var vector = vec2(0i);
    for (var round = 0u; round < 3u; round++) {
        vector = vector_at(direction, position - part(vector, phase) * POSITIONS);
    }
    return vector;
}

// The sum of a frame's vectors in `direction` and the other way, smoothed about `position`.
fn acceleration(direction: u32, position: vec2<i32>) -> vec2<i32> {
    var sum = vec2(0i);
    for (var index = 0u; index < 9u; index++) {
        let step = vec2<i32>(vec2(index % 3u, index / 3u)) - 1;
        let tap = position + step * i32(BEND_SPACING << POSITION_BITS);
        let at = cell_index(tap >> vec2(POSITION_BITS + FIELD_CELL_BITS), params.field_grid);
        let other = select(after[at], before[field_start(1u) + at], direction == 0u);
        let both = unpack_vector(fields[field_start(direction) + at]) + unpack_vector(other);
        sum += both * (4i >> u32(abs(step.x) + abs(step.y)));
    }
    return round_vector(sum, vec2(4u));
}

fn store_end(at: u32, vector: vec2<i32>) {
    cells[at] = pack_vector(clamp(vector, vec2(-32767), vec2(32767)));
}

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= params.grid) {
        return;
    }
    let early = i32(cells[0]);
    let late = (1i << PHASE_BITS) - early;
    let centre = vec2<i32>((((2u * id.xy + 1u) << vec2(CELL_BITS)) - 1u) << vec2(POSITION_BITS - 1u));
    let onward = crossing(0u, centre, early);
    let back = crossing(1u, centre, late);
    let bends = acceleration(0u, centre - part(onward, early) * POSITIONS) * i32(cells[1])
        + acceleration(1u, centre - part(back, late) * POSITIONS) * i32(cells[2]);
    let bend = round_vector(bends, vec2(BEND_BITS));
    let at = id.y * params.grid.x + id.x;
    store_end(ends_start(0u, 0u) + at, bend - part(onward, early));
    store_end(ends_start(0u, 1u) + at, bend + part(onward, late));
    store_end(ends_start(1u, 0u) + at, bend - part(-back, early));
    store_end(ends_start(1u, 1u) + at, bend + part(-back, late));
}

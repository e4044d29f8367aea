// Affine models of motion, and the arithmetic on pairs that they need. This file reads no binding.

const UNIT: i32 = 1 << GRADIENT_BITS;

// The vector is in 1/64 px. The gradient is in 1/256 px for a pixel across (xy) and one down (zw).
struct Affine {
    vector: vec2<i32>,
    gradient: vec4<i32>,
}

fn city_length(vector: vec2<i32>) -> u32 {
    return u32(abs(vector.x) + abs(vector.y));
}

// The step to each of the eight neighbours, in the order that breaks ties: right, left, down, up,
// then the diagonals. The constants hold a component plus one in each hex digit, since a table
// that each thread indexes differently would be copied to slow private memory.
fn around(index: u32) -> vec2<i32> {
    return vec2<i32>((vec2(0x02021102u, 0x20020211u) >> vec2(4u * index)) & vec2(3u)) - 1;
}

fn within(position: vec2<i32>, size: vec2<i32>) -> vec2<i32> {
    return max(min(position, size - 1), vec2(0));
}

fn is_inside(position: vec2<i32>, size: vec2<i32>) -> bool {
    return all(bitcast<vec2<u32>>(position) < bitcast<vec2<u32>>(size));
}

// Where a cell lies in a pair of fields, one after the other.
fn cell_index(direction: u32, cell: vec2<i32>, grid: vec2<i32>) -> u32 {
    return u32((i32(direction) * grid.y + cell.y) * grid.x + cell.x);
}

// A workgroup's share of the cells.
struct CellTile {
    direction: u32,
    corner: vec2<i32>,
}

// The rows of workgroups for direction 0 come first, and those for direction 1 follow them.
fn cell_tile(group: vec2<u32>, tile_size: vec2<u32>, grid: vec2<i32>) -> CellTile {
    let rows = (u32(grid.y) + tile_size.y - 1u) / tile_size.y;
    let direction = u32(group.y >= rows);
    return CellTile(direction, vec2<i32>(vec2(group.x, group.y - direction * rows) * tile_size));
}

// The cell in a slot of a tile, which may be outside the grid.
fn cell_in(tile: CellTile, columns: u32, slot: u32) -> vec2<i32> {
    return tile.corner + vec2<i32>(vec2(slot % columns, slot / columns));
}

// Over two to the power of `bits`, rounded to the nearest, halves up.
fn round_off(value: vec2<i32>, bits: u32) -> vec2<i32> {
    return (value + ((1 << bits) >> 1u)) >> vec2(bits);
}

fn pack_bytes(values: vec4<i32>) -> u32 {
    let bytes = (bitcast<vec4<u32>>(values) & vec4(0xffu)) << vec4(0u, 8u, 16u, 24u);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

fn unpack_bytes(word: u32) -> vec4<i32> {
    return bitcast<vec4<i32>>(vec4(word) << vec4(24u, 16u, 8u, 0u)) >> vec4(24u);
}

// A model is stored as three words.
fn pack_model(model: Affine) -> vec3<u32> {
    return vec3(bitcast<vec2<u32>>(model.vector), pack_bytes(model.gradient));
}

fn unpack_model(words: vec3<u32>) -> Affine {
    return Affine(bitcast<vec2<i32>>(words.xy), unpack_bytes(words.z));
}

fn saturated(gradient: vec4<i32>) -> vec4<i32> {
    return clamp(gradient, vec4(-127), vec4(127));
}

// The change over `offset`, in 1/256 of the offset's unit.
fn change_over(gradient: vec4<i32>, offset: vec2<i32>) -> vec2<i32> {
    return gradient.xy * offset.x + gradient.zw * offset.y;
}

// The same motion, described around a point `offset` pixels away.
fn carried(model: Affine, offset: vec2<i32>) -> Affine {
    let change = round_off(change_over(model.gradient, offset), GRADIENT_BITS - VECTOR_BITS);
    return Affine(model.vector + change, model.gradient);
}

// The gradient of the way back: the inverse of the identity plus this, less the identity.
fn slant_of(gradient: vec4<i32>) -> vec4<i32> {
    let wider = UNIT + gradient.x;
    let taller = UNIT + gradient.w;
    // Both are in 1/256. A surface is taken to keep at least a quarter of its area.
    let area = max((wider * taller - gradient.y * gradient.z) >> GRADIENT_BITS, UNIT / 4);
    let inverse_area = i32(u32(UNIT * UNIT) / u32(area));
    let across = round_off(vec2(taller, -gradient.y) * inverse_area, GRADIENT_BITS);
    let down = round_off(vec2(-gradient.z, wider) * inverse_area, GRADIENT_BITS);
    return saturated(vec4(across, down) - vec4(UNIT, 0, 0, UNIT));
}

// Where a run of `pixels` that starts at `place` in a window goes, to the nearest pixel.
fn displace(slant: vec4<i32>, place: vec2<i32>, pixels: i32) -> vec2<i32> {
    let middle_in_halves = 2 * place + vec2(pixels, 1);
    return place + round_off(change_over(slant, middle_in_halves), GRADIENT_BITS + 1u);
}

// Whether `displace` moves no run whose middle is within `reach` halves of a pixel of the centre.
fn is_upright(slant: vec4<i32>, reach: vec2<i32>) -> bool {
    return all(change_over(abs(slant), reach) < vec2(UNIT));
}

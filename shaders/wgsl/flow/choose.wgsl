// Each pixel picks the candidate that best matches the pixels around it that look like it. Eight
// threads serve a cell: each costs two rows of its 16x16 tile, and then sums for one row of the cell.
// Pixels stay packed throughout, four to a word. The first codes are those of the cell's frame.

@group(0) @binding(1) var<storage, read_write> cells: array<u32>;
@group(0) @binding(4) var<storage, read> pyramid: array<u32>;

const TILE: u32 = 2u * CELL;
const EACH_BYTE: u32 = 0x01010101u;
const HIGH_BITS: u32 = 0x80808080u;

// For each cell, the rows of each candidate's costs and then those of the shifted greys.
var<workgroup> tiles: array<vec4<u32>, COLUMNS * (CANDIDATES + 1u) * TILE>;

fn tile_row(column: u32, layer: u32, row: u32) -> u32 {
    return (column * (CANDIDATES + 1u) + layer) * TILE + row;
}

// Four shifted greys, from a column that 4 divides.
fn greys_from(start: vec2<i32>) -> u32 {
    let nearest = vec2<u32>(within(start, params.codes.size));
    let greys = (pyramid[nearest.y * params.grey_stride + nearest.x / 4u] >> GREY_SHIFT) & ((0xffu >> GREY_SHIFT) * EACH_BYTE);
    let beyond = 4u - min(u32(params.codes.size.x) - nearest.x, 4u);
    let real = select(0u, 0xffffffffu >> (8u * beyond), is_inside(start, params.codes.size));
    return (greys & real) | ((NO_GREY * EACH_BYTE) & ~real);
}

// The ones in each byte.
fn count_in_bytes(words: vec2<u32>) -> vec2<u32> {
    let pairs = words - ((words >> vec2(1u)) & vec2(0x55555555u));
    let nibbles = (pairs & vec2(0x33333333u)) + ((pairs >> vec2(2u)) & vec2(0x33333333u));
    return (nibbles + (nibbles >> vec2(4u))) & vec2(0x0f0f0f0fu);
}

fn source_run(start: vec2<i32>) -> vec2<u32> {
    return load_run(params.codes, 0u, readable(params.codes, start)).xy;
}

// What `model` costs each of the eight pixels from `start` on, which move as their middle one does.
fn run_costs(model: Affine, place: vec2<i32>, start: vec2<i32>, ours: vec2<u32>) -> vec2<u32> {
    let to_middle = vec2(SIDE / 2, 0);
    let vector = vector_at(model, place, start + to_middle);
    let wanted = destination(start + to_middle, vector);
    let there = within(wanted, params.codes.size);
    let bits = count_in_bytes(ours ^ load_run(params.codes, 1u, there - to_middle).xy);
    let way_back = vector_at(load_model(record_of(1u - params.direction, cell_of(there)), 0u), cell_of(there), there);
    let astray = min(city_length(vector + way_back) / ROUND_TRIP_STEP, MAX_ROUND_TRIP_COST);
    return select(vec2(LEAVING_COST * EACH_BYTE), BIT_COST * bits + astray * EACH_BYTE, all(there == wanted));
}

fn fill_tile(column: u32, row: u32, place: vec2<i32>, record: u32, count_word: u32) {
    let upper = place * SIDE - SIDE / 2 + vec2(0, i32(row));
    var ours: array<vec4<u32>, 2>;
    for (var part = 0u; part < 2u; part++) {
        let start = upper + vec2(0, i32(part * CELL));
        ours[part] = vec4(source_run(start), source_run(start + vec2(SIDE, 0)));
        tiles[tile_row(column, CANDIDATES, row + part * CELL)] = vec4(
            greys_from(start), greys_from(start + vec2(4, 0)), greys_from(start + vec2(8, 0)), greys_from(start + vec2(12, 0)),
        );
    }
    for (var slot = 0u; slot < (count_word & 0xffu); slot++) {
        let model = load_model(record, slot);
        let penalty = ((count_word & ~0xffu) >> (8u * slot)) & 0xffu;
        for (var part = 0u; part < 2u; part++) {
            let start = upper + vec2(0, i32(part * CELL));
            let left = run_costs(model, place, start, ours[part].xy);
            let right = run_costs(model, place, start + vec2(SIDE, 0), ours[part].zw);
            tiles[tile_row(column, slot, row + part * CELL)] = vec4(left, right) + penalty * EACH_BYTE;
        }
    }
}

// Of a tile's row, what each of the five taps across lies on for the cell's eight pixels.
fn taps_of(row: vec4<u32>) -> array<vec2<u32>, 5> {
    let between = (row.xyz >> vec3(16u)) | (row.yzw << vec3(16u));
    return array(row.xy, between.xy, row.yz, between.yz, row.zw);
}

// 0x7f in each byte whose greys are alike. `bias` is 128 + ALIKE less the pixels' own greys.
fn alike(greys: vec2<u32>, bias: vec2<u32>) -> vec2<u32> {
    let from_least = greys + bias;
    let flags = from_least & ~(from_least - (2u * ALIKE + 1u) * EACH_BYTE) & vec2(HIGH_BITS);
    return flags - (flags >> vec2(7u));
}

fn pick(column: u32, row: u32, count: u32) -> u32 {
    let bias = (0x80u + ALIKE) * EACH_BYTE - tiles[tile_row(column, CANDIDATES, row + CELL / 2u)].yz;
    // The low halves are of pixels 0, 4, 1 and 5, and the high halves of pixels 2, 6, 3 and 7.
    var totals = array<vec4<u32>, CANDIDATES>();
    for (var down = row; down <= row + CELL; down += 2u) {
        var masks = taps_of(tiles[tile_row(column, CANDIDATES, down)]);
        for (var across = 0u; across < 5u; across++) {
            masks[across] = alike(masks[across], bias);
        }
        for (var slot = 0u; slot < CANDIDATES; slot++) {
            if slot < count {
                var costs = taps_of(tiles[tile_row(column, slot, down)]);
                var sums = vec2(0u);
                for (var across = 0u; across < 5u; across++) {
                    sums += costs[across] & masks[across];
                }
                totals[slot] += vec4(sums, sums >> vec2(8u)) & vec4(0x00ff00ffu);
            }
        }
    }
    // A total, which is at most 1,050, above the index of its candidate.
    var low = vec4(0xffffu);
    var high = vec4(0xffffu);
    for (var slot = 0u; slot < CANDIDATES; slot++) {
        let keys = select(vec4(0xffffffffu), totals[slot] * CANDIDATES + slot * 0x10001u, slot < count);
        low = min(low, keys & vec4(0xffffu));
        high = min(high, keys >> vec4(16u));
    }
    let picks = ((low & vec4(3u)) | ((high & vec4(3u)) << vec4(4u))) << vec4(0u, 8u, 2u, 10u);
    return picks.x | picks.y | picks.z | picks.w;
}

@compute @workgroup_size(CELL, COLUMNS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let row = local.x;
    let column = local.y;
    let place = vec2<i32>(vec2(group.x * COLUMNS + column, group.y));
    let exists = place.x < params.grid.x;
    let record = record_of(params.direction, within(place, params.grid));
    let count_word = select(1u, cells[record + COUNT_WORD], exists);
    let count = count_word & 0xffu;
    if count > 1u {
        fill_tile(column, row, place, record, count_word);
    }
    workgroupBarrier();

    var picks = 0u;
    if count > 1u {
        picks = pick(column, row, count);
    }
    if exists {
        cells[record + PICK_WORDS + row] = picks;
    }
}

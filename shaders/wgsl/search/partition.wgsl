// The cheapest way to split a macroblock, from the best offset of each of its 41 parts.
//
// A workgroup takes one macroblock. A thread takes whole offsets, and adds the same sixteen tile
// sums up into every part.

// Parts are listed by shape and then in rows, in fours. The first four are all the 16x16 one.
const FOURS: u32 = 11u;
const PARTS: u32 = 4u * FOURS;
const SHAPE_8X8: u32 = 3u;
const SHAPES: u32 = 7u;

var<workgroup> totals: array<u32, PARTS>;
var<workgroup> offsets: array<vec2<i32>, PARTS>;

// The part with `shape` that covers a cell.
fn part_at(shape: u32, cell: vec2<u32>) -> u32 {
    var firsts = array<u32, SHAPES>(0u, 4u, 6u, 8u, 12u, 20u, 28u);
    let size = shape_tiles(shape);
    return firsts[shape] + cell.y / size.y * (4u / size.x) + cell.x / size.x;
}

// Adds the tiles of two rows in pairs, side by side.
fn widen(upper: vec4<u32>, lower: vec4<u32>) -> vec4<u32> {
    return vec4(upper.xz + upper.yw, lower.xz + lower.yw);
}

fn part_sums(start: u32) -> array<vec4<u32>, FOURS> {
    var rows: array<vec4<u32>, 4>;
    for (var y = 0u; y < 4u; y++) {
        rows[y] = vec4(
            tile_sum_at(start, 0u, y),
            tile_sum_at(start, 1u, y),
            tile_sum_at(start, 2u, y),
            tile_sum_at(start, 3u, y),
        );
    }
    let top = rows[0] + rows[1];
    let bottom = rows[2] + rows[3];
    let quadrants = widen(top, bottom);
    let halves = quadrants.xzxy + quadrants.ywzw;
    return array<vec4<u32>, FOURS>(
        vec4(halves.x + halves.y), halves, quadrants,
        widen(rows[0], rows[1]), widen(rows[2], rows[3]),
        top, bottom,
        rows[0], rows[1], rows[2], rows[3],
    );
}

fn search_pane(pane: Pane, thread: u32) {
    var least: array<vec4<u32>, FOURS>;
    for (var four = 0u; four < FOURS; four++) {
        least[four] = vec4(NO_KEY);
    }
    for (var index = thread; index < pane.size.x * pane.size.y; index += THREADS) {
        let place = place_of(index, pane.size.x);
        let common_key = key_without_distortion(pane, place);
        var sums = part_sums(run_start(place));
        for (var four = 0u; four < FOURS; four++) {
            let sum = sums[four];
            let distortions = vec4(rounded(sum.x), rounded(sum.y), rounded(sum.z), rounded(sum.w));
            least[four] = min(least[four], (distortions << vec4(RANK_BITS)) + common_key);
        }
    }
    for (var four = 0u; four < FOURS; four++) {
        submit_key(4u * four, thread, least[four].x);
        submit_key(4u * four + 1u, thread, least[four].y);
        submit_key(4u * four + 2u, thread, least[four].z);
        submit_key(4u * four + 3u, thread, least[four].w);
    }
}

// The total and the number of the cheapest of the shapes `first` to before `end`, for the square of
// `side` cells at `corner`. The first wins ties.
fn cheapest_shape(first: u32, end: u32, corner: vec2<u32>, side: u32) -> vec2<u32> {
    var best = vec2(FORBIDDEN, first);
    for (var shape = first; shape < end; shape++) {
        let size = shape_tiles(shape);
        var total = params.penalties[shape >> 2u][shape & 3u];
        for (var y = 0u; y < side; y += size.y) {
            for (var x = 0u; x < side; x += size.x) {
                total += totals[part_at(shape, corner + vec2(x, y))];
            }
        }
        best = select(best, vec2(total, shape), total < best.x);
    }
    return best;
}

// The choice of each quadrant, and last that of the unsplit macroblock.
var<workgroup> choices: array<vec2<u32>, 5>;

// The offset of one 8x8 quadrant in the pass before.
fn quadrant_offset(block: vec2<i32>, quadrant: u32) -> vec2<i32> {
    return offset_of(inherited(2 * block + vec2<i32>(vec2(quadrant & 1u, quadrant >> 1u))));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = vec2<i32>(place_of_group(group));
    let origin = block * i32(SIDE);
    let has_quadrants = params.input.grid.x != 0u;
    var predictor = confine(origin, given_predictor(origin, vec2(0)));
    if has_quadrants {
        predictor = inherited_from(params.input.second, 2 * block);
    }
    load_block(origin, thread);

    var best = WORST;
    for (var quadrant = 0u; quadrant < select(1u, 4u, has_quadrants); quadrant++) {
        var seed = offset_of(predictor);
        if has_quadrants {
            seed = quadrant_offset(block, quadrant);
        }
        var fresh = true;
        for (var earlier = 0u; earlier < quadrant; earlier++) {
            fresh = fresh && any(seed != quadrant_offset(block, earlier));
        }
        best = search_window(origin, seed, predictor, fresh, thread, best);
    }
    if thread < PARTS {
        totals[thread] = best.total;
        offsets[thread] = best.offset;
    }
    workgroupBarrier();
    if thread < 5u {
        let whole = thread == 4u;
        let corner = 2u * (vec2(thread, thread >> 1u) & vec2(1u));
        let shapes = select(vec2(SHAPE_8X8, SHAPES), vec2(0u, SHAPE_8X8), whole);
        choices[thread] = cheapest_shape(shapes.x, shapes.y, corner, select(2u, 4u, whole));
    }
    workgroupBarrier();
    if thread < TILES {
        let cell = vec2(thread & 3u, thread >> 2u);
        let split = choices[0].x + choices[1].x + choices[2].x + choices[3].x < choices[4].x;
        let shape = choices[select(4u, (cell.y & 2u) + (cell.x >> 1u), split)].y;
        let at = 4 * block + vec2<i32>(cell);
        store_match(at, vector_of(offsets[part_at(shape, cell)]), predictor);
        fields[params.output.third + cell_index(params.output, at)] = shape;
    }
}

// Each cell's match to a fraction of a pixel, and how far to trust it, from how the cost of a 16x16
// window rises around its vector. Four threads serve a cell, one for each quadrant of the window.

@group(0) @binding(4) var<storage, read_write> matches: array<u32>;

const CELLS: u32 = MEASURE_COLUMNS * MEASURE_ROWS;
const FULL_AGREEMENT: u32 = LOST_ROUND_TRIP - 1u;

// A quadrant's cost at the vector; then before it and after it, with x in the low half of each.
var<workgroup> quadrants: array<vec3<u32>, 4u * CELLS>;

// A symmetric V through the costs at three whole pixels.
struct Valley {
    // Where its tip is, within half a pixel of the middle one.
    sixteenths: i32,
    // Its rise over one pixel.
    slope: u32,
}

// A quarter of a window, and the row below it.
struct Quadrant {
    codes: Patch,
    below: vec2<u32>,
}

// Rounds halves towards zero.
fn valley(before: u32, middle: u32, after: u32) -> Valley {
    let slope = max(max(before, after), middle) - middle;
    if slope == 0u {
        return Valley(0, 0u);
    }
    let lean = min(max(before, after) - min(before, after), slope);
    let sixteenths = i32((16u * lean + slope - 1u) / (2u * slope));
    return Valley(select(-sixteenths, sixteenths, after < before), slope);
}

// Nine codes of a window as they will look in the other frame.
fn slanted_run(frame: u32, centre: vec2<i32>, slant: vec4<i32>, place: vec2<i32>) -> vec3<u32> {
    return load_run(params.codes, frame, readable(params.codes, centre + displace(slant, place, 8)));
}

fn slanted_band(frame: u32, centre: vec2<i32>, slant: vec4<i32>, corner: vec2<i32>) -> Band {
    let a = slanted_run(frame, centre, slant, corner);
    let b = slanted_run(frame, centre, slant, corner + vec2(0, 1));
    let c = slanted_run(frame, centre, slant, corner + vec2(0, 2));
    let d = slanted_run(frame, centre, slant, corner + vec2(0, 3));
    return Band(vec4(a.x, b.x, c.x, d.x), vec4(a.y, b.y, c.y, d.y), vec4(a.z, b.z, c.z, d.z));
}

fn load_quadrant(frame: u32, corner: vec2<i32>) -> Quadrant {
    let squares = load_squares(params.codes, frame, corner);
    let last = band_from(squares.bottom, squares.bottom, in_square(corner));
    return Quadrant(patch_from(squares, in_square(corner)), vec2(last.left.x, last.middle.x));
}

// Few windows slant enough to move a row, and the others take a third of the loads.
fn slanted_quadrant(frame: u32, centre: vec2<i32>, slant: vec4<i32>, corner: vec2<i32>) -> Quadrant {
    if is_upright(slant, vec2(8, 17)) {
        return load_quadrant(frame, centre + corner);
    }
    let codes = Patch(slanted_band(frame, centre, slant, corner), slanted_band(frame, centre, slant, corner + vec2(0, 4)));
    return Quadrant(codes, slanted_run(frame, centre, slant, corner + vec2(0, 8)).xy);
}

// The bits that differ once `moved` has gone a pixel across, and in the high half a pixel down.
fn costs_after_moving(moved: Quadrant, still: Patch) -> u32 {
    let top = moved.codes.top;
    let bottom = moved.codes.bottom;
    let across = patches_differing(Patch(skip_columns(top, 1u), skip_columns(bottom, 1u)), still);
    let down = differing(vec4(top.left.yzw, bottom.left.x), still.top.left)
        + differing(vec4(top.middle.yzw, bottom.middle.x), still.top.middle)
        + differing(vec4(bottom.left.yzw, moved.below.x), still.bottom.left)
        + differing(vec4(bottom.middle.yzw, moved.below.y), still.bottom.middle);
    return across + (down << 16u);
}

// The source moves on where the target would move back, so that both sides cover the same pixels.
fn quadrant_costs(direction: u32, here: vec2<i32>, there: vec2<i32>, slant: vec4<i32>, corner: vec2<i32>) -> vec3<u32> {
    let ours = slanted_quadrant(direction, here, slant, corner);
    let theirs = load_quadrant(1u - direction, there + corner);
    return vec3(patches_differing(ours.codes, theirs.codes), costs_after_moving(ours, theirs.codes), costs_after_moving(theirs, ours.codes));
}

// 256 for a match that is sharp, returns to its start and is cheap. The product is under 2^26.
fn trust_of(slope: u32, agreement: u32, cost: u32) -> u32 {
    const SPAN = UNTRUSTED_COST - TRUSTED_COST;
    let likeness = UNTRUSTED_COST - clamp(cost, TRUSTED_COST, UNTRUSTED_COST);
    return 256u * min(slope, TRUSTED_SLOPE) * agreement * likeness / (TRUSTED_SLOPE * FULL_AGREEMENT * SPAN);
}

// Of the 4x4 squares that meet at the top left corner of `centre`.
fn mean_grey(frame: u32, centre: vec2<i32>) -> u32 {
    var total = 0u;
    for (var corner = 0; corner < 4; corner++) {
        let square = vec2<u32>(centre - vec2(corner & 1, corner >> 1u) + i32(MARGIN)) / 4u;
        let word = params.grey_sums + square.y / 2u * params.codes.stride + square.x;
        let sums = load_words(frame, word / 4u, word % 4u).x;
        total += (sums >> (16u * (square.y % 2u))) & 0xffffu;
    }
    return total / 64u;
}

// How badly an 8x8 window matches the one around `there` in `frame`, scaled to a 16x16 window.
fn mismatch(plane: CodePlane, window: Patch, frame: u32, there: vec2<i32>) -> u32 {
    if !is_inside(there, plane.size) {
        return OUTSIDE_COST;
    }
    return 4u * patches_differing(window, load_patch(plane, frame, there - 4));
}

// Whether the window around a pixel, on the level of `tiles`, matches one period away too.
fn has_equal(tiles: RepeatTiles, direction: u32, here: vec2<i32>, vector: vec2<i32>) -> bool {
    let pixel = here >> vec2(tiles.levels_above);
    let repeat = repeat_near(tiles, pixel);
    if repeat == 0u {
        return false;
    }
    let there = pixel + round_off(vector, tiles.levels_above);
    let period = unpack_bytes(repeat).zw;
    let window = load_patch(tiles.codes, direction, pixel - 4);
    var own = 0u;
    var rival = 0xffffu;
    for (var periods = -1; periods <= 1; periods++) {
        let cost = mismatch(tiles.codes, window, 1u - direction, there + periods * period);
        own = select(own, cost, periods == 0);
        rival = select(min(rival, cost), rival, periods == 0);
    }
    return 2u * rival <= own + CHANCE_COST;
}

@compute @workgroup_size(4u * CELLS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = cell_tile(group.xy, vec2(MEASURE_COLUMNS, MEASURE_ROWS), params.grid);
    let direction = tile.direction;
    let slot = thread % CELLS;
    let quadrant = thread / CELLS;
    let cell = cell_in(tile, MEASURE_COLUMNS, slot);
    let vector = vector_at(direction, cell);
    let gradient = model_for(direction, cell).gradient;
    let here = centre_of(cell);
    var missed_by = 0u;
    var grey = 0u;
    if quadrant == 0u {
        missed_by = round_trip(direction, cell, vector);
        grey = mean_grey(direction, here);
    }

    // Outside the frame the costs are flat, which earns no trust.
    var costs = vec3(0u);
    if is_inside(here + vector, params.codes.size) {
        let corner = -8 * vec2<i32>(vec2(quadrant % 2u, quadrant / 2u));
        costs = quadrant_costs(direction, here, here + vector, slant_of(gradient), corner);
    }
    // Each quadrant's thread also looks at one level of repeats, and counts in the spare high half.
    if quadrant < params.repeat_levels {
        costs.x += u32(has_equal(params.repeats[quadrant], direction, here, vector)) << 16u;
    }
    quadrants[thread] = costs;
    workgroupBarrier();

    if quadrant > 0u || any(cell >= params.grid) {
        return;
    }
    costs += quadrants[CELLS + slot] + quadrants[2u * CELLS + slot] + quadrants[3u * CELLS + slot];
    let low = costs & vec3(0xffffu);
    let high = costs >> vec3(16u);
    let x = valley(low.y, low.x, low.z);
    let y = valley(high.y, low.x, high.z);
    let slope = min(x.slope, y.slope);
    let agreement = LOST_ROUND_TRIP - clamp(missed_by, 1u, LOST_ROUND_TRIP);
    let confidence = 255u * min(slope, SURE_SLOPE) * agreement / (SURE_SLOPE * FULL_AGREEMENT);
    let words = pack_match(16 * vector + vec2(x.sixteenths, y.sixteenths), trust_of(slope, agreement, low.x), grey);

    let index = cell_index(direction, cell, params.grid);
    matches[2u * index] = words.x;
    matches[2u * index + 1u] = words.y;
    matches[2u * match_count(params.grid) + index] = pack_bytes(gradient);
    fields[params.output + index] = select(confidence, confidence / REPEAT_DOUBT, high.x > 0u);
}

// A pane is a rectangle of offsets whose pixels fit in workgroup memory. A larger window is searched
// one pane after another.

const STRIP: u32 = 2u;
const PANE = vec2<i32>(vec2(PANE_WIDTH, PANE_HEIGHT));
// One more than the memory banks come round to, so that the rows of a +-16 window do not collide.
const PITCH: u32 = PANE_WIDTH + 17u;
// A key is a total of at most 19 bits above a rank, which orders ties.
const RANK_BITS: u32 = 13u;
const NO_KEY: u32 = 0xffffffffu;

var<workgroup> tiles: array<Prepared, TILES>;
// Entry x of a row holds its pixels x to x + 3, so that no offset has to shift them.
var<workgroup> pixels: array<u32, PITCH * ((PANE_HEIGHT + SIDE + 2u) & ~3u)>;

// A rectangle of offsets.
struct Pane {
    first: vec2<i32>,
    size: vec2<u32>,
    predictor: vec2<i32>,
    // The predictor as an offset, and how far the nearest offset of the pane is from it.
    centre: vec2<i32>,
    nearest: u32,
}

// The least total wins, then the least distance from the centre, then the first in reading order.
struct Best {
    total: u32,
    distance: u32,
    offset: vec2<i32>,
}

const WORST = Best(NO_KEY, 0u, vec2(0));

fn city_blocks(offset: vec2<i32>) -> u32 {
    return u32(abs(offset.x) + abs(offset.y));
}

// The pane that starts at `corner` of the window around the offset `seed`. Its own corners move into
// `bounds`, so a pane beyond them only repeats offsets on their edge.
fn pane_at(corner: vec2<i32>, seed: vec2<i32>, predictor: vec2<i32>, bounds: Bounds) -> Pane {
    let first = clamp(seed + corner, bounds.low, bounds.high);
    let last = clamp(seed + min(corner + PANE - 1, params.window.zw), bounds.low, bounds.high);
    let centre = offset_of(predictor);
    let nearest = city_blocks(clamp(centre, first, last) - centre);
    return Pane(first, vec2<u32>(last - first + 1), predictor, centre, nearest);
}

// The column and row of item `index` in rows of `width`. Exact for all of a pane, without dividing
// each time.
fn place_of(index: u32, width: u32) -> vec2<u32> {
    let y = (index * ((1u << 20u) / max(width, 1u) + 1u)) >> 20u;
    return vec2(index - y * width, y);
}

// The part of an offset's key that all parts share: its cost, distance, row and side of the centre.
fn key_without_distortion(pane: Pane, place: vec2<u32>) -> u32 {
    let offset = pane.first + vec2<i32>(place);
    let distance = city_blocks(offset - pane.centre) - pane.nearest;
    let rank = (distance << 6u) | (place.y << 1u) | u32(offset.x > pane.centre.x);
    return (vector_cost(vector_of(offset), pane.predictor) << RANK_BITS) | rank;
}

// `key` gives the offset, and its own total is ignored.
fn better_of(best: Best, pane: Pane, total: u32, key: u32) -> Best {
    let distance = ((key >> 6u) & 127u) + pane.nearest;
    let y = pane.first.y + i32((key >> 1u) & 31u);
    let across = i32(distance) - abs(y - pane.centre.y);
    let x = pane.centre.x + select(-across, across, (key & 1u) != 0u);
    let earlier = y < best.offset.y || (y == best.offset.y && x < best.offset.x);
    let nearer = distance < best.distance || (distance == best.distance && earlier);
    if total < best.total || (total == best.total && nearer) {
        return Best(total, distance, vec2(x, y));
    }
    return best;
}

// Where the pixels of a run of offsets start.
fn run_start(place: vec2<u32>) -> u32 {
    // The limit changes nothing, but lets a compiler drop its bounds checks.
    return min(place.y * PITCH + place.x, (PANE_HEIGHT - RUN) * PITCH + PANE_WIDTH);
}

// The unrounded metric of one tile of the block, with the block's corner on entry `start`.
fn tile_sum_at(start: u32, x: u32, y: u32) -> u32 {
    let at = start + 4u * (y * PITCH + x);
    let rows = vec4(pixels[at], pixels[at + PITCH], pixels[at + 2u * PITCH], pixels[at + 3u * PITCH]);
    return tile_sum(tiles[y * ACROSS + x], rows);
}

fn load_block(origin: vec2<i32>, thread: u32) {
    if thread < TILES {
        tiles[thread] = prepare(source_tile(origin + tile_corner(thread)));
    }
}

fn load_pane(corner: vec2<i32>, size: vec2<u32>, thread: u32) {
    let count = (size + vec2(SIDE - 1u, SIDE + 2u)) / 4u;
    for (var item = thread; item < count.x * count.y; item += THREADS) {
        let place = 4u * place_of(item, count.x);
        let start = corner + vec2<i32>(place);
        let strip = reference_strip(start.x, start.y + vec4(0, 1, 2, 3));
        for (var skip = 0u; skip < 4u; skip++) {
            let rows = realign_rows(strip[0], strip[1], skip);
            let at = place.y * PITCH + place.x + skip;
            pixels[at] = rows.x;
            pixels[at + PITCH] = rows.y;
            pixels[at + 2u * PITCH] = rows.z;
            pixels[at + 3u * PITCH] = rows.w;
        }
    }
}

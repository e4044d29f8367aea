// Finds the best candidate of each region, or a score and pixel of 0 if it has none or holds a live
// point. Each region has a team of threads. Also empties the results.

@group(0) @binding(1) var<storage, read> squares: array<u32>;
@group(0) @binding(2) var<storage, read_write> winners: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read> scratch: array<u32>;
@group(0) @binding(4) var<storage, read_write> corners: array<u32>;

const TEAM_THREADS = THREADS / REGIONS_PER_GROUP;

var<workgroup> top_scores: array<atomic<u32>, REGIONS_PER_GROUP>;
var<workgroup> top_places: array<atomic<u32>, REGIONS_PER_GROUP>;

// What one thread knows as it goes through its share of the region's squares.
struct Search {
    first_pixel: vec2<u32>,
    end_pixel: vec2<u32>,
    has_live_points: bool,
    // The least score that could replace the best so far.
    least_score: u32,
    // The best so far, or 0.
    score: u32,
    // Of its square, packed, and then of its pixel in the square: `packed << 2 | place`.
    place: u32,
}

var<private> search: Search;

fn load_scratch(word: u32) -> u32 {
    return scratch[word];
}

// The inverse of `region_of`. The sides' error sums to less than a 64th of a pixel, so it is exact.
fn first_pixel_of(region: vec2<u32>) -> vec2<u32> {
    return (region * params.region_sides + 0xffffu) >> vec2(16u);
}

// The squares that hold a region's pixels.
struct Rectangle {
    first: vec2<u32>,
    columns: u32,
    column_reciprocal: u32,
    count: u32,
}

struct Square {
    position: vec2<u32>,
    word: u32,
}

// An index past the last gives the last again, which does no harm.
fn square_at(rectangle: Rectangle, any_index: u32) -> Square {
    let index = min(any_index, rectangle.count - 1u);
    let row = divide(vec2(index), rectangle.column_reciprocal).x;
    let position = rectangle.first + vec2(index - row * rectangle.columns, row);
    return Square(position, squares[position.y * params.squares.x + position.x]);
}

// Squares must come in reading order, since the later wins a tie. One on the region's border may
// have its peak in the next region.
fn consider(square: Square) {
    let score = square.word >> 2u;
    if score < search.least_score {
        return;
    }
    let pixel = peak_pixel(square.position, square.word);
    let is_inside = all(pixel >= search.first_pixel) & all(pixel < search.end_pixel);
    if is_inside && !(search.has_live_points && is_covered(pixel)) {
        search.least_score = score;
        search.score = score;
        search.place = (pack_pixel(square.position) << 2u) | (square.word & 3u);
    }
}

fn search_region(region: vec2<u32>, member: u32) {
    search.first_pixel = first_pixel_of(region);
    search.end_pixel = first_pixel_of(region + 1u);
    search.has_live_points = scratch[LIVE_POINTS] != 0u;
    search.least_score = quality_threshold() + 1u;

    let first = search.first_pixel / 2u;
    let sides = min((search.end_pixel + 1u) / 2u, params.squares) - min(first, params.squares);
    let rectangle = Rectangle(first, sides.x, 0x7fffffffu / max(sides.x, 1u) + 1u, sides.x * sides.y);
    for (var index = member; index < rectangle.count; index += 5u * TEAM_THREADS) {
        // The loads overlap. A region 32 pixels high may touch 17 rows of squares, so five at a time
        // take 0.3 us less than four at 1080p.
        let a = square_at(rectangle, index);
        let b = square_at(rectangle, index + TEAM_THREADS);
        let c = square_at(rectangle, index + 2u * TEAM_THREADS);
        let d = square_at(rectangle, index + 3u * TEAM_THREADS);
        let e = square_at(rectangle, index + 4u * TEAM_THREADS);
        consider(a);
        consider(b);
        consider(c);
        consider(d);
        consider(e);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let team = thread / TEAM_THREADS;
    let member = thread % TEAM_THREADS;
    let region = vec2(group.x * REGIONS_PER_GROUP + team, group.y);
    let index = region.y * params.regions.x + region.x;
    let is_real = region.x < params.regions.x;
    if member == 0u {
        atomicStore(&top_scores[team], 0u);
        atomicStore(&top_places[team], 0u);
    }
    var is_free = false;
    if is_real {
        is_free = scratch[region_word(region)] == 0u;
        search_region(region, member);
        empty_results(index * TEAM_THREADS + member, region_count() * TEAM_THREADS);
    }

    workgroupBarrier();
    if search.score != 0u {
        atomicMax(&top_scores[team], search.score);
    }
    workgroupBarrier();
    let score = atomicLoad(&top_scores[team]);
    if search.score != 0u && search.score == score {
        atomicMax(&top_places[team], search.place);
    }
    workgroupBarrier();
    if is_real && member == 0u {
        let place = atomicLoad(&top_places[team]);
        let pixel = pack_pixel(peak_pixel(unpack_pixel(place >> 2u), place));
        winners[index] = select(vec2(0u), vec2(score, pixel), is_free);
    }
}

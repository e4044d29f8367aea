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

// Squares must come in reading order, since the later wins a tie. One on the region's border may
// have its peak in the next region.
fn consider(square: vec2<u32>, word: u32) {
    let score = word >> 2u;
    if score < search.least_score {
        return;
    }
    let pixel = peak_pixel(square, word);
    let is_inside = all(pixel >= search.first_pixel) & all(pixel < search.end_pixel);
    if is_inside && !(search.has_live_points && is_covered(pixel)) {
        search.least_score = score;
        search.score = score;
        search.place = (pack_pixel(square) << 2u) | (word & 3u);
    }
}

fn search_region(region: vec2<u32>, member: u32) {
    search.first_pixel = first_pixel_of(region);
    search.end_pixel = first_pixel_of(region + 1u);
    search.has_live_points = scratch[LIVE_POINTS] != 0u;
    search.least_score = quality_threshold() + 1u;

    let first = search.first_pixel / 2u;
    let sides = min((search.end_pixel + 1u) / 2u, params.squares) - min(first, params.squares);
    let count = sides.x * sides.y;
    let reciprocal = 0x7fffffffu / max(sides.x, 1u) + 1u;
    for (var done = member; done < count; done += 4u * TEAM_THREADS) {
        // Four at a time, so that the loads overlap. Meeting the last square again does no harm.
        let index = min(done + vec4(0u, 1u, 2u, 3u) * TEAM_THREADS, vec4(count - 1u));
        let row = vec4(divide(index.xy, reciprocal), divide(index.zw, reciprocal));
        let x = first.x + index - row * sides.x;
        let y = first.y + row;
        let at = y * params.squares.x + x;
        let words = vec4(squares[at.x], squares[at.y], squares[at.z], squares[at.w]);
        consider(vec2(x.x, y.x), words.x);
        consider(vec2(x.y, y.y), words.y);
        consider(vec2(x.z, y.z), words.z);
        consider(vec2(x.w, y.w), words.w);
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

// Scores one tile of pixels, and writes a word for each of its 2x2 squares: `score << 2 | place` of
// the square's last local maximum, with a score of 0 if it has none. Also finds the best score, and
// clears the scratch words that the later kernels count in.

@group(0) @binding(1) var<storage, read> frame: array<u32>;
@group(0) @binding(2) var<storage, read> mask: array<u32>;
@group(0) @binding(3) var<storage, read_write> squares: array<u32>;
@group(0) @binding(4) var<storage, read_write> scratch: array<atomic<u32>>;

// A tile needs scores one pixel beyond it, and gradients two. Threads take a column each, in four
// strips, and walk down it.
const COLUMNS = TILE_WIDTH + 4u;
const SCORE_ROWS = TILE_HEIGHT + 2u;
const GRADIENT_ROWS = TILE_HEIGHT + 4u;
const SCORE_STRIP = SCORE_ROWS / 4u;
const GRADIENT_STRIP = (GRADIENT_ROWS + 3u) / 4u;
const TILE_SQUARES = vec2(TILE_WIDTH, TILE_HEIGHT) / 2u;

// `dy << 16 | dx`.
var<workgroup> gradients: array<i32, COLUMNS * GRADIENT_STRIP * 4u>;
var<workgroup> scores: array<u32, COLUMNS * SCORE_ROWS>;
var<workgroup> tile_best: atomic<u32>;

// A row's three pixels weighted -1 0 1, and weighted 1 2 1.
fn filter_row(columns: vec3<u32>, y: i32) -> vec2<i32> {
    let row = params.frame.offset + mirror(y, params.frame.height) * params.frame.stride;
    let at = row + (columns >> vec3(2u));
    let words = vec3(frame[at.x], frame[at.y], frame[at.z]);
    let pixels = vec3<i32>((words >> ((columns & vec3(3u)) * 8u)) & vec3(255u));
    return vec2(pixels.z - pixels.x, pixels.x + 2 * pixels.y + pixels.z);
}

// OpenCV mirrors the products of the gradients. A gradient of mirrored pixels has one sign flipped
// against that, which this undoes.
fn mirror_sign(index: i32, length: u32) -> i32 {
    return select(-1, 1, u32(index) < length);
}

fn find_gradients(corner: vec2<i32>, column: u32, first_row: u32) {
    let x = corner.x + i32(column);
    let width = params.frame.width;
    let columns = vec3(mirror(x - 1, width), mirror(x, width), mirror(x + 1, width));
    var above = filter_row(columns, corner.y + i32(first_row) - 1);
    var middle = filter_row(columns, corner.y + i32(first_row));
    for (var step = 0u; step < GRADIENT_STRIP; step++) {
        let y = corner.y + i32(first_row + step);
        let below = filter_row(columns, y + 1);
        let dx = (above.x + 2 * middle.x + below.x) * mirror_sign(x, width);
        let dy = (below.y - above.y) * mirror_sign(y, params.frame.height);
        gradients[(first_row + step) * COLUMNS + column] = (dy << 16u) | (dx & 0xffff);
        above = middle;
        middle = below;
    }
}

// dx², dx dy and dy², summed over three columns.
fn sum_products(at: u32) -> vec3<i32> {
    let packed = vec3(gradients[at - 1u], gradients[at], gradients[at + 1u]);
    let dx = (packed << vec3(16u)) >> vec3(16u);
    let dy = packed >> vec3(16u);
    return vec3(dot(dx, dx), dot(dx, dy), dot(dy, dy));
}

// `ceil(sqrt(u² + v²))` for a result under 2^24, exact on every device. Floats only estimate it:
// near the root, the remainder is small enough for the low 32 bits of the squares to give it.
fn hypotenuse(u: i32, v: i32) -> i32 {
    let square = u * u + v * v;
    let rough = f32(u) * f32(u) + f32(v) * f32(v);
    let inverse = inverseSqrt(max(rough, 1.0));
    var root = i32(rough * inverse + 0.5);
    // One Newton step lands on the root if that is whole, and else on a number next to it.
    root += i32(round(f32(square - root * root) * inverse * 0.5));
    return root + i32(square - root * root > 0);
}

fn find_scores(column: u32, first_row: u32) {
    let first = first_row * COLUMNS + column;
    var above = sum_products(first);
    var middle = sum_products(first + COLUMNS);
    for (var step = 0u; step < SCORE_STRIP; step++) {
        let below = sum_products(first + (step + 2u) * COLUMNS);
        let sums = above + middle + below;
        let score = sums.x + sums.z - hypotenuse(sums.x - sums.z, 2 * sums.y);
        scores[first + step * COLUMNS] = u32(score);
        above = middle;
        middle = below;
    }
}

fn score_row(at: u32) -> vec4<u32> {
    return vec4(scores[at], scores[at + 1u], scores[at + 2u], scores[at + 3u]);
}

// The highest of the first three, and of the last three.
fn highest(row: vec4<u32>) -> vec2<u32> {
    return max(row.xw, vec2(max(row.y, row.z)));
}

fn highest_of(values: vec4<u32>) -> u32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

// The mask's two bytes from the even column `x`.
fn mask_pair(x: u32, y: u32) -> vec2<u32> {
    let row = params.frame.offset + min(y, params.frame.height - 1u) * params.frame.stride;
    return vec2(mask[row + (x >> 2u)] >> ((x & 2u) * 8u)) & vec2(0xffu, 0xff00u);
}

// Writes the word of the square whose first pixel is `pixel`, and returns its best visible score.
// Vectors hold the square's four pixels in reading order.
fn judge_square(pixel: vec2<u32>, in_tile: vec2<u32>) -> u32 {
    let at = 2u * in_tile.y * COLUMNS + 2u * in_tile.x + 1u;
    let upper = score_row(at + COLUMNS);
    let lower = score_row(at + 2u * COLUMNS);
    let inner = max(highest(upper), highest(lower));
    let around = vec4(
        max(inner, highest(score_row(at))),
        max(inner, highest(score_row(at + 3u * COLUMNS))),
    );

    let x = pixel.x + vec4(0u, 1u, 0u, 1u);
    let y = pixel.y + vec4(0u, 0u, 1u, 1u);
    let last_x = vec4(params.frame.width - 1u);
    let last_y = vec4(params.frame.height - 1u);
    let none = vec4(0u);
    var own = select(none, select(none, vec4(upper.yz, lower.yz), x <= last_x), y <= last_y);
    let inset = min(min(x, last_x - x), min(y, last_y - y));
    own = select(none, own, inset >= vec4(params.margin));
    if params.has_mask != 0u {
        let shown = vec4(mask_pair(pixel.x, pixel.y), mask_pair(pixel.x, pixel.y + 1u));
        own = select(none, own, shown != none);
    }
    let peaks = select(none, select(none, own, own == around), inset != none);

    let square = pixel / 2u;
    if all(square < params.squares) {
        let word = highest_of(peaks * 4u + vec4(0u, 1u, 2u, 3u));
        squares[square.y * params.squares.x + square.x] = word;
    }
    return highest_of(own);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first_word = BEST_SCORE + 1u + (tile.y * params.tiles.x + tile.x) * THREADS + thread;
    let all_threads = params.tiles.x * params.tiles.y * THREADS;
    for (var word = first_word; word < params.scratch_words; word += all_threads) {
        atomicStore(&scratch[word], 0u);
    }
    if thread == 0u {
        atomicStore(&tile_best, 0u);
    }

    let origin = tile.xy * vec2(TILE_WIDTH, TILE_HEIGHT);
    let column = thread % COLUMNS;
    let strip = thread / COLUMNS;
    find_gradients(vec2<i32>(origin) - 2, column, strip * GRADIENT_STRIP);
    workgroupBarrier();
    if column >= 1u && column < COLUMNS - 1u {
        find_scores(column, strip * SCORE_STRIP);
    }
    workgroupBarrier();

    var best = 0u;
    for (var index = thread; index < TILE_SQUARES.x * TILE_SQUARES.y; index += THREADS) {
        let in_tile = vec2(index % TILE_SQUARES.x, index / TILE_SQUARES.x);
        let pixel = origin + 2u * in_tile;
        if all(pixel < frame_size()) {
            best = max(best, judge_square(pixel, in_tile));
        }
    }
    atomicMax(&tile_best, best);
    workgroupBarrier();
    if thread == 0u {
        atomicMax(&scratch[BEST_SCORE], atomicLoad(&tile_best));
    }
}

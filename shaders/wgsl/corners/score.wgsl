// Scores one tile of pixels, and writes a word for each of its 2x2 squares: `score << 2 | place` of
// the square's last local maximum, with a score of 0 if it has none. Also finds the best score, and
// clears the scratch words that the later kernels count in.
//
// Each thread scores two columns of a strip of rows, with the gradients in registers, and only the
// scores pass through workgroup memory.

@group(0) @binding(1) var<storage, read> frame: array<u32>;
@group(0) @binding(2) var<storage, read> mask: array<u32>;
@group(0) @binding(3) var<storage, read_write> squares: array<u32>;
@group(0) @binding(4) var<storage, read_write> scratch: array<atomic<u32>>;

// Scores begin one row above the tile and two columns before it.
const THREADS_ACROSS = TILE_WIDTH / 2u + 2u;
const STRIPS = THREADS / THREADS_ACROSS;

// Weights for the first three bytes of a word: -1 0 1, -2 0 2, 1 2 1 and -1 -2 -1.
const SLOPE = 0x0100ffu;
const DOUBLE_SLOPE = 0x0200feu;
const BLUR = 0x010201u;
const NEGATIVE_BLUR = 0xfffeffu;

// Floats give a root to one part in 2^21, so below this to a quarter.
const LARGE_ROOT = 1 << 19u;

var<workgroup> scores: array<vec2<u32>, THREADS_ACROSS * (TALL_TILE + 2u)>;
var<workgroup> tile_best: atomic<u32>;

fn strip_rows() -> u32 {
    return (params.tile_height + 2u) / STRIPS;
}

// The six columns of pixels that a thread's scores need. Those are at its columns 2 and 3.
struct Window {
    // The frame's two words that hold them in the first row, and the bytes before them.
    words: vec2<u32>,
    skip: u32,
    // Whether the frame begins at column 2.
    is_leftmost: bool,
    // The first column beyond the frame.
    end: u32,
    // False spares the mirroring.
    may_leave_frame: bool,
}

// The window whose column 0 is the frame's `x`.
fn place_window(x: i32) -> Window {
    let last_word = i32(params.frame.width - 1u) / 4;
    let words = vec2<u32>(clamp((x >> 2u) + vec2(0, 1), vec2(0), vec2(last_word)));
    let end = params.frame.width - u32(x);
    return Window(params.frame.offset + words, u32(x) & 3u, x == -2, end, true);
}

fn replace_bits(old: u32, replacement: u32, bits: u32) -> u32 {
    return (old & ~bits) | (replacement & bits);
}

// A mask of the byte at `place`, if that is 0 or 1.
fn low_byte(place: u32) -> u32 {
    return select(0u, 0xffu << (8u * (place & 1u)), place < 2u);
}

// Fills in the two pixels beyond each edge, in the columns 0 to 3 and in the columns 4 and 5. Masks
// take 1.8 us less than branches at 1080p.
fn mirror_columns(window: Window, pixels: vec2<u32>) -> vec2<u32> {
    var near = pixels.x;
    var far = pixels.y;
    far = replace_bits(far, near, low_byte(window.end - 3u));
    far = replace_bits(far, near >> 16u, low_byte(window.end - 4u));
    near = replace_bits(near, near << 16u, select(0u, 0xff000000u, window.end == 3u));
    let left_of_frame = replace_bits(near >> 16u, far, 0xffu);
    return vec2(replace_bits(near, left_of_frame, select(0u, 0xffffu, window.is_leftmost)), far);
}

// A row of the window as signed bytes, in two words that overlap: columns 0 to 3, and 2 to 5.
fn load_row(window: Window, y: i32) -> vec2<u32> {
    let row = select(u32(y), mirror(y, params.frame.height), window.may_leave_frame);
    let at = window.words + row * params.frame.stride;
    let second = frame[at.y];
    var pixels = vec2(realign(frame[at.x], second, window.skip), second >> (8u * window.skip));
    if window.may_leave_frame {
        pixels = mirror_columns(window, pixels);
    }
    // Sobel's weights sum to zero, so taking 128 from every pixel changes nothing.
    return vec2(pixels.x, realign(pixels.x, pixels.y, 2u)) ^ vec2(0x80808080u);
}

// The weighted sums around the window's columns 1 to 4.
fn weigh(row: vec2<u32>, weights: u32) -> vec4<i32> {
    let next = weights << 8u;
    return vec4(dot_i8(row.x, weights), dot_i8(row.x, next), dot_i8(row.y, weights), dot_i8(row.y, next));
}

// From values at the columns 1 to 4, the sums of three around the columns 2 and 3.
fn sum_across(values: vec4<i32>) -> vec2<i32> {
    return values.xw + (values.y + values.z);
}

// dx², dx dy and dy², summed around each of two pixels.
struct Products {
    xx: vec2<i32>,
    xy: vec2<i32>,
    yy: vec2<i32>,
}

// Over three columns of the row `y`, whose pixels are `middle`.
fn sum_products(window: Window, above: vec2<u32>, middle: vec2<u32>, below: vec2<u32>, y: i32) -> Products {
    // OpenCV mirrors the products of the gradients. A gradient of mirrored pixels has one sign
    // flipped against that, which these undo.
    let is_mirrored = vec4(window.is_leftmost, false, window.end == 3u, window.end == 4u);
    let column_signs = select(vec4(1), vec4(-1), is_mirrored & vec4(window.may_leave_frame));
    let row_sign = select(1, -1, window.may_leave_frame & (u32(y) >= params.frame.height));

    let dx = (weigh(above, SLOPE) + weigh(middle, DOUBLE_SLOPE) + weigh(below, SLOPE)) * column_signs;
    let dy = weigh(above, NEGATIVE_BLUR) + weigh(below, BLUR);
    return Products(sum_across(dx * dx), sum_across(dx * dy) * row_sign, sum_across(dy * dy));
}

fn add(a: Products, b: Products) -> Products {
    return Products(a.xx + b.xx, a.xy + b.xy, a.yy + b.yy);
}

// `ceil(sqrt(u² + v²))` for a result under 2^24, exact on every device. Floats only estimate it:
// near the root, the remainder is small enough for the low 32 bits of the squares to give it.
fn hypotenuse(u: vec2<i32>, v: vec2<i32>) -> vec2<i32> {
    let square = u * u + v * v;
    let rough = vec2<f32>(u) * vec2<f32>(u) + vec2<f32>(v) * vec2<f32>(v);
    let inverse = inverseSqrt(max(rough, vec2(1.0)));
    var root = vec2<i32>(rough * inverse + 0.5);
    // The estimate must be the root if that is whole, and else a number next to it. A small one is
    // already, and a large one after a Newton step. Skipping the step saves 0.3 us at 1080p.
    if max(root.x, root.y) >= LARGE_ROOT {
        root += vec2<i32>(round(vec2<f32>(square - root * root) * inverse * 0.5));
    }
    // The sign bit tells a root that falls short, in 0.3 us less than a comparison.
    return root - ((root * root - square) >> vec2(31u));
}

// Scores a strip that begins at the frame's row `top`, into `scores` from `first` on.
fn score_strip(window: Window, top: i32, first: u32) {
    let two_above = load_row(window, top - 2);
    let one_above = load_row(window, top - 1);
    var upper = load_row(window, top);
    var lower = load_row(window, top + 1);
    var last_row = sum_products(window, one_above, upper, lower, top);
    var last_two_rows = add(sum_products(window, two_above, one_above, upper, top - 1), last_row);
    for (var step = 0u; step < strip_rows(); step++) {
        let y = top + i32(step) + 1;
        let below = load_row(window, y + 1);
        let row = sum_products(window, upper, lower, below, y);
        let sums = add(last_two_rows, row);
        let score = sums.xx + sums.yy - hypotenuse(sums.xx - sums.yy, 2 * sums.xy);
        scores[first + step * THREADS_ACROSS] = vec2<u32>(score);
        last_two_rows = add(last_row, row);
        last_row = row;
        upper = lower;
        lower = below;
    }
}

// Scores this thread's part of the tile whose first pixel is `origin`.
fn score_tile(origin: vec2<u32>, thread: u32) {
    let column = thread % THREADS_ACROSS;
    let first_row = thread / THREADS_ACROSS * strip_rows();
    let top = i32(origin.y + first_row) - 1;
    let first = first_row * THREADS_ACROSS + column;
    var window = place_window(i32(origin.x + 2u * column) - 4);
    // Inner tiles get a copy of the loop from which the mirroring is compiled out: 0.7 us at 1080p.
    if all(origin > vec2(0u)) && all(origin + vec2(TILE_WIDTH, params.tile_height) + 4u <= frame_size()) {
        window.may_leave_frame = false;
        score_strip(window, top, first);
    } else {
        score_strip(window, top, first);
    }
}

// Four pixels in a row of the tile.
struct ScoreRow {
    own: vec4<u32>,
    // The highest of each one's score and those to its left and right.
    highest: vec4<u32>,
}

fn score_row(at: u32) -> ScoreRow {
    let own = vec4(scores[at + 1u], scores[at + 2u]);
    let left = vec4(scores[at].y, own.xyz);
    let right = vec4(own.yzw, scores[at + 3u].x);
    return ScoreRow(own, max(own, max(left, right)));
}

// All ones for each of the four pixels from `pixel` that is in the frame and not in its `margin`.
fn inside(pixel: vec2<u32>, margin: u32) -> vec4<u32> {
    let span = frame_size() - min(frame_size(), vec2(2u * margin));
    let columns = select(vec4(0u), vec4(~0u), pixel.x + vec4(0u, 1u, 2u, 3u) - margin < vec4(span.x));
    return columns & vec4(select(0u, ~0u, pixel.y - margin < span.y));
}

// The scores of the four pixels from `pixel`, with 0 where the margin or the mask hides them.
fn visible(own: vec4<u32>, pixel: vec2<u32>) -> vec4<u32> {
    var shown = own & inside(pixel, params.margin);
    if params.has_mask != 0u {
        let last = frame_size() - 1u;
        let row = params.frame.offset + min(pixel.y, last.y) * params.frame.stride;
        let bytes = vec4(mask[row + pixel.x / 4u]) & (vec4(0xffu) << vec4(0u, 8u, 16u, 24u));
        shown = select(vec4(0u), shown, bytes != vec4(0u));
    }
    return shown;
}

// The words that the four pixels from `pixel` would give their squares.
fn peak_words(own: vec4<u32>, around: vec4<u32>, pixel: vec2<u32>) -> vec4<u32> {
    let peaks = select(vec4(0u), own & inside(pixel, 1u), own == around);
    return 4u * peaks + vec4(0u, 1u, 0u, 1u);
}

// Writes the words of the two squares from `pixel`, and returns their best visible score. The
// scores around them begin at `at`.
fn judge_squares(pixel: vec2<u32>, at: u32) -> u32 {
    let upper = score_row(at + THREADS_ACROSS);
    let lower = score_row(at + 2u * THREADS_ACROSS);
    let inner = max(upper.highest, lower.highest);
    let around_upper = max(inner, score_row(at).highest);
    let around_lower = max(inner, score_row(at + 3u * THREADS_ACROSS).highest);

    let below = pixel + vec2(0u, 1u);
    let shown_upper = visible(upper.own, pixel);
    let shown_lower = visible(lower.own, below);
    let words = max(
        peak_words(shown_upper, around_upper, pixel),
        peak_words(shown_lower, around_lower, below) + 2u,
    );

    let square = pixel / 2u;
    let index = square.y * params.squares.x + square.x;
    if all(square < params.squares) {
        squares[index] = max(words.x, words.y);
    }
    if all(square + vec2(1u, 0u) < params.squares) {
        squares[index + 1u] = max(words.z, words.w);
    }
    let best = max(shown_upper, shown_lower);
    return max(max(best.x, best.y), max(best.z, best.w));
}

// Judges this thread's share of the tile, two squares at a time, and returns its best visible score.
fn judge_tile(origin: vec2<u32>, thread: u32) -> u32 {
    let column = 2u * thread % THREADS_ACROSS;
    let x = origin.x + 2u * column;
    var best = 0u;
    if 2u * column < TILE_WIDTH && x < params.frame.width {
        for (var row = 2u * (2u * thread / THREADS_ACROSS); row < params.tile_height; row += 4u * STRIPS) {
            best = max(best, judge_squares(vec2(x, origin.y + row), row * THREADS_ACROSS + column));
        }
    }
    return best;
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

    let origin = tile.xy * vec2(TILE_WIDTH, params.tile_height);
    score_tile(origin, thread);
    workgroupBarrier();
    atomicMax(&tile_best, judge_tile(origin, thread));
    workgroupBarrier();
    if thread == 0u {
        atomicMax(&scratch[BEST_SCORE], atomicLoad(&tile_best));
    }
}

// One lane's share of a window: a tile four pixels wide and ROWS high, kept in registers.
// Lanes past the window's end hold tiles that count for nothing.

var<private> lane: u32;
// The tile's top-left pixel within the window.
var<private> tile: vec2<i32>;
// Each row's four gradients as signed bytes, for dot products: high then low of x, and so of y.
var<private> gradients: array<vec4<u32>, ROWS>;

// Makes a pixel a signed byte, 128 less, or a signed byte an unsigned one, 128 more.
const SIGN_BITS = 0x80808080u;

// One component of the tile's gradients. It is made with a byte of fraction, and the half that rounds it.
alias Slopes = array<vec4<i32>, ROWS>;
const_assert 2u * SOURCE_FRACTION_BITS == 8u;

fn prepare_lane(index: u32) {
    let columns = (params.window.x + 3u) / 4u;
    lane = index;
    tile = vec2<i32>(vec2(index % columns * 4u, index / columns * ROWS));
    prepare_sums();
}

// Drops the first row and column, which only gradients need.
fn without_rim(surroundings: Rows) -> Rows {
    var rows = surroundings;
    for (var row = 0u; row <= ROWS; row++) {
        rows[row] = vec2(quad(rows[row + 1u], 1u), rows[row + 1u].y >> 8u);
    }
    return rows;
}

// The four pixels from `column`, which is 1 to 3.
fn quad(row: vec2<u32>, column: u32) -> u32 {
    return (row.x >> (8u * column)) | (row.y << (32u - 8u * column));
}

// Filters a row with packed taps, at each of the tile's four columns.
fn filter_row(row: vec2<u32>, taps: u32) -> vec4<i32> {
    return vec4<i32>(vec4(
        dot_u8(row.x, taps),
        dot_u8(quad(row, 1u), taps),
        dot_u8(quad(row, 2u), taps),
        dot_u8(quad(row, 3u), taps),
    ));
}

// The same for signed taps that sum to zero, and so do not see the pixels' change of sign.
fn difference_row(row: vec2<u32>, taps: u32) -> vec4<i32> {
    return vec4(
        dot_i8(row.x ^ SIGN_BITS, taps),
        dot_i8(quad(row, 1u) ^ SIGN_BITS, taps),
        dot_i8(quad(row, 2u) ^ SIGN_BITS, taps),
        dot_i8(quad(row, 3u) ^ SIGN_BITS, taps),
    );
}

fn columns_in_window() -> vec4<bool> {
    return tile.x + vec4(0, 1, 2, 3) < vec4(i32(params.window.x));
}

fn row_in_window(row: u32) -> bool {
    return u32(tile.y) + row < params.window.y;
}

// Which columns lie both in the window whose top-left sample is `corner`, and on the level.
fn columns_on_frame(corner: vec2<i32>, level: Level) -> vec4<bool> {
    let first = u32(nearest(corner).x + tile.x);
    return columns_in_window() & (first + vec4(0u, 1u, 2u, 3u) < vec4(level.width));
}

fn row_on_frame(row: u32, corner: vec2<i32>, level: Level) -> bool {
    return row_in_window(row) & (u32(nearest(corner).y + tile.y) + row < level.height);
}

// Bilinear sampling followed by Scharr's filter is one separable filter of four taps. These two give
// x and y for a window whose top-left sample is at `corner`. Taking them in turn spares registers.
fn slopes_across(surroundings: Rows, corner: vec2<i32>) -> Slopes {
    var rows = surroundings;
    let far = rounded_fraction(corner, SOURCE_FRACTION_BITS);
    let near = (1i << SOURCE_FRACTION_BITS) - far;
    let across = pack4xI8(vec4(-near.x, -far.x, near.x, far.x));
    let down = near.y * vec4(3, 10, 3, 0) + far.y * vec4(0, 3, 10, 3);
    var filtered: array<vec4<i32>, ROWS + 3u>;
    var slopes: Slopes;
    for (var row = 0u; row < ROWS + 3u; row++) {
        filtered[row] = difference_row(rows[row], across);
    }
    for (var row = 0u; row < ROWS; row++) {
        slopes[row] = 128 + down.x * filtered[row] + down.y * filtered[row + 1u]
            + down.z * filtered[row + 2u] + down.w * filtered[row + 3u];
    }
    return slopes;
}

fn slopes_down(surroundings: Rows, corner: vec2<i32>) -> Slopes {
    var rows = surroundings;
    let far = rounded_fraction(corner, SOURCE_FRACTION_BITS);
    let near = (1i << SOURCE_FRACTION_BITS) - far;
    let across = u32(near.x) * 0x00030a03u + u32(far.x) * 0x030a0300u;
    var filtered: array<vec4<i32>, ROWS + 3u>;
    var slopes: Slopes;
    for (var row = 0u; row < ROWS + 3u; row++) {
        filtered[row] = filter_row(rows[row], across);
    }
    for (var row = 0u; row < ROWS; row++) {
        slopes[row] = 128 + near.y * (filtered[row + 2u] - filtered[row]) + far.y * (filtered[row + 3u] - filtered[row + 1u]);
    }
    return slopes;
}

// Words of signed bytes, such that each whole part is 256 times the first plus the second.
fn split_bytes(values: vec4<i32>) -> vec2<u32> {
    let biased = bitcast<vec4<u32>>(values + 0x8000);
    let a = unpack4xU8(biased.x);
    let b = unpack4xU8(biased.y);
    let c = unpack4xU8(biased.z);
    let d = unpack4xU8(biased.w);
    // In this form NVIDIA's compiler moves the bytes in four instructions: 5% of the time of 10,000 points.
    let left = pack4xU8(vec4(a.y, b.y, a.z, b.z));
    let right = pack4xU8(vec4(c.z, d.z, c.y, d.y));
    return vec2((left >> 16u) | (right << 16u), insertBits(right, left, 0u, 16u) ^ SIGN_BITS);
}

fn dot_each(words: vec4<u32>, other: u32) -> vec4<i32> {
    return vec4(
        dot_i8(words.x, other),
        dot_i8(words.y, other),
        dot_i8(words.z, other),
        dot_i8(words.w, other),
    );
}

// The whole window's gradient-weighted sums, halved, on each pixel of a cell. Pixels count 128 less
// than in the twin, which takes the same from every sum of a level.
fn cell_sums(pixels: Rows) -> Sums {
    var rows = pixels;
    var a = vec4(0);
    var b = vec4(0);
    var c = vec4(0);
    var d = vec4(0);
    for (var row = 0u; row < ROWS; row++) {
        a += dot_each(gradients[row], rows[row].x ^ SIGN_BITS);
        b += dot_each(gradients[row], quad(rows[row], 1u) ^ SIGN_BITS);
        c += dot_each(gradients[row], rows[row + 1u].x ^ SIGN_BITS);
        d += dot_each(gradients[row], quad(rows[row + 1u], 1u) ^ SIGN_BITS);
    }
    add_four(0u, 256 * vec4(a.x, b.x, c.x, d.x) + vec4(a.y, b.y, c.y, d.y));
    add_four(4u, 256 * vec4(a.z, b.z, c.z, d.z) + vec4(a.w, b.w, c.w, d.w));
    return take_totals(1u);
}

fn target_sums(level: Level, cell: vec2<i32>) -> Sums {
    return cell_sums(load_rows(true, level, cell));
}

// One row of the tile, sampled bilinearly, with 2 * SAMPLE_FRACTION_BITS fractional bits.
fn sample_row(above: vec2<u32>, below: vec2<u32>, corner: vec2<i32>) -> vec4<i32> {
    let far = rounded_fraction(corner, SAMPLE_FRACTION_BITS);
    let near = (1i << SAMPLE_FRACTION_BITS) - far;
    let taps = u32(near.x + (far.x << 8u));
    return near.y * filter_row(above, taps) + far.y * filter_row(below, taps);
}

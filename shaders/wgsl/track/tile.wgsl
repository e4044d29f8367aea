// One lane's share of a window: a tile four pixels wide and ROWS high, read straight from the
// pyramids and kept in registers. Lanes past the window's end hold tiles that count for nothing.

var<private> lane: u32;
// The tile's top-left pixel within the window.
var<private> tile: vec2<i32>;
// Each row's four gradients as signed bytes, for dot products: high then low of x, and so of y.
var<private> gradients: array<vec4<u32>, ROWS>;

// Makes a pixel a signed byte, 128 less, or a signed byte an unsigned one, 128 more.
const SIGN_BITS = 0x80808080u;

// Of one row of the tile.
struct Gradients {
    x: vec4<i32>,
    y: vec4<i32>,
}

// Rows of pixels, each packed into two words from the lowest byte up.
alias Rows = array<vec2<u32>, ROWS + 3u>;

fn prepare_lane(index: u32) {
    let columns = (params.window.x + 3u) / 4u;
    lane = index;
    tile = vec2<i32>(vec2(index % columns * 4u, index / columns * ROWS));
    prepare_sums();
}

// A row with 1 in one column.
fn byte_at(column: u32) -> vec2<u32> {
    return select(vec2(1u, 0u), vec2(0u, 1u), column >= 4u) << vec2(8u * (column & 3u));
}

// The seven pixels by ROWS + 3 around the tile of a window whose top-left pixel is `corner`, or in
// the target frame, where no gradient is taken, the five by ROWS + 1 from the tile on.
fn load_rows(in_target: bool, level: Level, corner: vec2<i32>) -> Rows {
    let rim = select(1, 0, in_target);
    let first = corner + tile - rim;
    let count = i32(ROWS) + 1 + 2 * rim;
    let width = 5 + 2 * rim;
    let last = first.x + width - 1;
    let is_mirrored = (first.x < 0) | (last >= i32(level.width));
    // The leftmost column that is read, and its word in each row.
    var left = u32(first.x);
    var starts: array<u32, ROWS + 3u>;
    starts[0] = level.offset + u32(first.y) * level.stride + left / 4u;
    for (var row = 1; row < count; row++) {
        starts[row] = starts[row - 1] + level.stride;
    }
    // Mirroring only where it is needed saves 7% of the time of 10,000 points.
    if is_mirrored | (first.y < 0) | (first.y + count > i32(level.height)) {
        let ends = min(mirror(first.x, level.width), mirror(last, level.width));
        left = select(ends, 0u, (first.x < 0) & (last > 0));
        for (var row = 0; row < count; row++) {
            starts[row] = level.offset + mirror(first.y + row, level.height) * level.stride + left / 4u;
        }
    }

    let skip = left & 3u;
    var rows: Rows;
    for (var row = 0; row < count; row++) {
        let index = starts[row];
        let middle = word(in_target, index + 1u);
        var right = 0u;
        if !in_target {
            right = word(in_target, index + 2u);
        }
        rows[row] = vec2(realign(word(in_target, index), middle, skip), realign(middle, right, skip));
    }
    if is_mirrored {
        var loaded = rows;
        rows = Rows();
        // A count that is not a constant keeps this rare loop rolled, and the kernel small.
        for (var column = 0u; column < min(u32(width), params.window.x + 4u); column++) {
            let taps = byte_at(mirror(first.x + i32(column), level.width) - left);
            for (var row = 0; row < count; row++) {
                let pixel = dot_u8(loaded[row].x, taps.x) + dot_u8(loaded[row].y, taps.y);
                rows[row] += byte_at(column) * pixel;
            }
        }
    }
    return rows;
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

// Bilinear sampling followed by Scharr's filter is one separable filter of four taps. The window's
// top-left sample is at `corner`.
fn take_gradients(surroundings: Rows, corner: vec2<i32>) -> array<Gradients, ROWS> {
    var rows = surroundings;
    let far = rounded_fraction(corner, SOURCE_FRACTION_BITS);
    let near = (1i << SOURCE_FRACTION_BITS) - far;
    let smooth_x = u32(near.x) * 0x00030a03u + u32(far.x) * 0x030a0300u;
    let difference_x = pack4xI8(vec4(-near.x, -far.x, near.x, far.x));
    let smooth_y = near.y * vec4(3, 10, 3, 0) + far.y * vec4(0, 3, 10, 3);
    var differenced: array<vec4<i32>, ROWS + 3u>;
    var smoothed: array<vec4<i32>, ROWS + 3u>;
    for (var row = 0u; row < ROWS + 3u; row++) {
        differenced[row] = difference_row(rows[row], difference_x);
        smoothed[row] = filter_row(rows[row], smooth_x);
    }

    var found: array<Gradients, ROWS>;
    for (var row = 0u; row < ROWS; row++) {
        let x = 128 + smooth_y.x * differenced[row] + smooth_y.y * differenced[row + 1u]
            + smooth_y.z * differenced[row + 2u] + smooth_y.w * differenced[row + 3u];
        let y = 128 + near.y * (smoothed[row + 2u] - smoothed[row])
            + far.y * (smoothed[row + 3u] - smoothed[row + 1u]);
        found[row] = Gradients(x >> vec4(2u * SOURCE_FRACTION_BITS), y >> vec4(2u * SOURCE_FRACTION_BITS));
    }
    return found;
}

// Words of signed bytes, such that each value is 256 times the first plus the second.
fn split_bytes(values: vec4<i32>) -> vec2<u32> {
    let pairs = bitcast<vec2<u32>>(values.xy + values.zw * 65536) + SIGN_BITS;
    let even = vec2(pairs.x >> 8u, pairs.x) & vec2(0x00ff00ffu);
    let odd = vec2(pairs.y, pairs.y << 8u) & vec2(0xff00ff00u);
    return (even | odd) ^ vec2(SIGN_BITS);
}

fn packed(row: Gradients) -> vec4<u32> {
    return vec4(split_bytes(row.x), split_bytes(row.y));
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
    let total = sum(Sums(
        256 * vec4(a.x, b.x, c.x, d.x) + vec4(a.y, b.y, c.y, d.y),
        256 * vec4(a.z, b.z, c.z, d.z) + vec4(a.w, b.w, c.w, d.w),
    ));
    return Sums(total.x >> vec4(1u), total.y >> vec4(1u));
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

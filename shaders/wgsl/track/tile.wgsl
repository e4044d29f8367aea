// One lane's share of a window: a tile four pixels wide and ROWS high, read straight from the
// pyramids and kept in registers. Lanes past the window's end hold tiles that count for nothing.

// The fractional bits at which a source window is sampled, and at which two windows are compared.
const SOURCE_FRACTION_BITS = 4u;
const ERROR_FRACTION_BITS = 7u;

var<private> lane: u32;
// The tile's top-left pixel within the window.
var<private> tile: vec2<i32>;
var<private> gradient_x: array<vec4<i32>, ROWS>;
var<private> gradient_y: array<vec4<i32>, ROWS>;

// Rows of pixels, each packed into two words from the lowest byte up.
alias Rows = array<vec2<u32>, ROWS + 3u>;

fn prepare_lane(index: u32) {
    let columns = (params.window.x + 3u) / 4u;
    lane = index;
    tile = vec2<i32>(vec2(index % columns * 4u, index / columns * ROWS));
    prepare_sums();
}

// Mirrors about the edge pixels, once: beyond a whole length from the frame, an edge repeats.
fn mirror(index: i32, length: u32) -> u32 {
    let last = i32(length) - 1;
    return u32(max(last - abs(last - abs(index)), 0));
}

fn word(in_target: bool, index: u32) -> u32 {
    if in_target {
        return target_frame[index];
    }
    return source_frame[index];
}

// The seven pixels by ROWS + 3 around the tile of a window whose top-left pixel is `corner`, or in
// the target frame, where no gradient is taken, the five by ROWS + 1 from the tile on.
fn load_rows(in_target: bool, level: Level, corner: vec2<i32>) -> Rows {
    let rim = select(1, 0, in_target);
    let first = corner + tile - rim;
    let count = i32(ROWS) + 1 + 2 * rim;
    let width = 5 + 2 * rim;
    var rows: Rows;
    if first.x >= 0 && first.x + width <= i32(level.width) {
        let shift = 8u * (u32(first.x) & 3u);
        // Multiplying shifts the next word in, and gives zero where a shift by 32 would not.
        let carry = 2u << (31u - shift);
        let start = level.offset + u32(first.x) / 4u;
        for (var row = 0; row < count; row++) {
            let index = start + mirror(first.y + row, level.height) * level.stride;
            let middle = word(in_target, index + 1u);
            rows[row] = vec2((word(in_target, index) >> shift) + middle * carry, middle >> shift);
            if !in_target {
                rows[row].y += source_frame[index + 2u] * carry;
            }
        }
    } else {
        for (var column = 0; column < width; column++) {
            let x = mirror(first.x + column, level.width);
            let place = select(vec2(1u, 0u), vec2(0u, 1u), column >= 4) << vec2(8u * u32(column & 3));
            for (var row = 0; row < count; row++) {
                let index = level.offset + mirror(first.y + row, level.height) * level.stride + x / 4u;
                rows[row] += place * ((word(in_target, index) >> (8u * (x & 3u))) & 255u);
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
        dot4U8Packed(row.x, taps),
        dot4U8Packed(quad(row, 1u), taps),
        dot4U8Packed(quad(row, 2u), taps),
        dot4U8Packed(quad(row, 3u), taps),
    ));
}

// The same for signed taps that sum to zero, and so do not see the pixels' change of sign.
fn difference_row(row: vec2<u32>, taps: u32) -> vec4<i32> {
    return vec4(
        dot4I8Packed(row.x ^ 0x80808080u, taps),
        dot4I8Packed(quad(row, 1u) ^ 0x80808080u, taps),
        dot4I8Packed(quad(row, 2u) ^ 0x80808080u, taps),
        dot4I8Packed(quad(row, 3u) ^ 0x80808080u, taps),
    );
}

fn columns_in_window() -> vec4<bool> {
    return tile.x + vec4(0, 1, 2, 3) < vec4(i32(params.window.x));
}

fn row_in_window(row: u32) -> bool {
    return u32(tile.y) + row < params.window.y;
}

// Bilinear sampling followed by Scharr's filter is one separable filter of four taps. Gradients are
// zero outside the window, whose top-left sample is at `corner`, and outside the level.
fn take_gradients(surroundings: Rows, corner: vec2<i32>, level: Level) {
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

    let first = vec2<u32>(nearest(corner) + tile);
    let columns = columns_in_window() & (first.x + vec4(0u, 1u, 2u, 3u) < vec4(level.width));
    for (var row = 0u; row < ROWS; row++) {
        let kept = columns & vec4(row_in_window(row) && first.y + row < level.height);
        let x = 128 + smooth_y.x * differenced[row] + smooth_y.y * differenced[row + 1u]
            + smooth_y.z * differenced[row + 2u] + smooth_y.w * differenced[row + 3u];
        let y = 128 + near.y * (smoothed[row + 2u] - smoothed[row])
            + far.y * (smoothed[row + 3u] - smoothed[row + 1u]);
        gradient_x[row] = select(vec4(0), x >> vec4(2u * SOURCE_FRACTION_BITS), kept);
        gradient_y[row] = select(vec4(0), y >> vec4(2u * SOURCE_FRACTION_BITS), kept);
    }
}

// This tile's sums of xx, yy and xy.
fn gradient_products() -> vec3<i32> {
    var products = vec3(0);
    for (var row = 0u; row < ROWS; row++) {
        let x = gradient_x[row];
        let y = gradient_y[row];
        products += vec3(dot(x, x), dot(y, y), dot(x, y));
    }
    return products;
}

// The whole window's gradient-weighted sums, halved, on each pixel of a cell.
fn cell_sums(pixels: Rows) -> Sums {
    var rows = pixels;
    var part = Sums(vec4(0), vec4(0));
    for (var row = 0u; row < ROWS; row++) {
        let a = vec4<i32>(unpack4xU8(rows[row].x));
        let b = vec4(a.yzw, i32(rows[row].y & 255u));
        let c = vec4<i32>(unpack4xU8(rows[row + 1u].x));
        let d = vec4(c.yzw, i32(rows[row + 1u].y & 255u));
        let x = gradient_x[row];
        let y = gradient_y[row];
        part.x += vec4(dot(a, x), dot(b, x), dot(c, x), dot(d, x));
        part.y += vec4(dot(a, y), dot(b, y), dot(c, y), dot(d, y));
    }
    let total = sum(part);
    return Sums(total.x >> vec4(1u), total.y >> vec4(1u));
}

fn target_sums(level: Level, cell: vec2<i32>) -> Sums {
    return cell_sums(load_rows(true, level, cell));
}

// One row of the tile, sampled bilinearly, with 2 * ERROR_FRACTION_BITS fractional bits.
fn sample_row(above: vec2<u32>, below: vec2<u32>, corner: vec2<i32>) -> vec4<i32> {
    let far = rounded_fraction(corner, ERROR_FRACTION_BITS);
    let near = (1i << ERROR_FRACTION_BITS) - far;
    let taps = u32(near.x + (far.x << 8u));
    return near.y * filter_row(above, taps) + far.y * filter_row(below, taps);
}

// The mean absolute difference between two windows of level 0, in grey levels.
fn mean_difference(source_corner: vec2<i32>, target_corner: vec2<i32>) -> f32 {
    var first = without_rim(load_rows(false, params.levels[0], whole(source_corner)));
    var second = load_rows(true, params.levels[0], whole(target_corner));
    var part = vec4(0);
    for (var row = 0u; row < ROWS; row++) {
        let difference = sample_row(first[row], first[row + 1u], source_corner)
            - sample_row(second[row], second[row + 1u], target_corner);
        part += select(vec4(0), (abs(difference) + 256) >> vec4(9u), row_in_window(row));
    }
    let total = sum(Sums(select(vec4(0), part, columns_in_window()), vec4(0))).x;
    let area = params.window.x * params.window.y;
    return f32((u32(dot(total, vec4(1))) * 128u + area / 2u) / area) * (1.0 / f32(ONE));
}

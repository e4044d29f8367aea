// The robust method: points start from their blocks' vectors, and the window is weighted towards
// its centre and blind to gain and offset. The twin's exposure.rs explains how.

// Both directions' vectors from the motion search: packed pairs of i16, in quarter pixels.
@group(0) @binding(3) var<storage, read> fields: array<u32>;

const CORNER_BITS = 0u;
const HAS_BLOCKS = true;
const GREY_BITS = 4u;
const GAIN_BITS = 8u;
const MAX_GAIN = 4u;
const MAX_ERROR_EIGHTHS = 7u;

// Of the source window, then of the target's.
struct Tones {
    means: vec2<i32>,
    contrasts: vec2<u32>,
}

var<workgroup> gathered: vec4<u32>;

// These describe the level at hand.
var<private> weights: array<vec4<i32>, ROWS>;
var<private> greys: array<vec4<i32>, ROWS>;
var<private> last_tones: Tones;

fn point_and_guess(index: u32) -> vec4<u32> {
    if lane == 0u {
        gathered = tracks[index];
    }
    return workgroupUniformLoad(&gathered);
}

fn block_vector(point: vec2<i32>, way: u32) -> vec2<i32> {
    let block = vec2<u32>(nearest(point)) / BLOCK;
    let columns = (params.levels[0].width + BLOCK - 1u) / BLOCK;
    let first = select(params.fields.x, params.fields.y, way == 1u);
    return unpack_vector(fields[first + block.y * columns + block.x]) * (ONE / 4);
}

fn axis_weights(indices: vec4<u32>, side: u32) -> vec4<i32> {
    let half_side = (side + 1u) / 2u;
    return vec4<i32>((16u * min(indices + 1u, side - indices) + half_side - 1u) / half_side);
}

fn greys_of(row: vec2<u32>) -> vec4<i32> {
    return vec4<i32>(unpack4xU8(row.x) << vec4(GREY_BITS));
}

// Rounds. The sums are unsigned.
fn weighted_means(sums: vec4<i32>, total_weight: i32) -> vec4<u32> {
    return (vec4<u32>(sums) + u32(total_weight) / 2u) / u32(total_weight);
}

// The first contrast over the second, with GAIN_BITS fractional bits.
fn ratio(contrasts: vec2<u32>) -> i32 {
    let one = 1u << GAIN_BITS;
    return i32(clamp(contrasts.x * one / contrasts.y, one / MAX_GAIN, one * MAX_GAIN));
}

fn new_template(level: Level, corner: vec2<i32>, start: vec2<i32>) -> Template {
    let surroundings = load_rows(false, level, whole(corner));
    var found = take_gradients(surroundings, corner);
    var source_rows = without_rim(surroundings);
    var target_rows = load_rows(true, level, nearest(start));

    let columns = u32(tile.x) + vec4(0u, 1u, 2u, 3u);
    let across = select(vec4(0), axis_weights(columns, params.window.x), columns_on_frame(corner, level));
    var part = Sums(vec4(0), vec4(0));
    for (var row = 0u; row < ROWS; row++) {
        let down = axis_weights(vec4(u32(tile.y) + row), params.window.y);
        let weight = select(vec4(0), across * down, row_on_frame(row, corner, level));
        weights[row] = weight;
        greys[row] = greys_of(source_rows[row]);
        // Gradients are offset so that no negative number is divided.
        part.x += vec4(
            dot(weight, found[row].x + 4096),
            dot(weight, found[row].y + 4096),
            dot(weight, greys[row]),
            dot(weight, greys_of(target_rows[row])),
        );
        part.y.x += dot(weight, vec4(1));
    }
    let first_sums = sum(part);
    let total_weight = first_sums.y.x;
    let means = vec4<i32>(weighted_means(first_sums.x, total_weight)) - vec4(4096, 4096, 0, 0);

    var products = vec3(0);
    part = Sums(vec4(0), vec4(0));
    for (var row = 0u; row < ROWS; row++) {
        let weight = weights[row];
        let centred_x = found[row].x - means.x;
        let centred_y = found[row].y - means.y;
        let x = (centred_x * weight + 128) >> vec4(8u);
        let y = (centred_y * weight + 128) >> vec4(8u);
        gradients[row] = packed(Gradients(x, y));
        products += vec3(dot(x, centred_x), dot(y, centred_y), dot(x, centred_y));
        let pixels = greys[row] >> vec4(GREY_BITS);
        part.x += vec4(dot(x, pixels), dot(y, pixels), dot(x, vec4(1)), dot(y, vec4(1)));
        part.y.x += 4 * dot(weight, abs(greys[row] - means.z));
        part.y.y += 4 * dot(weight, abs(greys_of(target_rows[row]) - means.w));
    }
    let second_sums = sum(part);
    let tones = Tones(means.zw, weighted_means(second_sums.y, total_weight).xy + (2u << GREY_BITS));
    last_tones = tones;

    let of_means = (second_sums.x.zwzw * tones.means.xxyy) >> vec4(GREY_BITS + 1u);
    let centred = (second_sums.x.xy >> vec2(1u)) - of_means.xy;
    let gain = ratio(tones.contrasts.yx);
    let scaled = (centred >> vec2(GAIN_BITS)) * gain
        + (((centred & vec2((1i << GAIN_BITS) - 1)) * gain) >> vec2(GAIN_BITS));
    // The last term matches the pixels of `cell_sums`.
    let plain = invert(products, scaled + of_means.zw - 64 * second_sums.x.zw);
    let entries = (vec3(plain.xx, plain.yy, plain.xy) * ratio(tones.contrasts)) >> vec3(GAIN_BITS + 2u);
    return Template(plain.wanted, entries.x, entries.y, entries.z, plain.exponent + 2, plain.is_textured);
}

// The weighted mean absolute difference on level 0, in the source's grey levels.
fn compare(source_corner: vec2<i32>, target_corner: vec2<i32>) -> Comparison {
    var rows = load_rows(true, params.levels[0], whole(target_corner));
    let gain = ratio(last_tones.contrasts);
    var part = vec4(0);
    for (var row = 0u; row < ROWS; row++) {
        let sampled = sample_row(rows[row], rows[row + 1u], target_corner) >> vec4(10u);
        let matched = ((sampled - last_tones.means.y) * gain) >> vec4(GAIN_BITS);
        let difference = abs(matched - (greys[row] - last_tones.means.x));
        part.x += dot(weights[row], min(difference, vec4(255i << GREY_BITS)));
        part.y += dot(weights[row], vec4(1));
    }
    let total = sum(Sums(part, vec4(0))).x;
    let error = weighted_means(total, total.y).x;
    let is_alike = 32u * error < MAX_ERROR_EIGHTHS * last_tones.contrasts.x;
    return Comparison(f32(error) * (1.0 / f32(1u << GREY_BITS)), is_alike);
}

// The robust method: points start from their blocks' vectors, and the window is weighted towards
// its centre and blind to gain and offset. The twin's exposure.rs explains how.

// Both directions' vectors from the motion search: packed pairs of i16, in quarter pixels.
@group(0) @binding(3) var<storage, read> fields: array<u32>;

const HAS_BLOCKS = true;

// One of the two windows that are matched.
struct Tone {
    // The weighted mean, with GREY_BITS fractional bits.
    mean: i32,
    // The weighted mean distance from that, with two more, plus half a grey level for noise.
    contrast: u32,
}

struct Source {
    // It wants the sums of the window less its mean.
    system: Template,
    // The sum of the gradients, which rounding leaves short of zero.
    leftover: vec2<i32>,
    total_weight: i32,
    tone: Tone,
    // Of the target's window, where the descent began.
    target_tone: Tone,
}

var<workgroup> gathered: vec4<u32>;

// These describe the level at hand.
var<private> weights: array<vec4<i32>, ROWS>;
var<private> greys: array<vec4<i32>, ROWS>;

fn point_and_guess(index: u32) -> vec4<u32> {
    if lane == 0u {
        gathered = tracks[index];
    }
    return workgroupUniformLoad(&gathered);
}

// The displacement of the block nearest to `pixel`.
fn block_vector(pixel: vec2<i32>, way: u32) -> vec2<i32> {
    let last = (vec2(params.levels[0].width, params.levels[0].height) - 1u) / BLOCK;
    let block = min(vec2<u32>(max(pixel, vec2(0))) / BLOCK, last);
    let first = select(params.fields.x, params.fields.y, way == HOMEWARD);
    return unpack_vector(fields[first + block.y * (last.x + 1u) + block.x]) * (ONE / 4);
}

// The most whole pixels, on either axis, by which the four blocks nearest to `pixel` move otherwise
// than its own.
fn step_near(pixel: vec2<i32>, way: u32) -> u32 {
    let own = block_vector(pixel, way);
    var most = 0u;
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2(corner & 1, corner >> 1u) * i32(BLOCK) - i32(BLOCK / 2u);
        most = max(most, magnitude(block_vector(pixel + offset, way) - own));
    }
    return most >> FRACTION_BITS;
}

fn axis_weights(indices: vec4<u32>, side: u32) -> vec4<i32> {
    let half_side = (side + 1u) / 2u;
    return vec4<i32>((16u * min(indices + 1u, side - indices) + half_side - 1u) / half_side);
}

// One row of the tile, sampled bilinearly, with GREY_BITS fractional bits.
fn greys_between(above: vec2<u32>, below: vec2<u32>, corner: vec2<i32>) -> vec4<i32> {
    return sample_row(above, below, corner) >> vec4(2u * SAMPLE_FRACTION_BITS - GREY_BITS);
}

// Rounds. The sums are unsigned.
fn weighted_means(sums: vec4<i32>, total_weight: i32) -> vec4<u32> {
    return (vec4<u32>(sums) + u32(total_weight) / 2u) / u32(total_weight);
}

// This row's share of a window's contrast, before dividing by the total weight.
fn row_spread(row: u32, row_greys: vec4<i32>, mean: i32) -> i32 {
    return 4 * dot(weights[row], abs(row_greys - mean));
}

fn tone_of(mean: i32, spread: i32, total_weight: i32) -> Tone {
    return Tone(mean, weighted_means(vec4(spread), total_weight).x + (2u << GREY_BITS));
}

// The ratio of two contrasts, with GAIN_BITS fractional bits.
fn ratio(above: Tone, below: Tone) -> i32 {
    let one = 1u << GAIN_BITS;
    return i32(clamp((above.contrast * one + below.contrast / 2u) / below.contrast, one / MAX_GAIN, one * MAX_GAIN));
}

// What a window's mean adds to its halved sums, whose pixels count 128 less: see `cell_sums`.
fn sums_of_mean(leftover: vec2<i32>, tone: Tone) -> vec2<i32> {
    return ((leftover * tone.mean) >> vec2(GREY_BITS + 1u)) - 64 * leftover;
}

fn weighted(slopes: vec4<i32>, row: u32) -> vec4<i32> {
    return (slopes * weights[row] + 128) >> vec4(8u);
}

fn new_source(level: Level, corner: vec2<i32>) -> Source {
    let surroundings = load_rows(false, level, whole(corner));
    var xs = slopes_across(surroundings, corner);
    var ys = slopes_down(surroundings, corner);
    var rows = without_rim(surroundings);

    let columns = u32(tile.x) + vec4(0u, 1u, 2u, 3u);
    let across = select(vec4(0), axis_weights(columns, params.window.x), columns_on_frame(corner, level));
    var part = vec4(0);
    for (var row = 0u; row < ROWS; row++) {
        let down = axis_weights(vec4(u32(tile.y) + row), params.window.y);
        let weight = select(vec4(0), across * down, row_on_frame(row, corner, level));
        weights[row] = weight;
        greys[row] = greys_between(rows[row], rows[row + 1u], corner);
        xs[row] >>= vec4(8u);
        ys[row] >>= vec4(8u);
        // Gradients are offset so that no negative number is divided.
        part += vec4(
            dot(weight, xs[row] + 4096),
            dot(weight, ys[row] + 4096),
            dot(weight, greys[row]),
            dot(weight, vec4(1)),
        );
    }
    let first_sums = sum_four(part);
    let total_weight = first_sums.w;
    let means = vec4<i32>(weighted_means(first_sums, total_weight)).xyz - vec3(4096, 4096, 0);

    // One component after the other, which spares AMD's compiler 40 registers.
    var products = vec3(0);
    part = vec4(0);
    for (var row = 0u; row < ROWS; row++) {
        part.z += row_spread(row, greys[row], means.z);
    }
    for (var row = 0u; row < ROWS; row++) {
        xs[row] -= means.x;
        ys[row] -= means.y;
        let x = weighted(xs[row], row);
        gradients[row] = split_bytes(256 * x).xyxy;
        products += vec3(dot(x, xs[row]), 0, dot(x, ys[row]));
        part.x += dot(x, vec4(1));
    }
    for (var row = 0u; row < ROWS; row++) {
        let y = weighted(ys[row], row);
        gradients[row] = vec4(gradients[row].xy, split_bytes(256 * y));
        products.y += dot(y, ys[row]);
        part.y += dot(y, vec4(1));
    }
    let second_sums = sum_four(part);
    let leftover = second_sums.xy;
    let tone = tone_of(means.z, second_sums.z, total_weight);
    let centred = sums_within(cell_sums(rows), fraction(corner)) - sums_of_mean(leftover, tone);
    return Source(invert(products, params.min_eigenvalue, centred), leftover, total_weight, tone, tone);
}

// Measures the target's window whose top-left sample is `corner`.
fn expose(source: Source, level: Level, corner: vec2<i32>) -> Source {
    var rows = load_rows(true, level, whole(corner));
    var sampled: array<vec4<i32>, ROWS>;
    var part = 0;
    for (var row = 0u; row < ROWS; row++) {
        sampled[row] = greys_between(rows[row], rows[row + 1u], corner);
        part += dot(weights[row], sampled[row]);
    }
    let mean = i32(weighted_means(vec4(sum_one(part)), source.total_weight).x);
    part = 0;
    for (var row = 0u; row < ROWS; row++) {
        part += row_spread(row, sampled[row], mean);
    }
    let target_tone = tone_of(mean, sum_one(part), source.total_weight);
    return Source(source.system, source.leftover, source.total_weight, source.tone, target_tone);
}

// The source's system, matched to the target's exposure.
fn exposed_template(source: Source) -> Template {
    let plain = source.system;
    let centred = scaled(plain.wanted, ratio(source.target_tone, source.tone));
    let wanted = centred + sums_of_mean(source.leftover, source.target_tone);
    let headroom = firstTrailingBit(MAX_GAIN);
    let products = vec3(plain.xx, plain.yy, plain.xy) * ratio(source.tone, source.target_tone);
    let entries = products >> vec3(GAIN_BITS + headroom);
    return Template(wanted, entries.x, entries.y, entries.z, plain.exponent + i32(headroom), true);
}

// The weighted mean absolute difference on level 0, in the source's grey levels.
fn compare(source: Source, source_corner: vec2<i32>, target_corner: vec2<i32>) -> Comparison {
    var rows = load_rows(true, params.levels[0], whole(target_corner));
    let gain = ratio(source.tone, source.target_tone);
    var part = 0;
    for (var row = 0u; row < ROWS; row++) {
        let sampled = greys_between(rows[row], rows[row + 1u], target_corner);
        let matched = ((sampled - source.target_tone.mean) * gain) >> vec4(GAIN_BITS);
        let difference = abs(matched - (greys[row] - source.tone.mean));
        part += dot(weights[row], min(difference, vec4(255i << GREY_BITS)));
    }
    let error = weighted_means(vec4(sum_one(part)), source.total_weight).x;
    return Comparison(error << (FRACTION_BITS - GREY_BITS), 4u * MISMATCH_UNIT * error / source.tone.contrast);
}

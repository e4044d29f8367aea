// Shrinks small coefficients of the mean's cosine transform, in shifted grids of 8x8 blocks.
//
// For each shift, 4x4 blocks cover the workgroup's square, and a thread takes a row or a column of one.

@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read> sums: array<u32>;
@group(0) @binding(3) var<storage, read_write> denoised: array<u32>;

const BLOCK = 8u;
const COVER = SIDE + BLOCK;
const WIDE = SIDE + 2u * BLOCK;
const THREADS = COVER * COVER / BLOCK;
// Odd, so that a column's words lie in different banks.
const STRIDE = COVER + 1u;
const MAX_RATIO = 255u;

// Each sample's mean on the 16-bit scale, under the 256ths of the noise's variance that are left in it.
var<workgroup> means: array<u32, WIDE * WIDE>;
var<workgroup> work: array<i32, COVER * STRIDE>;
// The sum of the variances along each thread's row.
var<workgroup> variances: array<u32, THREADS>;
var<workgroup> removed: array<i32, SIDE * SIDE>;

fn frame_word(frame: u32, index: u32) -> u32 {
    return source[index];
}

fn spare_bits() -> u32 {
    return 16u - countOneBits(params.plane.largest);
}

fn mean_at(at: vec2<u32>) -> u32 {
    let weights = sums[sums_index(at) + 1u] + FULL_WEIGHT + ((FULL_WEIGHT * FULL_WEIGHT) << 16u);
    let total = weights & 0xffffu;
    let sum = sums[sums_index(at)] + FULL_WEIGHT * own_sample(at);
    let variance = ((weights >> 16u) << 8u) / (total * total);
    return (((sum << spare_bits()) + total / 2u) / total) | (variance << 16u);
}

fn load_work(at: u32, step: u32) -> Eight {
    return Eight(
        vec4(work[at], work[at + step], work[at + 2u * step], work[at + 3u * step]),
        vec4(work[at + 4u * step], work[at + 5u * step], work[at + 6u * step], work[at + 7u * step]),
    );
}

fn store_four(at: u32, step: u32, values: vec4<i32>) {
    work[at] = values.x;
    work[at + step] = values.y;
    work[at + 2u * step] = values.z;
    work[at + 3u * step] = values.w;
}

fn store_work(at: u32, step: u32, values: Eight) {
    store_four(at, step, values.low);
    store_four(at + 4u * step, step, values.high);
}

// The part of each coefficient that is taken for noise.
fn losses(coefficients: vec4<i32>, scales: Scales, gain: u32) -> vec4<i32> {
    let limited = min(vec4<u32>(abs(coefficients)), vec4(scales.coefficient_limit));
    let sizes = (limited * scales.coefficient_gain) >> vec4(16u);
    let ratios = min((sizes * sizes * gain) >> vec4(14u), vec4(MAX_RATIO));
    return (coefficients * vec4<i32>(vec4(1u << 16u) / (256u + ratios * ratios)) + 128) >> vec4(8u);
}

// `row` is where the thread's row lies in `work`, and `at` where it starts in `means`.
fn transform_row(thread: u32, row: u32, at: u32) {
    let low = vec4(means[at], means[at + 1u], means[at + 2u], means[at + 3u]);
    let high = vec4(means[at + 4u], means[at + 5u], means[at + 6u], means[at + 7u]);
    let left = (low >> vec4(16u)) + (high >> vec4(16u));
    variances[thread] = left.x + left.y + left.z + left.w;
    // About zero, so that no coefficient passes 2^18.
    let values = Eight(vec4<i32>(low & vec4(0xffffu)) - 0x8000, vec4<i32>(high & vec4(0xffffu)) - 0x8000);
    store_work(row, 1u, to_frequencies(values));
}

fn shrink_column(thread: u32, column: u32, scales: Scales) {
    var variance = 0u;
    for (var line = 0u; line < BLOCK; line++) {
        variance += variances[thread / BLOCK * BLOCK + line];
    }
    let gain = scales.threshold_gain / (variance >> 6u);
    let coefficients = to_frequencies(load_work(column, STRIDE));
    var lost = Eight(losses(coefficients.low, scales, gain), losses(coefficients.high, scales, gain));
    lost.low.x = select(lost.low.x, 0, thread % BLOCK == 0u);
    store_work(column, STRIDE, from_frequencies(lost));
}

// `at` counts from the corner of `means`.
fn remove_four(at: vec2<u32>, values: vec4<i32>) {
    var rest = values;
    for (var step = 0u; step < 4u; step++) {
        // Places before the square wrap to beyond it.
        let place = vec2(at.x + step, at.y) - BLOCK;
        if all(place < vec2(SIDE)) {
            removed[place.y * SIDE + place.x] += rest.x;
        }
        rest = rest.yzwx;
    }
}

fn write_square(thread: u32, corner: vec2<u32>) {
    let plane = params.plane;
    let count = samples_per_word(plane);
    let bits = spare_bits() + firstTrailingBit(SHIFTS);
    for (var first = thread * count; first < SIDE * SIDE; first += THREADS * count) {
        let place = vec2(first % SIDE, first / SIDE);
        var word = 0u;
        for (var index = 0u; index < count; index++) {
            let mean = means[(place.y + BLOCK) * WIDE + place.x + BLOCK + index] & 0xffffu;
            let value = (i32(mean * SHIFTS) - removed[first + index] + (1i << (bits - 1u))) >> bits;
            word |= place_in_word(plane, u32(clamp(value, 0, i32(plane.largest))), index);
        }
        let at = corner + place;
        if all(at < plane.size) {
            denoised[word_index(plane, vec2(at.x / count, at.y))] = word;
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let corner = group.xy * SIDE;
    for (var index = thread; index < WIDE * WIDE; index += THREADS) {
        means[index] = mean_at(nearest_sample(corner + vec2(index % WIDE, index / WIDE), BLOCK));
    }
    for (var index = thread; index < SIDE * SIDE; index += THREADS) {
        removed[index] = 0;
    }
    let scales = load_scales();
    let block = BLOCK * vec2(thread / BLOCK % (COVER / BLOCK), thread / COVER);
    let line = thread % BLOCK;
    let row = (block.y + line) * STRIDE + block.x;
    workgroupBarrier();

    for (var shift = 0u; shift < SHIFTS; shift++) {
        let start = block + vec2(shift, 3u * shift % BLOCK + line);
        transform_row(thread, row, start.y * WIDE + start.x);
        workgroupBarrier();
        shrink_column(thread, block.y * STRIDE + block.x + line, scales);
        workgroupBarrier();
        let lost = from_frequencies(load_work(row, 1u));
        remove_four(start, lost.low);
        remove_four(start + vec2(4u, 0u), lost.high);
        workgroupBarrier();
    }
    write_square(thread, corner);
}

// Reading and writing the planes of whole frames, and bicubic sampling.
//
// The kernel is Keys's with a = -0.75, as in OpenCV. Positions have POSITION_BITS fraction bits, and
// may lie anywhere: beyond the plane, its edge repeats.
//
// A shader that uses this defines `frame_word(frame: u32, index: u32) -> u32`, which reads the binding
// that it calls `frame`. One word past the last plane may be read.

@group(0) @binding(0) var<uniform> params: PlaneParams;

fn samples_per_word(plane: FramePlane) -> u32 {
    return 4u >> plane.is_deep;
}

// Where the word that is `word.x` across and `word.y` down lies in the frame's buffer.
fn word_index(plane: FramePlane, word: vec2<u32>) -> u32 {
    return plane.offset + word.y * plane.stride + word.x;
}

// `value` as sample number `index` of a word.
fn place_in_word(plane: FramePlane, value: u32, index: u32) -> u32 {
    return value << (index << (3u + plane.is_deep));
}

// Where the sample `at` lies in the frame, as a position.
fn luma_position(plane: FramePlane, at: vec2<u32>) -> vec2<i32> {
    return vec2<i32>(at << (plane.subsampling + POSITION_BITS)) + plane.origin;
}

// The sample `at`, which must be in the plane.
fn load_sample(frame: u32, plane: FramePlane, at: vec2<u32>) -> u32 {
    let byte = at.x << plane.is_deep;
    let word = frame_word(frame, word_index(plane, vec2(byte >> 2u, at.y)));
    return (word >> (8u * (byte & 3u))) & select(0xffu, 0xffffu, plane.is_deep != 0u);
}

// The four taps about `position`, with TAP_BITS fraction bits. They sum to exactly one.
//
// With t the fraction, the outer two are -0.75 t (1 - t)^2 and -0.75 t^2 (1 - t), and the inner two
// make up for them about the smooth step 3 t^2 - 2 t^3.
fn cubic_taps(position: i32) -> vec4<i32> {
    // A product of three positions has this many bits more than a tap.
    const SURPLUS = 3u * POSITION_BITS - TAP_BITS;
    const ONE = 1i << POSITION_BITS;
    let t = position & (ONE - 1);
    let both = 3 * t * (ONE - t);
    let before = (both * (ONE - t) + (2i << SURPLUS)) >> (SURPLUS + 2u);
    let after = (both * t + (2i << SURPLUS)) >> (SURPLUS + 2u);
    let rise = (t * t * (3 * ONE - 2 * t) + (1i << (SURPLUS - 1u))) >> SURPLUS;
    return vec4(-before, (1i << TAP_BITS) - rise + after, rise + before, -after);
}

// One row's four 8-bit samples from column `left`, filtered. A tap reaches 128, so `negated` holds
// the taps' negatives as signed bytes, and the samples are made signed by taking 128 from each.
fn filter_bytes(frame: u32, plane: FramePlane, left: u32, row: u32, negated: u32) -> i32 {
    let index = word_index(plane, vec2(left >> 2u, row));
    let samples = realign(frame_word(frame, index), frame_word(frame, index + 1u), left & 3u);
    return (128i << TAP_BITS) - dot_i8(samples ^ 0x80808080u, negated);
}

// One row's samples in any four `columns`, filtered.
fn filter_samples(frame: u32, plane: FramePlane, columns: vec4<u32>, row: u32, taps: vec4<i32>) -> i32 {
    return i32(load_sample(frame, plane, vec2(columns.x, row))) * taps.x
        + i32(load_sample(frame, plane, vec2(columns.y, row))) * taps.y
        + i32(load_sample(frame, plane, vec2(columns.z, row))) * taps.z
        + i32(load_sample(frame, plane, vec2(columns.w, row))) * taps.w;
}

// The sample at `position`, rounded and kept within the plane's depth.
fn sample_bicubic(frame: u32, plane: FramePlane, position: vec2<i32>) -> u32 {
    let last = vec2<i32>(plane.size) - 1;
    let inside = clamp(position, vec2(0), last << vec2(POSITION_BITS));
    let whole = inside >> vec2(POSITION_BITS);
    let across = cubic_taps(inside.x);
    let rows = vec4<u32>(clamp(whole.y + vec4(-1, 0, 1, 2), vec4(0), vec4(last.y)));
    var sums: vec4<i32>;
    if plane.is_deep == 0u && whole.x >= 1 && whole.x + 2 <= last.x {
        let bytes = (bitcast<vec4<u32>>(-across) & vec4(0xffu)) << vec4(0u, 8u, 16u, 24u);
        let negated = bytes.x | bytes.y | bytes.z | bytes.w;
        let left = u32(whole.x - 1);
        sums = vec4(
            filter_bytes(frame, plane, left, rows.x, negated),
            filter_bytes(frame, plane, left, rows.y, negated),
            filter_bytes(frame, plane, left, rows.z, negated),
            filter_bytes(frame, plane, left, rows.w, negated),
        );
    } else {
        let columns = vec4<u32>(clamp(whole.x + vec4(-1, 0, 1, 2), vec4(0), vec4(last.x)));
        sums = vec4(
            filter_samples(frame, plane, columns, rows.x, across),
            filter_samples(frame, plane, columns, rows.y, across),
            filter_samples(frame, plane, columns, rows.z, across),
            filter_samples(frame, plane, columns, rows.w, across),
        );
    }
    // Two passes over 16-bit samples stay under 1.6e9.
    let shares = sums * cubic_taps(inside.y);
    let sum = shares.x + shares.y + shares.z + shares.w + (1i << (2u * TAP_BITS - 1u));
    return u32(clamp(sum >> (2u * TAP_BITS), 0, i32(plane.largest)));
}

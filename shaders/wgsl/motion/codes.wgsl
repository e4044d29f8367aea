// Reading census codes from any pixel on.

@group(0) @binding(2) var<storage, read> first_codes: array<u32>;
@group(0) @binding(3) var<storage, read> second_codes: array<u32>;

// In bytes.
fn code_address(plane: CodePlane, pixel: vec2<i32>) -> u32 {
    return plane.origin + u32(pixel.y * i32(4u * plane.stride) + pixel.x);
}

// The position nearest to `start` from which a run of nine codes stays within the margin.
fn readable(plane: CodePlane, start: vec2<i32>) -> vec2<i32> {
    return clamp(start, vec2(-i32(MARGIN)), plane.size + vec2(-1, i32(MARGIN) - 1));
}

fn aligned_word(frame: u32, word: u32) -> u32 {
    if frame == 0u {
        return first_codes[word];
    }
    return second_codes[word];
}

// Four codes.
fn load_word(plane: CodePlane, frame: u32, start: vec2<i32>) -> u32 {
    let address = code_address(plane, start);
    let word = address / 4u;
    if frame == 0u {
        return realign(first_codes[word], first_codes[word + 1u], address % 4u);
    }
    return realign(second_codes[word], second_codes[word + 1u], address % 4u);
}

// Drops the first `bytes`, 0 to 3, of twelve.
fn skip_bytes(words: vec3<u32>, bytes: u32) -> vec3<u32> {
    return vec3(realign(words.x, words.y, bytes), realign(words.y, words.z, bytes), words.z >> (8u * bytes));
}

// Nine or more codes of the first frame, from a byte address on.
fn first_run(word: u32, bytes: u32) -> vec3<u32> {
    return skip_bytes(vec3(first_codes[word], first_codes[word + 1u], first_codes[word + 2u]), bytes);
}

fn second_run(word: u32, bytes: u32) -> vec3<u32> {
    return skip_bytes(vec3(second_codes[word], second_codes[word + 1u], second_codes[word + 2u]), bytes);
}

// Eight rows of eight codes. The choice of frame is outside the loops so that all the loads are in
// flight together.
fn load_patch(plane: CodePlane, frame: u32, corner: vec2<i32>) -> array<vec2<u32>, 8> {
    let address = code_address(plane, corner);
    var rows: array<vec2<u32>, 8>;
    if frame == 0u {
        for (var row = 0u; row < 8u; row++) {
            rows[row] = first_run(address / 4u + row * plane.stride, address % 4u).xy;
        }
    } else {
        for (var row = 0u; row < 8u; row++) {
            rows[row] = second_run(address / 4u + row * plane.stride, address % 4u).xy;
        }
    }
    return rows;
}

// The bits in which two runs of eight codes differ.
fn differing(ours: vec2<u32>, theirs: vec2<u32>) -> u32 {
    return countOneBits(ours.x ^ theirs.x) + countOneBits(ours.y ^ theirs.y);
}

// How badly an 8x8 window matches the one around `there` in `frame`, scaled to a 16x16 window.
fn mismatch(plane: CodePlane, window: array<vec2<u32>, 8>, frame: u32, there: vec2<i32>) -> u32 {
    if !is_inside(there, plane.size) {
        return OUTSIDE_COST;
    }
    var ours = window;
    var theirs = load_patch(plane, frame, there - 4);
    var bits = 0u;
    for (var row = 0u; row < 8u; row++) {
        bits += differing(ours[row], theirs[row]);
    }
    return 4u * bits;
}

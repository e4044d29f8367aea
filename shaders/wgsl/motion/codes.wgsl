// Reading census codes from any pixel on.

@group(0) @binding(2) var<storage, read> first_codes: array<u32>;
@group(0) @binding(3) var<storage, read> second_codes: array<u32>;

fn code_address(pixel: vec2<i32>) -> u32 {
    return params.codes_origin + u32(pixel.y * i32(4u * params.codes_stride) + pixel.x);
}

fn first_words(word: u32) -> vec3<u32> {
    return vec3(first_codes[word], first_codes[word + 1u], first_codes[word + 2u]);
}

fn second_words(word: u32) -> vec3<u32> {
    return vec3(second_codes[word], second_codes[word + 1u], second_codes[word + 2u]);
}

// Drops the first `bytes`, 0 to 3, of twelve.
fn skip_bytes(words: vec3<u32>, bytes: u32) -> vec3<u32> {
    return vec3(realign(words.x, words.y, bytes), realign(words.y, words.z, bytes), words.z >> (8u * bytes));
}

// Nine or more codes of each of PATCH_ROWS rows. The choice of frame is outside the loops so that
// all the loads are in flight together.
fn load_patch(frame: u32, corner: vec2<i32>) -> array<vec3<u32>, PATCH_ROWS> {
    let address = code_address(corner);
    var rows: array<vec3<u32>, PATCH_ROWS>;
    if frame == 0u {
        for (var row = 0u; row < PATCH_ROWS; row++) {
            rows[row] = skip_bytes(first_words(address / 4u + row * params.codes_stride), address % 4u);
        }
    } else {
        for (var row = 0u; row < PATCH_ROWS; row++) {
            rows[row] = skip_bytes(second_words(address / 4u + row * params.codes_stride), address % 4u);
        }
    }
    return rows;
}

// The bits in which two runs of eight codes differ.
fn differing(ours: vec2<u32>, theirs: vec2<u32>) -> u32 {
    return countOneBits(ours.x ^ theirs.x) + countOneBits(ours.y ^ theirs.y);
}

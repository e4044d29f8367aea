// Reading census codes from any pixel on.
//
// Codes lie in squares of 4x4, a word for each row, so that nine loads reach any 9x9 of them.

@group(0) @binding(2) var<storage, read> first_codes: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read> second_codes: array<vec4<u32>>;

// Four rows of twelve codes.
struct Band {
    left: vec4<u32>,
    middle: vec4<u32>,
    right: vec4<u32>,
}

// Three bands as they are stored. Compilers drop the loads of squares that are not used.
struct Squares {
    top: Band,
    middle: Band,
    bottom: Band,
}

// Eight rows of nine or more codes.
struct Patch {
    top: Band,
    bottom: Band,
}

fn square_index(plane: CodePlane, pixel: vec2<i32>) -> u32 {
    return plane.origin + u32((pixel.y >> 2u) * i32(plane.stride) + (pixel.x >> 2u));
}

fn in_square(pixel: vec2<i32>) -> vec2<u32> {
    return bitcast<vec2<u32>>(pixel) & vec2(3u);
}

// The position nearest to `start` from which a run of nine codes stays within the margin.
fn readable(plane: CodePlane, start: vec2<i32>) -> vec2<i32> {
    return clamp(start, vec2(-i32(MARGIN)), plane.size + vec2(-1, i32(MARGIN) - 1));
}

// One row of three squares in a line.
fn load_words(frame: u32, square: u32, row: u32) -> vec3<u32> {
    if frame == 0u {
        return vec3(first_codes[square][row], first_codes[square + 1u][row], first_codes[square + 2u][row]);
    }
    return vec3(second_codes[square][row], second_codes[square + 1u][row], second_codes[square + 2u][row]);
}

// Drops the first `bytes`, 0 to 3, of twelve.
fn skip_bytes(words: vec3<u32>, bytes: u32) -> vec3<u32> {
    return vec3(realign(words.x, words.y, bytes), realign(words.y, words.z, bytes), words.z >> (8u * bytes));
}

// Nine or more codes of one row.
fn load_run(plane: CodePlane, frame: u32, start: vec2<i32>) -> vec3<u32> {
    let skip = in_square(start);
    return skip_bytes(load_words(frame, square_index(plane, start), skip.y), skip.x);
}

fn first_band(square: u32) -> Band {
    return Band(first_codes[square], first_codes[square + 1u], first_codes[square + 2u]);
}

fn second_band(square: u32) -> Band {
    return Band(second_codes[square], second_codes[square + 1u], second_codes[square + 2u]);
}

// From the square of `pixel` on. One branch holds all the loads, so that they are in flight together.
fn load_squares(plane: CodePlane, frame: u32, pixel: vec2<i32>) -> Squares {
    let square = square_index(plane, pixel);
    if frame == 0u {
        return Squares(first_band(square), first_band(square + plane.stride), first_band(square + 2u * plane.stride));
    }
    return Squares(second_band(square), second_band(square + plane.stride), second_band(square + 2u * plane.stride));
}

// The four rows that start `skip` rows, 0 to 3, into `upper`.
fn skip_rows(upper: vec4<u32>, lower: vec4<u32>, skip: u32) -> vec4<u32> {
    let even = select(upper, vec4(upper.zw, lower.xy), skip >= 2u);
    let fifth = select(lower.x, lower.z, skip >= 2u);
    return select(even, vec4(even.yzw, fifth), (skip & 1u) == 1u);
}

// Drops the first `columns`, 0 to 3.
fn skip_columns(band: Band, columns: u32) -> Band {
    return Band(realign_rows(band.left, band.middle, columns), realign_rows(band.middle, band.right, columns), band.right >> vec4(8u * columns));
}

fn band_from(upper: Band, lower: Band, skip: vec2<u32>) -> Band {
    let rows = Band(skip_rows(upper.left, lower.left, skip.y), skip_rows(upper.middle, lower.middle, skip.y), skip_rows(upper.right, lower.right, skip.y));
    return skip_columns(rows, skip.x);
}

fn patch_from(squares: Squares, skip: vec2<u32>) -> Patch {
    return Patch(band_from(squares.top, squares.middle, skip), band_from(squares.middle, squares.bottom, skip));
}

fn load_patch(plane: CodePlane, frame: u32, corner: vec2<i32>) -> Patch {
    return patch_from(load_squares(plane, frame, corner), in_square(corner));
}

// The bits in which two squares differ.
fn differing(ours: vec4<u32>, theirs: vec4<u32>) -> u32 {
    let bits = countOneBits(ours ^ theirs);
    return bits.x + bits.y + bits.z + bits.w;
}

// The bits in which the first eight columns of two patches differ.
fn patches_differing(ours: Patch, theirs: Patch) -> u32 {
    return differing(ours.top.left, theirs.top.left) + differing(ours.top.middle, theirs.top.middle)
        + differing(ours.bottom.left, theirs.bottom.left) + differing(ours.bottom.middle, theirs.bottom.middle);
}

// The windows of a workgroup's cells, as they will look in the other frame, and how well they match it.

// A window is matched in 8x8 patches, of four squares each.
const PATCHES: u32 = WINDOW * WINDOW / 64u;

// A cell's slot is the last index. Slants are packed.
var<workgroup> windows: array<array<array<vec4<u32>, CELLS>, 4>, PATCHES>;
var<workgroup> slants: array<u32, CELLS>;

// From the window's centre.
fn patch_corner(index: u32) -> vec2<i32> {
    return 8 * vec2<i32>(vec2(index % 2u, index / 2u)) - i32(WINDOW / 2u);
}

fn square_corner(index: u32, square: u32) -> vec2<i32> {
    return patch_corner(index) + 4 * vec2<i32>(vec2(square % 2u, square / 2u));
}

// Few 8x8 windows slant enough to move a run, so all are first loaded whole. With the same
// short cut in `measure`, that saves 3 us at 1080p on an H100.
fn load_upright_window(frame: u32, slot: u32, centre: vec2<i32>) {
    if PATCHES == 1u {
        let codes = load_patch(params.codes, frame, centre - 4);
        windows[0][0][slot] = codes.top.left;
        windows[0][1][slot] = codes.top.middle;
        windows[0][2][slot] = codes.bottom.left;
        windows[0][3][slot] = codes.bottom.middle;
    }
}

fn slanted_word(frame: u32, centre: vec2<i32>, slant: vec4<i32>, place: vec2<i32>) -> u32 {
    return load_run(params.codes, frame, readable(params.codes, centre + displace(slant, place, 4))).x;
}

// Loads one square of each patch, unless the upright one serves.
fn slant_window(square: u32, frame: u32, slot: u32, centre: vec2<i32>) {
    let slant = unpack_bytes(slants[slot]);
    if PATCHES == 1u && is_upright(slant, vec2(4, 7)) {
        return;
    }
    for (var index = 0u; index < PATCHES; index++) {
        let corner = square_corner(index, square);
        windows[index][square][slot] = vec4(
            slanted_word(frame, centre, slant, corner),
            slanted_word(frame, centre, slant, corner + vec2(0, 1)),
            slanted_word(frame, centre, slant, corner + vec2(0, 2)),
            slanted_word(frame, centre, slant, corner + vec2(0, 3)),
        );
    }
}

// The bits in which a window differs from the one around `there`, which is in the frame.
fn bits_at(frame: u32, slot: u32, there: vec2<i32>) -> u32 {
    var bits = 0u;
    for (var index = 0u; index < PATCHES; index++) {
        let theirs = load_patch(params.codes, frame, there + patch_corner(index));
        bits += differing(windows[index][0][slot], theirs.top.left) + differing(windows[index][1][slot], theirs.top.middle)
            + differing(windows[index][2][slot], theirs.bottom.left) + differing(windows[index][3][slot], theirs.bottom.middle);
    }
    return bits;
}

// The bits in which a square differs from the codes a row up, level with it and a row down, which
// start `column` pixels into `theirs`.
fn bits_in_column(ours: vec4<u32>, theirs: Patch, column: u32) -> vec3<u32> {
    let upper = realign_rows(theirs.top.left, theirs.top.middle, column);
    let lower = realign_rows(theirs.bottom.left, theirs.bottom.middle, column);
    return vec3(differing(ours, upper), differing(ours, vec4(upper.yzw, lower.x)), differing(ours, vec4(upper.zw, lower.xy)));
}

// The differing bits of one square of each patch, at the eight vectors around `there`. They share one
// set of loads, of which what lies beyond the margin serves only steps that leave the frame.
fn bits_around(square: u32, frame: u32, slot: u32, there: vec2<i32>) -> BySide {
    var bits = BySide();
    for (var index = 0u; index < PATCHES; index++) {
        let ours = windows[index][square][slot];
        let theirs = load_patch(params.codes, frame, clamp(there, vec2(-1), params.codes.size) + square_corner(index, square) - 1);
        let left = bits_in_column(ours, theirs, 0u);
        let middle = bits_in_column(ours, theirs, 1u);
        let right = bits_in_column(ours, theirs, 2u);
        bits.straight += vec4(right.y, left.y, middle.z, middle.x);
        bits.diagonal += vec4(right.z, left.x, right.x, left.z);
    }
    return bits;
}

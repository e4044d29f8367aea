// The pixels of a lane's tile, from either frame and from anywhere in or beyond a level.

@group(0) @binding(1) var<storage, read> first_frame: array<u32>;
@group(0) @binding(2) var<storage, read> second_frame: array<u32>;

// Whether the first frame is the target, as it is on the way back.
var<private> is_swapped: bool;

// Rows of pixels, each packed into two words from the lowest byte up.
alias Rows = array<vec2<u32>, ROWS + 3u>;

fn three_of_first(at: u32) -> vec3<u32> {
    return vec3(first_frame[at], first_frame[at + 1u], first_frame[at + 2u]);
}

fn three_of_second(at: u32) -> vec3<u32> {
    return vec3(second_frame[at], second_frame[at + 1u], second_frame[at + 2u]);
}

fn mirror_four(columns: vec4<i32>, width: u32) -> vec4<u32> {
    return vec4(mirror(columns.x, width), mirror(columns.y, width), mirror(columns.z, width), mirror(columns.w, width));
}

// The four pixels that lie `offsets` into a row. They are at most three apart, as mirrored neighbours are.
fn pick(row: vec2<u32>, offsets: vec4<u32>) -> u32 {
    let skip = min(min(min(offsets.x, offsets.y), min(offsets.z, offsets.w)), 3u);
    let near = realign(row.x, row.y, skip);
    // With dot products here, the kernel is no faster on an H100, and up to 9% longer for AMD.
    let bytes = ((vec4(near) >> (8u * (offsets - skip))) & vec4(255u)) << vec4(0u, 8u, 16u, 24u);
    return bytes.x | bytes.y | bytes.z | bytes.w;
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

    // One branch holds all the loads, so that they are in flight together.
    var words: array<vec3<u32>, ROWS + 3u>;
    if in_target != is_swapped {
        for (var row = 0; row < count; row++) {
            words[row] = three_of_second(starts[row]);
        }
    } else {
        for (var row = 0; row < count; row++) {
            words[row] = three_of_first(starts[row]);
        }
    }
    var rows: Rows;
    for (var row = 0; row < count; row++) {
        let right = select(words[row].z, 0u, in_target);
        rows[row] = vec2(realign(words[row].x, words[row].y, left & 3u), realign(words[row].y, right, left & 3u));
    }
    if is_mirrored {
        let near = mirror_four(first.x + vec4(0, 1, 2, 3), level.width) - left;
        let far = mirror_four(first.x + min(vec4(4, 5, 6, 7), vec4(width - 1)), level.width) - left;
        for (var row = 0; row < count; row++) {
            rows[row] = vec2(pick(rows[row], near), pick(rows[row], far));
        }
    }
    return rows;
}

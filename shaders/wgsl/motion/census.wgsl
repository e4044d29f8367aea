// The census codes of every level of one frame. A thread encodes a strip four pixels wide, comparing
// four bytes at a time. The levels' rows of workgroups follow each other down the dispatch.
// Codes are stored in squares of 4x4. After a level's comes a word for each strip: the sums of the greys of its two 4x4 squares.

@group(0) @binding(0) var<uniform> params: CensusParams;
@group(0) @binding(1) var<storage, read> pyramid: array<u32>;
@group(0) @binding(2) var<storage, read_write> codes: array<vec4<u32>>;

const HIGH_BITS: u32 = 0x80808080u;

// The strips' sums, on their way to being stored four at a time.
var<workgroup> strip_sums: array<array<u32, CENSUS_WORDS>, CENSUS_STRIPS>;

// How to read a column of words in which the edge pixels repeat beyond the frame.
struct Column {
    // The nearest word of the first row.
    word: u32,
    // The bytes of it that are used as they are.
    kept: u32,
    // Where in it the pixel for the other bytes lies, in bits.
    edge: u32,
}

fn column(level: Level, x: i32) -> Column {
    let last = level.width - 1u;
    if x < 0 {
        return Column(level.offset, 0u, 0u);
    }
    if u32(x) < last / 4u {
        return Column(level.offset + u32(x), 0xffffffffu, 0u);
    }
    let edge = 8u * (last % 4u);
    return Column(level.offset + last / 4u, select(0u, 0xffffffffu >> (24u - edge), u32(x) == last / 4u), edge);
}

fn pixels(level: Level, source: Column, y: i32) -> u32 {
    let word = pyramid[source.word + u32(clamp(y, 0, i32(level.height) - 1)) * level.stride];
    return (word & source.kept) + ((word >> source.edge) & 0xffu) * (0x01010101u & ~source.kept);
}

// The high bit of each byte in which `other` exceeds `centre`.
fn brighter(other: u32, centre: u32) -> u32 {
    let low_bits_no_brighter = (centre | HIGH_BITS) - (other & ~HIGH_BITS);
    return ((other & ~centre) | ~((other ^ centre) | low_bits_no_brighter)) & HIGH_BITS;
}

// Of three words in a row, the pixels just right of those of the middle word, and just left.
fn beside(row: vec3<u32>) -> vec2<u32> {
    return vec2((row.y >> 8u) | (row.z << 24u), (row.y << 8u) | (row.x >> 24u));
}

fn byte_sum(word: u32) -> u32 {
    let pairs = (word & 0x00ff00ffu) + ((word >> 8u) & 0x00ff00ffu);
    return (pairs & 0xffffu) + (pairs >> 16u);
}

// Stores the two squares of codes of the strip at a word and row of the plane, and returns its sums.
fn encode_strip(level: Level, plane: vec4<u32>, word: u32, top: u32) -> u32 {
    let x = i32(word) - i32(params.margin / 4u);
    let y = i32(top) - i32(params.margin);
    let left = column(level, x - 1);
    let middle = column(level, x);
    let right = column(level, x + 1);
    // Entry i is row y - 4 + i. Only the rows next to the strip's own need their sides.
    var rows: array<vec3<u32>, STRIP_ROWS + 8u>;
    for (var i = 0u; i < STRIP_ROWS + 8u; i++) {
        rows[i] = vec3(pixels(level, middle, y - 4 + i32(i)));
    }
    for (var i = 3u; i < STRIP_ROWS + 5u; i++) {
        rows[i] = vec3(pixels(level, left, y - 4 + i32(i)), rows[i].y, pixels(level, right, y - 4 + i32(i)));
    }
    var sums = 0u;
    var strip: array<u32, STRIP_ROWS>;
    for (var i = 0u; i < STRIP_ROWS; i++) {
        let row = rows[i + 4u];
        sums += byte_sum(row.y) << (16u * (i / 4u));
        let above = beside(rows[i + 3u]);
        let below = beside(rows[i + 5u]);
        strip[i] = (brighter(row.z, row.y) >> 7u) | (brighter(row.x, row.y) >> 6u)
            | (brighter(rows[i + 8u].y, row.y) >> 5u) | (brighter(rows[i].y, row.y) >> 4u)
            | (brighter(below.x, row.y) >> 3u) | (brighter(above.y, row.y) >> 2u)
            | (brighter(above.x, row.y) >> 1u) | brighter(below.y, row.y);
    }
    let square = plane.x / 4u + top / 4u * plane.y + word;
    codes[square] = vec4(strip[0], strip[1], strip[2], strip[3]);
    codes[square + plane.y] = vec4(strip[4], strip[5], strip[6], strip[7]);
    return sums;
}

@compute @workgroup_size(CENSUS_WORDS, CENSUS_STRIPS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    var index = 0u;
    for (var later = 1u; later < params.count; later++) {
        index += u32(group.y >= params.planes[later].z);
    }
    let plane = params.planes[index];
    let word = group.x * CENSUS_WORDS + local.x;
    let top = ((group.y - plane.z) * CENSUS_STRIPS + local.y) * STRIP_ROWS;
    let exists = word < plane.y && top < plane.w;
    if exists {
        strip_sums[local.y][local.x] = encode_strip(params.levels[index], plane, word, top);
    }
    workgroupBarrier();

    if exists && word % 4u == 0u {
        let sums = &strip_sums[local.y];
        let first = plane.x + (plane.w + top / STRIP_ROWS) * plane.y + word;
        codes[first / 4u] = vec4((*sums)[local.x], (*sums)[local.x + 1u], (*sums)[local.x + 2u], (*sums)[local.x + 3u]);
    }
}

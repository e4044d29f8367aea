// Fills a pyramid's level 0, or one plane of a whole frame, from rows at any byte offset and stride. A
// thread writes one word.

@group(0) @binding(0) var<uniform> params: LoadParams;
@group(0) @binding(1) var<storage, read> frame: array<u32>;
@group(0) @binding(2) var<storage, read_write> pyramid: array<u32>;

// The bytes from `first` to `last`, at most four, lowest first. Any above them are undefined.
fn bytes_at(first: u32, last: u32) -> u32 {
    return realign(frame[first >> 2u], frame[last >> 2u], first & 3u);
}

// The sample that starts at byte `first`.
fn sample_at(first: u32) -> u32 {
    let length = params.grey.sample_bytes;
    return bytes_at(first, first + length - 1u) & ((1u << (8u * length)) - 1u);
}

@compute @workgroup_size(LOAD_SIDE, LOAD_SIDE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let level = params.level;
    if pixels_per_word() * id.x >= level.width || id.y >= level.height {
        return;
    }
    let row = params.offset + id.y * params.stride;
    let map = params.grey;
    var word = 0u;
    if params.copied_bytes != 0u {
        for (var i = 0u; i < pixels_per_word(); i++) {
            let x = min(pixels_per_word() * id.x + i, level.width - 1u);
            word |= copied(sample_at(row + (x * map.channels + params.channel) * map.sample_bytes), i);
        }
    } else if map.is_identity != 0u {
        word = bytes_at(row + 4u * id.x, row + min(4u * id.x + 3u, level.width - 1u));
    } else {
        for (var i = 0u; i < 4u; i++) {
            let pixel = row + min(4u * id.x + i, level.width - 1u) * map.channels * map.sample_bytes;
            var stored = vec3(sample_at(pixel), 0u, 0u);
            if map.channels >= 3u {
                stored.y = sample_at(pixel + map.sample_bytes);
                stored.z = sample_at(pixel + 2u * map.sample_bytes);
            }
            word |= grey_of(stored) << (8u * i);
        }
    }
    pyramid[level.offset + id.y * level.stride + id.x] = word;
}

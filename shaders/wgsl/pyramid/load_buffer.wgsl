// Fills a pyramid's level 0 from grey rows at any byte offset and stride. A thread writes one word.

@group(0) @binding(0) var<uniform> params: LoadBufferParams;
@group(0) @binding(1) var<storage, read> frame: array<u32>;
@group(0) @binding(2) var<storage, read_write> pyramid: array<u32>;

@compute @workgroup_size(LOAD_SIDE, LOAD_SIDE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let level = params.level;
    if 4u * id.x >= level.width || id.y >= level.height {
        return;
    }
    let row = params.offset + id.y * params.stride;
    let first = row + 4u * id.x;
    let last = row + min(4u * id.x + 3u, level.width - 1u);
    let word = realign(frame[first >> 2u], frame[last >> 2u], first & 3u);
    pyramid[level.offset + id.y * level.stride + id.x] = word;
}

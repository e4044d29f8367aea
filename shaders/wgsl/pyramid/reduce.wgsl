// One reduction of an image of any sample type, channel count and border.
//
// Rows start on whole words, and a thread writes one word. SAMPLE_BITS is 8 or 16 for integers,
// and 32 for floats.

@group(0) @binding(0) var<uniform> params: ReduceParams;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> reduced: array<u32>;

const SAMPLES_PER_WORD = 32u / SAMPLE_BITS;

// `outside` holds the pixels that stand at -2, -1, `length` and `length` + 1.
fn resolve(at: i32, length: u32, outside: vec4<u32>) -> u32 {
    if at < 0 {
        return select(outside.x, outside.y, at == -1);
    }
    if u32(at) >= length {
        return select(outside.w, outside.z, u32(at) == length);
    }
    return u32(at);
}

fn tap(distance: i32) -> u32 {
    return select(select(1u, 4u, abs(distance) == 1), 6u, distance == 0);
}

// The bits of one sample of the smaller image.
fn filtered(x: u32, y: u32, channel: u32) -> u32 {
    var whole = 128u;
    var real = 0.0;
    for (var dy = -2; dy <= 2; dy++) {
        let row = resolve(2 * i32(y) + dy, params.size.y, params.rows_outside) * params.source_stride;
        for (var dx = -2; dx <= 2; dx++) {
            let pixel = resolve(2 * i32(x) + dx, params.size.x, params.columns_outside);
            let at = pixel * params.channels + channel;
            let word = source[row + at / SAMPLES_PER_WORD];
            let weight = tap(dx) * tap(dy);
            if SAMPLE_BITS == 32u {
                // Weights under 1, so that no finite image overflows on the way.
                real += bitcast<f32>(word) * (f32(weight) / 256.0);
            } else {
                whole += extractBits(word, (at % SAMPLES_PER_WORD) * SAMPLE_BITS, SAMPLE_BITS) * weight;
            }
        }
    }
    return select(whole >> 8u, bitcast<u32>(real), SAMPLE_BITS == 32u);
}

@compute @workgroup_size(LOAD_SIDE, LOAD_SIDE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = (params.size + 1u) / 2u;
    if id.x >= params.reduced_stride || id.y >= size.y {
        return;
    }
    var word = 0u;
    for (var i = 0u; i < SAMPLES_PER_WORD; i++) {
        let at = min(id.x * SAMPLES_PER_WORD + i, size.x * params.channels - 1u);
        word |= filtered(at / params.channels, id.y, at % params.channels) << (i * SAMPLE_BITS);
    }
    reduced[id.y * params.reduced_stride + id.x] = word;
}

// Fills a pyramid's level 0, or one plane of a whole frame, from a texture. A thread writes one word.

@group(0) @binding(0) var<uniform> params: LoadParams;
@group(0) @binding(1) var frame: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> pyramid: array<u32>;

// The stored values of a texel. An sRGB texture is decoded as it is loaded, so encode it again:
// neighbouring codes lie far further apart than any device's error in either direction.
fn stored(at: vec2<u32>) -> vec4<u32> {
    let texel = textureLoad(frame, at, 0);
    var colour = texel.rgb;
    if params.srgb != 0u {
        let curve = 1.055 * pow(max(colour, vec3(0.003)), vec3(1.0 / 2.4)) - 0.055;
        colour = select(curve, 12.92 * colour, colour <= vec3(0.0031308));
    }
    return vec4<u32>(vec4(colour, texel.a) * f32(params.largest_texel) + 0.5);
}

@compute @workgroup_size(LOAD_SIDE, LOAD_SIDE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let level = params.level;
    if pixels_per_word() * id.x >= level.width || id.y >= level.height {
        return;
    }
    var word = 0u;
    if params.copied_bytes != 0u {
        for (var i = 0u; i < pixels_per_word(); i++) {
            let texel = stored(vec2(min(pixels_per_word() * id.x + i, level.width - 1u), id.y));
            let pair = select(texel.xy, texel.zw, params.channel >= 2u);
            word |= copied(select(pair.x, pair.y, (params.channel & 1u) != 0u), i);
        }
    } else {
        for (var i = 0u; i < 4u; i++) {
            word |= grey_of(stored(vec2(min(4u * id.x + i, level.width - 1u), id.y)).xyz) << (8u * i);
        }
    }
    pyramid[level.offset + id.y * level.stride + id.x] = word;
}

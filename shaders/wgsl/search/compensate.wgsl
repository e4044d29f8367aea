// Motion compensation. A thread predicts one tile, with the search's own interpolation.

@group(0) @binding(0) var<uniform> params: CompensateParams;
@group(0) @binding(2) var<storage, read> vectors: array<u32>;
@group(0) @binding(3) var<storage, read_write> prediction: array<u32>;

const STRIP: u32 = 2u;

@compute @workgroup_size(GROUP_TILES, 4)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let corner = 4u * id.xy;
    if corner.x >= params.plane.width || corner.y >= params.plane.height {
        return;
    }
    let cell = corner >> vec2(params.span_bits);
    let vector = unpack_vector(vectors[cell.y * params.columns + cell.x]);
    let around = load_surround(vec2<i32>(corner) + (vector >> vec2(2u)));
    let tile = filter_down(filter_across(around, vector.x & 3), vector.y & 3);
    for (var y = 0u; y < min(4u, params.plane.height - corner.y); y++) {
        prediction[(corner.y + y) * params.stride + id.x] = tile[y];
    }
}

// Puts each point and its guess where its result will go, since the robust kernel has no binding
// to spare for them.

@group(0) @binding(0) var<uniform> params: TrackParams;
@group(0) @binding(1) var<storage, read> points: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> tracks: array<vec4<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < params.capacity {
        tracks[id.x] = read_point(id.x);
    }
}

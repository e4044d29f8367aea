// What `own_device.rs` draws: its scene, then a line for each block's vector.

override WIDTH: f32;
override HEIGHT: f32;
override BLOCK: u32;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat, either) time: f32,
}

// One triangle over the whole frame. The instance's number is the time in frames.
@vertex
fn scene_vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) time: u32) -> Corner {
    return Corner(vec4(vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0), f32(time));
}

fn tiles(at: vec2<f32>) -> f32 {
    let tile = vec2<u32>(at / 6.0 + 100.0) * vec2(0x9e3779b1u, 0x85ebca6bu);
    let mixed = tile.x ^ tile.y;
    return f32(((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 24u) / 255.0;
}

// A disc that crosses a drifting background.
@fragment
fn scene_fragment(corner: Corner) -> @location(0) vec4<f32> {
    let on_disc = corner.position.xy - vec2(260.0, 220.0) - corner.time * vec2(11.0, -6.0);
    if length(on_disc) < 110.0 {
        return vec4(vec3(0.7, 0.3, 0.15) * (0.4 + 0.6 * tiles(on_disc)), 1.0);
    }
    let on_ground = corner.position.xy + corner.time * vec2(7.0, 0.0);
    return vec4(vec3(0.15, 0.3, 0.5) * (0.4 + 0.6 * tiles(on_ground)), 1.0);
}

@group(0) @binding(0) var<storage, read> results: array<i32>;

// A line for each instance, from the middle of its block to where that was a frame ago.
@vertex
fn line_vertex(@builtin(vertex_index) end: u32, @builtin(instance_index) block: u32) -> @builtin(position) vec4<f32> {
    let columns = (u32(WIDTH) + BLOCK - 1u) / BLOCK;
    let middle = (vec2(f32(block % columns), f32(block / columns)) + 0.5) * f32(BLOCK) + 0.5;
    let quarters = vec2((results[block] << 16u) >> 16u, results[block] >> 16u);
    let at = (middle + f32(end) * vec2<f32>(quarters) / 4.0) / vec2(WIDTH, HEIGHT);
    return vec4(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0);
}

@fragment
fn line_fragment() -> @location(0) vec4<f32> {
    return vec4(1.0);
}

// Moves each corner to its sub-pixel place, one workgroup a corner. The twin explains the method.

@group(0) @binding(0) var<uniform> params: SubpixelParams;
@group(0) @binding(1) var<storage, read> frame: array<u32>;
@group(0) @binding(2) var<storage, read> mask: array<u32>;
@group(0) @binding(3) var<storage, read_write> corners: array<vec2<u32>>;

const MAX_SAMPLED_SIDE = 2u * MAX_RADIUS + 3u;

var<private> lane: u32;
// The bits of the corner's x and y.
var<workgroup> given: vec2<u32>;
// The window and one sample around it, row by row.
var<workgroup> greys: array<i32, MAX_SAMPLED_SIDE * MAX_SAMPLED_SIDE>;

fn shifted(value: vec3<i32>, bits: u32) -> vec3<i32> {
    return (value + (1i << (bits - 1u))) >> vec3(bits);
}

// Where sample `index` lies in a rectangle of `sides`, from its centre.
fn offset_of(index: u32, sides: vec2<u32>) -> vec2<i32> {
    let row = index / sides.x;
    return vec2<i32>(vec2(index - row * sides.x, row)) - vec2<i32>(sides / 2u);
}

fn weight_at(offset: vec2<i32>) -> vec3<i32> {
    let away = vec2<u32>(abs(offset));
    let at = away + vec2(0u, MAX_RADIUS + 1u);
    let product = params.weights[at.x / 4u][at.x & 3u] * params.weights[at.y / 4u][at.y & 3u];
    return shifted(vec3(select(i32(product), 0, all(away < params.hole))), WEIGHT_BITS);
}

// The system whose solution leads from `centre` to the place that fits the window around it.
fn system_at(centre: vec2<i32>) -> Template {
    let sides = 2u * params.radius + 1u;
    let stride = sides.x + 2u;
    let samples = stride * (sides.y + 2u);
    for (var index = lane; index < samples; index += THREADS) {
        greys[index] = grey_at(centre + offset_of(index, sides + 2u) * ONE);
    }
    workgroupBarrier();
    var tensor = vec3(0);
    var moments = vec2(0);
    for (var index = lane; index < sides.x * sides.y; index += THREADS) {
        let offset = offset_of(index, sides);
        let at = u32(i32(samples / 2u) + offset.y * i32(stride) + offset.x);
        let gradient = vec2(greys[at + 1u] - greys[at - 1u], greys[at + stride] - greys[at - stride]);
        let weight = weight_at(offset);
        let products = shifted(shifted(gradient.xyx * weight, WEIGHT_BITS) * gradient.xyy, DROPPED_BITS);
        tensor += products;
        moments += products.xz * offset.x + products.zy * offset.y;
    }
    return invert(tensor, vec2(0), sum_four(vec4(moments, 0, 0)).xy);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = (params.first_row + group.y) * GROUPS_PER_ROW + group.x;
    lane = thread;
    if thread == 0u {
        given = corners[min(index, params.capacity - 1u)];
    }
    let point = workgroupUniformLoad(&given);
    let start = from_point(point);
    if index >= params.capacity || !is_finite(point) || !is_inside(start, params.frame) {
        return;
    }
    prepare_sums();
    var corner = start;
    for (var iteration = 0u; iteration < params.iterations; iteration++) {
        let centre = rounded(corner, SAMPLE_FRACTION_BITS);
        let system = system_at(centre);
        if !system.is_textured {
            break;
        }
        let advance = solution(system);
        corner = centre + advance;
        if length_squared(advance) <= params.settled_squared || !is_inside(corner, params.frame) {
            break;
        }
    }
    let is_near = any(corner != start) & all(vec2<u32>(abs(corner - start)) <= params.radius * u32(ONE));
    if thread == 0u && is_near && is_inside(corner, params.frame) && is_usable(corner) {
        corners[index] = to_point(corner);
    }
}

// Pyramidal Lucas-Kanade. One workgroup takes one point through every level.
//
// A round trip is a second dispatch with the frames exchanged, which only changes statuses.

@group(0) @binding(0) var<uniform> params: TrackParams;
@group(0) @binding(1) var<storage, read> source_frame: array<u32>;
@group(0) @binding(2) var<storage, read> target_frame: array<u32>;
@group(0) @binding(3) var<storage, read> points: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> tracks: array<vec4<u32>>;

const TRACKED = 0u;
const OUT_OF_FRAME = 1u;
const TEXTURELESS = 2u;
const INCONSISTENT = 3u;

var<workgroup> outward: vec4<u32>;

struct Followed {
    end: vec2<i32>,
    status: u32,
}

// The top-left sample of the source window around `centre`.
fn window_corner(centre: vec2<i32>) -> vec2<i32> {
    return rounded(centre - vec2<i32>(params.window - 1u) * (ONE / 2), SOURCE_FRACTION_BITS);
}

fn follow(point: vec2<i32>, first_flow: vec2<i32>) -> Followed {
    var flow = first_flow;
    var is_textured = false;
    for (var index = i32(params.top_level); index >= 0; index--) {
        let level = params.levels[index];
        let scale = vec2(u32(index));
        let corner = window_corner(point >> scale);
        let surroundings = load_rows(false, level, whole(corner));
        take_gradients(surroundings, corner, level);
        let solver = new_solver(gradient_products());
        let wanted = sums_within(cell_sums(without_rim(surroundings)), corner);
        is_textured = solver.is_textured;
        if is_textured {
            let start = corner + (flow >> scale);
            let moved = descend(solver, start, wanted, level) - start;
            flow = within(flow + (within(moved, REACH >> scale.x) << scale), REACH);
        }
    }
    let end = point + flow;
    let status = select(OUT_OF_FRAME, TRACKED, is_inside(end, params.levels[0]));
    return Followed(end, select(TEXTURELESS, status, is_textured));
}

fn track(index: u32) {
    let given = points[index];
    let point = from_point(given);
    var record = vec4(given, 0u, OUT_OF_FRAME);
    var start = point;
    var flow = vec2(0);
    var is_live = is_finite(given) && is_inside(point, params.levels[0]);
    if params.is_guided != 0u {
        let guess = points[params.capacity + index];
        flow = select(flow, from_point(guess) - point, is_finite(guess));
    }
    if params.is_return != 0u {
        if lane == 0u {
            outward = tracks[index];
        }
        record = workgroupUniformLoad(&outward);
        start = from_point(record.xy);
        flow = -flow;
        is_live = record.w == TRACKED;
    }
    if is_live {
        let followed = follow(start, flow);
        if params.is_return == 0u {
            record = vec4(to_point(followed.end), 0u, followed.status);
            if followed.status == TRACKED {
                let corner = window_corner(point);
                record.z = bitcast<u32>(mean_difference(corner, corner + followed.end - point));
            }
        } else if followed.status == TEXTURELESS
            || length_squared(followed.end - point) > params.round_trip_squared {
            record = vec4(record.xy, 0u, INCONSISTENT);
        }
    }
    if lane == 0u {
        tracks[index] = record;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group.y * GROUPS_PER_ROW + group.x;
    if index < params.capacity {
        prepare_lane(thread);
        track(index);
    }
}

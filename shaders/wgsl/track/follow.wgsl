// Pyramidal Lucas-Kanade. One workgroup takes one point through every level, and back again if
// WAYS is 2. A kernel adds CORNER_BITS, HAS_BLOCKS, block_vector, new_template and compare.

@group(0) @binding(0) var<uniform> params: TrackParams;
@group(0) @binding(1) var<storage, read> first_frame: array<u32>;
@group(0) @binding(2) var<storage, read> second_frame: array<u32>;
// The bits of each TrackRecord.
@group(0) @binding(4) var<storage, read_write> tracks: array<vec4<u32>>;

struct Leg {
    end: vec2<i32>,
    status: u32,
}

struct Comparison {
    // In grey levels.
    error: f32,
    is_alike: bool,
}

// Whether the first frame is the target, as it is on the way back.
var<private> is_swapped: bool;

fn word(in_target: bool, index: u32) -> u32 {
    if in_target != is_swapped {
        return second_frame[index];
    }
    return first_frame[index];
}

// The top-left sample of the source window around `centre`.
fn window_corner(centre: vec2<i32>) -> vec2<i32> {
    return rounded(centre - vec2<i32>(params.window - 1u) * (ONE / 2), CORNER_BITS);
}

fn follow(point: vec2<i32>, first_flow: vec2<i32>, top_level: u32) -> Leg {
    var flow = first_flow;
    var is_textured = false;
    for (var index = i32(top_level); index >= 0; index--) {
        let level = params.levels[index];
        let scale = vec2(u32(index));
        let corner = window_corner(point >> scale);
        let start = corner + (flow >> scale);
        let source = new_template(level, corner, start);
        is_textured = source.is_textured;
        if is_textured {
            let moved = descend(source, start, level) - start;
            flow = within(flow + (within(moved, REACH >> scale.x) << scale), REACH);
        }
    }
    let end = point + flow;
    let status = select(OUT_OF_FRAME, TRACKED, is_inside(end, params.levels[0]));
    return Leg(end, select(TEXTURELESS, status, is_textured));
}

// `given` holds the bits of a point, then those of its guess.
fn track(given: vec4<u32>) -> vec4<u32> {
    let origin = from_point(given.xy);
    let has_guess = is_finite(given.zw);
    let from_block = HAS_BLOCKS && !has_guess;
    var guess = select(vec2(0), from_point(given.zw) - origin, has_guess);
    var point = origin;
    var is_live = is_finite(given.xy) & is_inside(origin, params.levels[0]);
    var record = vec4(given.xy, 0u, OUT_OF_FRAME);
    var is_consistent = true;
    for (var way = 0u; is_live; way++) {
        is_swapped = WAYS == 2u && way == 1u;
        if from_block {
            guess = block_vector(point, way);
        }
        let leg = follow(point, guess, select(params.top_level, 0u, from_block));
        is_live = leg.status == TRACKED;
        var comparison = Comparison(0.0, leg.status != TEXTURELESS);
        if is_live {
            let corner = window_corner(point);
            comparison = compare(corner, corner + leg.end - point);
        }
        let strayed = from_block && length_squared(leg.end - point - guess) > params.refinement_squared;
        is_consistent = is_consistent & comparison.is_alike & !strayed;
        if way == 0u {
            record = vec4(to_point(leg.end), bitcast<u32>(comparison.error), leg.status);
        } else if !is_consistent || length_squared(leg.end - origin) > params.round_trip_squared {
            record = vec4(record.xy, 0u, INCONSISTENT);
        }
        // Here and not in the condition, so that with one way no loop is left.
        if WAYS == 1u || way == 1u {
            break;
        }
        point = leg.end;
        guess = -guess;
    }
    return record;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group.y * GROUPS_PER_ROW + group.x;
    if index < params.capacity {
        prepare_lane(thread);
        let record = track(point_and_guess(index));
        if thread == 0u {
            tracks[index] = record;
        }
    }
}

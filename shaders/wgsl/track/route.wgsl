// One point's way between two frames, by one workgroup: where it starts, whether its match is
// believed, and which of two matches is kept. Without REPEATS there is one leg, and no loop is left.
//
// A method adds HAS_BLOCKS, point_and_guess, block_vector and step_near.

// The bits of each TrackRecord.
@group(0) @binding(4) var<storage, read_write> tracks: array<vec4<u32>>;

// The legs of one attempt, in order. Only the robust method has the last.
const OUTWARD = 0u;
const HOMEWARD = 1u;
const POLISH = 2u;

// All that is known of a point between legs.
struct Journey {
    origin: vec2<i32>,
    // A displacement.
    guess: vec2<i32>,
    // The best match of earlier attempts, and that of this one.
    kept: Leg,
    found: Leg,
    // Where the leg at hand starts to look, and `step_near` its point.
    aim: vec2<i32>,
    motion_step: u32,
    outward_mismatch: u32,
    outward_step: u32,
}

// The journey waits here during a leg. In registers, it made AMD's compiler spill 33 of them.
var<workgroup> set_aside: Journey;

// A leg that has `moved` far from a start that should be nearly right has no match.
fn mismatch_of(leg: Leg, moved: vec2<i32>, uses_guess: bool) -> u32 {
    let is_far = HAS_BLOCKS && length_squared(moved) > MAX_REFINEMENT * MAX_REFINEMENT;
    let is_excused = uses_guess & (leg.comparison.mismatch < CLOSE_MISMATCH);
    return select(leg.comparison.mismatch, NO_MATCH, is_far & !is_excused);
}

// Whether a homeward leg that ended at `end` bears out the outward one.
fn returns(journey: Journey, end: vec2<i32>, mismatch: u32) -> bool {
    let is_occluding = max(journey.outward_step, journey.motion_step) >= OCCLUDING_STEP;
    let is_alike = (journey.outward_mismatch + mismatch < MAX_TOTAL_MISMATCH)
        & (!is_occluding | (max(journey.outward_mismatch, mismatch) < MAX_OCCLUDING_MISMATCH));
    return is_alike & (length_squared(end - journey.origin) <= params.round_trip_squared);
}

// Follows a point from one start, and checks the match by a round trip if there is one. All legs go
// through one copy of `follow`, which keeps the kernel quick to compile.
fn attempt(so_far: Journey, uses_guess: bool) -> Journey {
    var journey = so_far;
    for (var way = OUTWARD; ; way++) {
        is_swapped = REPEATS == 1u && way == HOMEWARD;
        let is_polish = HAS_BLOCKS && way == POLISH;
        let from_block = HAS_BLOCKS && !uses_guess;
        let point = select(journey.origin, journey.found.end, way == HOMEWARD);
        var start = select(vec2(0), select(journey.guess, -journey.guess, way == HOMEWARD), uses_guess);
        if is_polish {
            start = journey.found.end - journey.origin;
        } else if from_block {
            start = block_vector(nearest(point), way);
        }
        journey.aim = point + start;
        journey.motion_step = step_near(nearest(point), way);
        if REPEATS == 1u && lane == 0u {
            set_aside = journey;
        }
        let top_level = select(params.top_level, 0u, is_polish | from_block);
        let leg = follow(point, start, top_level, is_polish, HAS_BLOCKS || way == OUTWARD);
        if REPEATS == 1u {
            journey = workgroupUniformLoad(&set_aside);
        }
        let mismatch = mismatch_of(leg, leg.end - journey.aim, uses_guess);

        if way == OUTWARD {
            journey.found = leg;
            journey.outward_mismatch = mismatch;
            journey.outward_step = journey.motion_step;
            way += 1u - params.has_round_trip;
        } else if way == HOMEWARD {
            if !returns(journey, leg.end, mismatch) {
                journey.found = Leg(journey.found.end, INCONSISTENT, Comparison());
            }
        } else if leg.status == TRACKED && length_squared(leg.end - journey.found.end) <= MAX_POLISH * MAX_POLISH {
            journey.found = leg;
        }
        let is_polished = HAS_BLOCKS && (journey.outward_mismatch < CLOSE_MISMATCH || journey.outward_step < UNEVEN_STEP);
        if REPEATS == 0u || way == select(HOMEWARD, POLISH, is_polished) || journey.found.status != TRACKED {
            break;
        }
    }
    return journey;
}

fn agrees(plain: Leg, place: vec2<i32>) -> bool {
    return (plain.status == TRACKED) & (length_squared(place - plain.end) <= SAME_PLACE * SAME_PLACE);
}

// Whether the match found from a guess replaces the one found without it.
fn wins(guessed: Leg, plain: Leg) -> bool {
    let error = plain.comparison.error;
    let allowance = (error + u32(ONE)) * GUESS_ALLOWANCE_EIGHTHS / 8u;
    let is_as_good = (plain.status != TRACKED) | (guessed.comparison.error <= error + allowance);
    return (guessed.status == TRACKED) & is_as_good & !agrees(plain, guessed.end);
}

// `given` holds the bits of a point, then those of its guess.
fn track(given: vec4<u32>) -> vec4<u32> {
    var journey: Journey;
    journey.origin = from_point(given.xy);
    journey.guess = from_point(given.zw) - journey.origin;
    let has_guess = is_finite(given.zw);
    var record = vec4(given.xy, 0u, OUT_OF_FRAME);
    if is_finite(given.xy) & is_inside(journey.origin, params.levels[0]) {
        var uses_guess = has_guess & (params.both_starts == 0u);
        for (var start = 0u; ; start++) {
            journey = attempt(journey, uses_guess);
            if start == 0u || wins(journey.found, journey.kept) {
                journey.kept = journey.found;
            }
            if REPEATS == 0u || uses_guess || !has_guess || agrees(journey.kept, journey.origin + journey.guess) {
                break;
            }
            uses_guess = true;
        }
        let error = f32(journey.kept.comparison.error) * (1.0 / f32(ONE));
        record = vec4(to_point(journey.kept.end), bitcast<u32>(error), journey.kept.status);
    }
    return record;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    // Lists of corners end with the weakest, which take the most steps from rest. Starting there saves 5%.
    let row = select(groups.y - 1u - group.y, group.y, HAS_BLOCKS);
    let index = (params.first_row + row) * GROUPS_PER_ROW + group.x;
    if index < params.capacity {
        prepare_lane(thread);
        let record = track(point_and_guess(index));
        if thread == 0u {
            tracks[index] = record;
        }
    }
}

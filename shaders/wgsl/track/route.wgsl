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

// A leg that has `moved` far from a start that should be nearly right has no match.
fn mismatch_of(leg: Leg, moved: vec2<i32>, uses_guess: bool) -> u32 {
    let is_far = HAS_BLOCKS && length_squared(moved) > MAX_REFINEMENT * MAX_REFINEMENT;
    let is_excused = uses_guess & (leg.comparison.mismatch < CLOSE_MISMATCH);
    return select(leg.comparison.mismatch, NO_MATCH, is_far & !is_excused);
}

// Follows a point from one start, and checks the match by a round trip if there is one. `guess` is
// a displacement. All legs go through one copy of `follow`, which keeps the kernel quick to compile.
fn attempt(origin: vec2<i32>, guess: vec2<i32>, uses_guess: bool) -> Leg {
    var kept: Leg;
    var outward_mismatch = 0u;
    var outward_step = 0u;
    for (var way = OUTWARD; ; way++) {
        is_swapped = REPEATS == 1u && way == HOMEWARD;
        let is_polish = HAS_BLOCKS && way == POLISH;
        let from_block = HAS_BLOCKS && !uses_guess;
        let point = select(origin, kept.end, way == HOMEWARD);
        let motion_step = step_near(nearest(point), way);
        var start = select(vec2(0), select(guess, -guess, way == HOMEWARD), uses_guess);
        if is_polish {
            start = kept.end - origin;
        } else if from_block {
            start = block_vector(nearest(point), way);
        }
        let leg = follow(point, start, select(params.top_level, 0u, is_polish | from_block), is_polish);
        let mismatch = mismatch_of(leg, leg.end - point - start, uses_guess);

        if way == OUTWARD {
            kept = leg;
            outward_mismatch = mismatch;
            outward_step = motion_step;
            way += 1u - params.has_round_trip;
        } else if way == HOMEWARD {
            let is_occluding = max(outward_step, motion_step) >= OCCLUDING_STEP;
            let is_alike = (outward_mismatch + mismatch < MAX_TOTAL_MISMATCH)
                & (!is_occluding | (max(outward_mismatch, mismatch) < MAX_OCCLUDING_MISMATCH));
            if !is_alike || length_squared(leg.end - origin) > params.round_trip_squared {
                kept = Leg(kept.end, INCONSISTENT, Comparison());
            }
        } else if leg.status == TRACKED && length_squared(leg.end - kept.end) <= MAX_POLISH * MAX_POLISH {
            kept = leg;
        }
        let is_polished = HAS_BLOCKS && (outward_mismatch < CLOSE_MISMATCH || outward_step < UNEVEN_STEP);
        if REPEATS == 0u || way == select(HOMEWARD, POLISH, is_polished) || kept.status != TRACKED {
            break;
        }
    }
    return kept;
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
    let origin = from_point(given.xy);
    let expected = from_point(given.zw);
    let has_guess = is_finite(given.zw);
    var record = vec4(given.xy, 0u, OUT_OF_FRAME);
    if is_finite(given.xy) & is_inside(origin, params.levels[0]) {
        var uses_guess = has_guess & (params.both_starts == 0u);
        var kept: Leg;
        for (var start = 0u; ; start++) {
            let found = attempt(origin, expected - origin, uses_guess);
            if start == 0u || wins(found, kept) {
                kept = found;
            }
            if REPEATS == 0u || uses_guess || !has_guess || agrees(kept, expected) {
                break;
            }
            uses_guess = true;
        }
        let error = f32(kept.comparison.error) * (1.0 / f32(ONE));
        record = vec4(to_point(kept.end), bitcast<u32>(error), kept.status);
    }
    return record;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = (params.first_row + group.y) * GROUPS_PER_ROW + group.x;
    if index < params.capacity {
        prepare_lane(thread);
        let record = track(point_and_guess(index));
        if thread == 0u {
            tracks[index] = record;
        }
    }
}

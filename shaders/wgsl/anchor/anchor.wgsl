// Refines each tracked point against its anchor, one workgroup a point.
//
// Points change slots as others are lost. So the state has two halves of anchors, and each frame
// copies a point's anchor from its old slot in one half to its present slot in the other. An anchor
// is an AnchorHeader, then its pixels.

@group(0) @binding(1) var<storage, read> previous_frame: array<u32>;
@group(0) @binding(2) var<storage, read> frame: array<u32>;
// The bits of each TrackRecord.
@group(0) @binding(3) var<storage, read_write> tracks: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> state: array<u32>;

struct Task {
    anchor: AnchorHeader,
    // Where tracking put the point.
    tracked: vec2<i32>,
    // The pixel of the previous frame that a new anchor is centred on.
    centre: vec2<i32>,
    // The first words of the anchor in the frame before, and in this one.
    old_words: u32,
    new_words: u32,
    is_tracked: u32,
    has_anchor: u32,
}

var<workgroup> shared_task: Task;

fn load_four(first: u32) -> vec4<i32> {
    return bitcast<vec4<i32>>(vec4(state[first], state[first + 1u], state[first + 2u], state[first + 3u]));
}

fn store_four(first: u32, values: vec4<i32>) {
    for (var index = 0u; index < 4u; index++) {
        state[first + index] = bitcast<u32>(values[index]);
    }
}

fn load_header(first: u32) -> AnchorHeader {
    let rest = bitcast<vec4<u32>>(load_four(first + 4u));
    return AnchorHeader(load_four(first), rest.x, rest.y, rest.z, rest.w);
}

fn store_header(first: u32, anchor: AnchorHeader) {
    store_four(first, anchor.warp);
    store_four(first + 4u, bitcast<vec4<i32>>(vec4(anchor.offset, anchor.misses, anchor.age, anchor.is_kept)));
}

// The words of an AnchorRecord.
fn report(slot: u32, anchor: AnchorHeader, correlation: i32) {
    let first = params.state.anchor_records + RECORD_WORDS * slot;
    store_four(first, anchor.warp);
    store_four(first + 4u, vec4(correlation, bitcast<i32>(anchor.age), i32(anchor.age > 0u && anchor.misses == 0u), 0));
}

fn anchor_words(half_index: u32, slot: u32) -> u32 {
    return params.state.anchors + (half_index * params.room + slot) * (HEADER_WORDS + PIXEL_WORDS);
}

fn find_task(slot: u32) -> Task {
    var task: Task;
    if slot >= state[params.state.live_count] || tracks[slot].w != TRACKED {
        return task;
    }
    let half_index = state[params.state.anchor_half];
    let origin = state[params.state.origins + slot];
    task.is_tracked = 1u;
    task.tracked = from_point(tracks[slot].xy);
    task.new_words = anchor_words(half_index, slot);
    if origin != NO_SLOT {
        task.old_words = anchor_words(1u - half_index, origin);
        task.anchor = load_header(task.old_words);
    }
    task.has_anchor = 1u;
    if task.anchor.is_kept == 0u {
        let point = from_point(vec2(state[point_word(slot)], state[point_word(slot) + 1u]));
        task.centre = nearest(point);
        task.anchor = AnchorHeader(IDENTITY, pack_vector(point - task.centre * ONE), 0u, 0u, 0u);
        task.has_anchor = u32(is_inset(task.centre * ONE, vec2(i32(RADIUS) * ONE), params.frame));
    }
    return task;
}

// One word of a new anchor's pixels.
fn fresh_word(centre: vec2<i32>, index: u32) -> u32 {
    let first = centre - i32(RADIUS + 1u) + vec2<i32>(vec2(index % ROW_WORDS * 4u, index / ROW_WORDS));
    var word = 0u;
    for (var column = 0u; column < 4u; column++) {
        let pixel = nearest_on(first + vec2(i32(column), 0), params.frame);
        word |= byte_of(previous_frame[word_of_pixel(pixel, params.frame)], pixel.x) << (8u * column);
    }
    return word;
}

fn carry_pixels(task: Task, thread: u32) {
    for (var index = thread; index < PIXEL_WORDS; index += THREADS) {
        var word: u32;
        if task.anchor.is_kept != 0u {
            word = state[task.old_words + HEADER_WORDS + index];
        } else {
            word = fresh_word(task.centre, index);
        }
        pixel_words[index] = word;
        state[task.new_words + HEADER_WORDS + index] = word;
    }
}

// The tracked place's weight against the fit's, from 0 to ONE. The twin explains the two errors.
fn tracking_weight(correlation: i32, warp: vec4<i32>, age: u32) -> i32 {
    let fit_error = u32(ONE - correlation);
    let change = warp_change(warp) * CHANGE_FRAMES / max(age, MIN_CHANGE_AGE);
    let tracking_error = STEADY_TRACKING_ERROR + ((change * change) >> FRACTION_BITS);
    return i32((fit_error << FRACTION_BITS) / (fit_error + tracking_error));
}

// Holds barriers.
fn refine(slot: u32, task: Task) {
    var anchor = task.anchor;
    let offset = unpack_vector(anchor.offset);
    var warp = anchor.warp;
    var centre = task.tracked - apply_warp(warp, offset);
    var view: View;
    for (var steps = 0u; ; steps++) {
        view = view_at(centre, warp);
        if steps == STEPS {
            break;
        }
        let change = step_towards(view);
        warp = undoing(warp, vec4(change[2], change[3], change[4], change[5]));
        centre -= apply_warp(warp, vec2(change[0], change[1]));
    }
    if lane != 0u {
        return;
    }

    let fit = centre + apply_warp(warp, offset);
    let correlation = correlation_with(view);
    let lag = nearest((task.tracked - fit) * tracking_weight(correlation, warp, anchor.age));
    let point = fit + clamp(lag, vec2(-i32(MAX_LAG)), vec2(i32(MAX_LAG)));
    let inset = warp_at(abs(warp), vec2(i32(RADIUS))) - i32(MAX_OVERHANG);
    anchor.misses++;
    if correlation >= i32(MIN_CORRELATION)
        && length_squared(fit - task.tracked) <= MAX_JUMP * MAX_JUMP
        && is_inset(centre, inset, params.frame)
        && is_inside(point, params.frame)
    {
        anchor.warp = warp;
        anchor.misses = 0u;
        tracks[slot] = vec4(to_point(point), tracks[slot].zw);
    }
    anchor.age = one_older(anchor.age);
    anchor.is_kept = u32(anchor.misses < MAX_MISSES && !is_overstretched(anchor.warp));
    store_header(task.new_words, anchor);
    report(slot, anchor, correlation);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = group.y * GROUPS_PER_ROW + group.x;
    if thread == 0u {
        shared_task = find_task(slot);
    }
    let task = workgroupUniformLoad(&shared_task);
    if task.has_anchor != 0u {
        carry_pixels(task, thread);
        prepare_lane(thread);
        prepare_patch();
        refine(slot, task);
    } else if task.is_tracked != 0u && thread == 0u {
        store_header(task.new_words, task.anchor);
        report(slot, task.anchor, 0);
    }
}

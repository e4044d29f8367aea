// Pyramidal Lucas-Kanade: a workgroup takes one point through every level, one way.
//
// A method adds the struct Source, new_source, expose, exposed_template and compare. What steers a
// loop travels in values, since compilers take private variables to differ between lanes.

@group(0) @binding(0) var<uniform> params: TrackParams;

struct Comparison {
    // In grey levels, with FRACTION_BITS fractional bits.
    error: u32,
    // The error in units of the window's contrast over MISMATCH_UNIT. The classic method gives 0.
    mismatch: u32,
}

// Where a point was followed to.
struct Leg {
    end: vec2<i32>,
    status: u32,
    comparison: Comparison,
}

// The top-left sample of the source window around `centre`, with `bits` fractional bits.
fn window_corner(centre: vec2<i32>, bits: u32) -> vec2<i32> {
    return rounded(centre - vec2<i32>(params.window - 1u) * (ONE / 2), bits);
}

// The windows are compared only if the leg `is_judged`.
fn follow(point: vec2<i32>, first_flow: vec2<i32>, top_level: u32, is_polish: bool, is_judged: bool) -> Leg {
    // The robust method finds and judges a match on whole pixels, which interpolation has not blurred.
    let corner_bits = select(SOURCE_FRACTION_BITS, 0u, HAS_BLOCKS && !is_polish);
    var flow = first_flow;
    var source: Source;
    for (var index = i32(top_level); index >= 0; index--) {
        let level = params.levels[index];
        let scale = vec2(u32(index));
        let corner = window_corner(point >> scale, corner_bits);
        let start = corner + (flow >> scale);
        source = new_source(level, corner);
        if source.system.is_textured {
            var end = start;
            for (var passes = 1u; ; passes++) {
                source = expose(source, level, end);
                end = descend(exposed_template(source), end, level);
                if !is_polish || passes == POLISH_PASSES {
                    break;
                }
            }
            flow = within(flow + (within(end - start, REACH >> scale.x) << scale), REACH);
        }
    }
    var leg = Leg(point + flow, TEXTURELESS, Comparison(0u, select(NO_MATCH, 0u, source.system.is_textured)));
    if source.system.is_textured {
        leg.status = select(OUT_OF_FRAME, TRACKED, is_inside(leg.end, params.levels[0]));
    }
    if leg.status == TRACKED && is_judged {
        let corner = window_corner(point, corner_bits);
        leg.comparison = compare(source, corner, corner + flow);
    }
    return leg;
}

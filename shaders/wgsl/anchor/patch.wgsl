// The per-pixel work on an anchor, and on its view in the frame. A lane has four pixels of one row,
// and holds zero for those past the patch. The twin's patch.rs explains the scales.

const SIDE = 2u * RADIUS + 1u;
const AREA = i32(SIDE * SIDE);

// The patch and the pixel around it that its gradients need, in rows of ROW_WORDS.
var<workgroup> pixel_words: array<u32, PIXEL_WORDS>;
var<workgroup> matrix_sums: array<atomic<i32>, TRIANGLE>;

var<private> lane: u32;
// This lane's pixels, from the centre.
var<private> columns: vec4<i32>;
var<private> own_row: i32;
// All ones where they are in the patch.
var<private> inside: vec4<i32>;

// The anchor's greys less their mean; what rounding left of their sum; and their length.
var<private> greys: vec4<i32>;
var<private> greys_leftover: i32;
var<private> greys_norm: i32;
// How each unknown changes the greys, less what a gain and an offset could do as well.
var<private> jacobians: array<vec4<i32>, UNKNOWNS>;

// The frame's greys under a warped patch.
struct View {
    // Less their mean.
    greys: vec4<i32>,
    // The length of those, and at least 1.
    norm: i32,
    // The sum of their products with the anchor's.
    overlap: i32,
}

// Holds a barrier.
fn prepare_lane(thread: u32) {
    lane = thread;
    columns = i32(thread % 4u * 4u) + vec4(0, 1, 2, 3) - i32(RADIUS);
    own_row = i32(thread / 4u) - i32(RADIUS);
    inside = select(vec4(0), vec4(-1), max(columns, vec4(own_row)) <= vec4(i32(RADIUS)));
    if thread < TRIANGLE {
        atomicStore(&matrix_sums[thread], 0);
    }
    prepare_sums();
}

fn total(values: vec4<i32>) -> i32 {
    return values.x + values.y + values.z + values.w;
}

// The rounded product with a `factor` that has FRACTION_BITS fractional bits.
fn scale(values: vec4<i32>, factor: i32) -> vec4<i32> {
    return (values * factor + ONE / 2) >> vec4(FRACTION_BITS);
}

// `above / below` with FRACTION_BITS fractional bits, from the leading 16 bits of `below`.
fn ratio(above: vec4<i32>, below: i32) -> vec4<i32> {
    let dropped = max(bit_length(u32(below)), 16u) - 16u;
    let most = vec4(0x7fffffffi >> FRACTION_BITS);
    return (clamp(above >> vec4(dropped), -most, most) << vec4(FRACTION_BITS)) / max(below >> dropped, 1);
}

// This lane's pixels `down` - 1 rows lower: moved one to the left, as they are, and one to the right.
fn pixel_row(down: u32) -> array<vec4<i32>, 3> {
    let first = min(lane / 4u + down, SIDE + 1u) * ROW_WORDS + lane % 4u;
    let left = vec4<i32>(unpack4xU8(pixel_words[first]));
    let next = vec4<i32>(unpack4xU8(pixel_words[first + 1u]));
    return array(left, vec4(left.yzw, next.x), vec4(left.zw, next.xy));
}

fn scharr(before: vec4<i32>, middle: vec4<i32>, after: vec4<i32>) -> vec4<i32> {
    return ((3 * (before + after) + 10 * middle) >> vec4(5u - GREY_BITS)) & inside;
}

fn take_gradients() {
    let above = pixel_row(0u);
    let middle = pixel_row(1u);
    let below = pixel_row(2u);
    let along_x = scharr(above[2] - above[0], middle[2] - middle[0], below[2] - below[0]);
    let along_y = scharr(below[0] - above[0], below[1] - above[1], below[2] - above[2]);
    let lever = vec4(LEVER_BITS);
    greys = (middle[1] << vec4(GREY_BITS)) & inside;
    jacobians = array(
        along_x,
        along_y,
        (along_x * columns) >> lever,
        (along_x * own_row) >> lever,
        (along_y * columns) >> lever,
        (along_y * own_row) >> lever,
    );
}

// Over the patch, the sum of each Jacobian times `values`; then, in `y.z`, that of the greys.
fn project(values: vec4<i32>) -> Sums {
    return sum(Sums(
        vec4(dot(jacobians[0], values), dot(jacobians[1], values), dot(jacobians[2], values), dot(jacobians[3], values)),
        vec4(dot(jacobians[4], values), dot(jacobians[5], values), dot(greys, values), 0),
    ));
}

fn per_unknown(sums: Sums) -> array<i32, UNKNOWNS> {
    return array(sums.x.x, sums.x.y, sums.x.z, sums.x.w, sums.y.x, sums.y.y);
}

fn remove_offset_and_gain() {
    let sums = project(vec4(1));
    var means = per_unknown(Sums(sums.x / AREA, sums.y / AREA));
    let mean_grey = sums.y.z / AREA;
    greys = (greys - mean_grey) & inside;
    greys_leftover = sums.y.z - AREA * mean_grey;
    for (var k = 0u; k < UNKNOWNS; k++) {
        jacobians[k] = (jacobians[k] - means[k]) & inside;
    }

    let products = project(greys);
    let energy = products.y.z;
    var shares = per_unknown(Sums(ratio(products.x, energy), ratio(products.y, energy)));
    greys_norm = whole_root(energy);
    for (var k = 0u; k < UNKNOWNS; k++) {
        jacobians[k] -= scale(greys, shares[k]);
    }
}

// Readies the anchor in `pixel_words` for matching. Holds barriers.
fn prepare_patch() {
    take_gradients();
    remove_offset_and_gain();
    for (var row = 0u; row < UNKNOWNS; row++) {
        for (var column = 0u; column < UNKNOWNS; column++) {
            if column <= row {
                atomicAdd(&matrix_sums[entry(row, column)], dot(jacobians[row], jacobians[column]));
            }
        }
    }
    workgroupBarrier();
    for (var index = 0u; index < TRIANGLE; index++) {
        factors[index] = atomicLoad(&matrix_sums[index]);
    }
    factorise();
}

// Holds barriers.
fn view_at(centre: vec2<i32>, warp: vec4<i32>) -> View {
    let first = centre + warp_at(warp, vec2(columns.x, own_row));
    let across = warp.xz;
    let seen = inside & vec4(grey_at(first), grey_at(first + across), grey_at(first + 2 * across), grey_at(first + 3 * across));
    let sums = sum_four(vec4(total(seen), dot(seen, seen), dot(seen, greys), 0));
    let mean = sums.x / AREA;
    // The sum of squares may wrap, but what is left once the mean is out does not.
    let energy = sums.y - 2 * mean * sums.x + AREA * mean * mean;
    return View((seen - mean) & inside, max(whole_root(energy), 1), sums.z - mean * greys_leftover);
}

// The shift and the deformation that would make the patch look like `view`. Holds barriers.
fn step_towards(view: View) -> array<i32, UNKNOWNS> {
    let gain = (greys_norm << FRACTION_BITS) / view.norm;
    return solve(per_unknown(project(scale(view.greys, gain) - greys)));
}

fn correlation_with(view: View) -> i32 {
    return clamp(ratio(vec4(view.overlap), greys_norm * view.norm).x, -ONE, ONE);
}

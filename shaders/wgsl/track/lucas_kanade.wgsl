// The classic method: every pixel of the window counts alike, and points start from rest.

@group(0) @binding(3) var<storage, read> points: array<vec2<u32>>;

const HAS_BLOCKS = false;

struct Source {
    system: Template,
}

// The source window on the level at hand, which `compare` would otherwise load again.
var<private> source_pixels: Rows;

fn point_and_guess(index: u32) -> vec4<u32> {
    return read_point(index);
}

fn block_vector(pixel: vec2<i32>, way: u32) -> vec2<i32> {
    return vec2(0);
}

fn step_near(pixel: vec2<i32>, way: u32) -> u32 {
    return 0u;
}

// This tile's sums of xx, yy and xy.
fn gradient_products() -> vec3<i32> {
    var high = vec3(0);
    var middle = vec3(0);
    var low = vec3(0);
    for (var row = 0u; row < ROWS; row++) {
        let by_x_high = dot_each(gradients[row], gradients[row].x);
        let by_y_low = dot_each(gradients[row], gradients[row].w);
        let by_y_high = dot_each(gradients[row], gradients[row].z);
        high += vec3(by_x_high.x, by_y_high.z, by_x_high.z);
        middle += vec3(by_x_high.y, by_y_low.z, by_x_high.w + by_y_high.y);
        low += vec3(dot_i8(gradients[row].y, gradients[row].y), by_y_low.wy);
    }
    return 65536 * high + vec3(512, 512, 256) * middle + low;
}

fn new_source(level: Level, corner: vec2<i32>) -> Source {
    let surroundings = load_rows(false, level, whole(corner));
    var x = slopes_across(surroundings, corner);
    for (var row = 0u; row < ROWS; row++) {
        gradients[row] = split_bytes(x[row]).xyxy;
    }
    var y = slopes_down(surroundings, corner);
    let bytes = select(vec4(0u), vec4(255u) << vec4(0u, 8u, 16u, 24u), columns_on_frame(corner, level));
    let kept = bytes.x | bytes.y | bytes.z | bytes.w;
    for (var row = 0u; row < ROWS; row++) {
        gradients[row] = vec4(gradients[row].xy, split_bytes(y[row])) & vec4(select(0u, kept, row_on_frame(row, corner, level)));
    }
    source_pixels = without_rim(surroundings);
    let wanted = sums_within(cell_sums(source_pixels), fraction(corner));
    return Source(invert(gradient_products(), params.min_eigenvalue, wanted));
}

// This method takes the exposure to be constant.
fn expose(source: Source, level: Level, corner: vec2<i32>) -> Source {
    return source;
}

fn exposed_template(source: Source) -> Template {
    return source.system;
}

// The mean absolute difference between two windows of level 0.
fn compare(source: Source, source_corner: vec2<i32>, target_corner: vec2<i32>) -> Comparison {
    var theirs = load_rows(true, params.levels[0], whole(target_corner));
    var part = vec4(0);
    for (var row = 0u; row < ROWS; row++) {
        let differences = sample_row(theirs[row], theirs[row + 1u], target_corner)
            - sample_row(source_pixels[row], source_pixels[row + 1u], source_corner);
        part += i32(row_in_window(row)) * ((abs(differences) + 256) >> vec4(9u));
    }
    let total = sum_one(dot(select(vec4(0), part, columns_in_window()), vec4(1)));
    let area = params.window.x * params.window.y;
    let mean = (u32(total) * 128u + area / 2u) / area;
    return Comparison(mean, 0u);
}

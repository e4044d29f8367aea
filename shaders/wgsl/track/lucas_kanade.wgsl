// The classic method: every pixel of the window counts alike, and points start from rest.

@group(0) @binding(3) var<storage, read> points: array<vec2<u32>>;

const HAS_BLOCKS = false;

struct Source {
    system: Template,
}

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
    var found = take_gradients(surroundings, corner);
    let bytes = select(vec4(0u), vec4(255u) << vec4(0u, 8u, 16u, 24u), columns_on_frame(corner, level));
    let kept = bytes.x | bytes.y | bytes.z | bytes.w;
    for (var row = 0u; row < ROWS; row++) {
        gradients[row] = packed(found[row]) & vec4(select(0u, kept, row_on_frame(row, corner, level)));
    }
    let wanted = sums_within(cell_sums(without_rim(surroundings)), corner);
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
    var differences = array<vec4<i32>, ROWS>();
    // Both windows go through one copy of the loads, which spares NVIDIA's compiler 0.2 s. The count
    // is 2, and not a constant so that the loop stays rolled.
    for (var side = 0u; side < min(2u, params.window.x); side++) {
        is_swapped = !is_swapped;
        let corner = select(source_corner, target_corner, side == 1u);
        var rows = load_rows(true, params.levels[0], whole(corner));
        for (var row = 0u; row < ROWS; row++) {
            differences[row] = sample_row(rows[row], rows[row + 1u], corner) - differences[row];
        }
    }
    var part = vec4(0);
    for (var row = 0u; row < ROWS; row++) {
        part += select(vec4(0), (abs(differences[row]) + 256) >> vec4(9u), row_in_window(row));
    }
    let total = sum_one(dot(select(vec4(0), part, columns_in_window()), vec4(1)));
    let area = params.window.x * params.window.y;
    let mean = (u32(total) * 128u + area / 2u) / area;
    return Comparison(mean, 0u);
}

// A cell's eight sides, in two halves of four lanes: the straight ones and the diagonal ones, each in
// the order of `around`.

// Four vectors, a lane each.
struct Vectors {
    xs: vec4<i32>,
    ys: vec4<i32>,
}

// Four neighbours, and what a pixel of disagreement with each costs.
struct Pulls {
    vectors: Vectors,
    weights: vec4<i32>,
}

// A number for each side.
struct BySide {
    straight: vec4<u32>,
    diagonal: vec4<u32>,
}

fn pack_four(vectors: Vectors) -> vec4<u32> {
    return (bitcast<vec4<u32>>(vectors.xs) & vec4(0xffffu)) | (bitcast<vec4<u32>>(vectors.ys) << vec4(16u));
}

fn unpack_four(words: vec4<u32>) -> Vectors {
    return Vectors(bitcast<vec4<i32>>(words << vec4(16u)) >> vec4(16u), bitcast<vec4<i32>>(words) >> vec4(16u));
}

fn four_vectors(a: vec2<i32>, b: vec2<i32>, c: vec2<i32>, d: vec2<i32>) -> Vectors {
    return Vectors(vec4(a.x, b.x, c.x, d.x), vec4(a.y, b.y, c.y, d.y));
}

fn four_steps(half: u32) -> Vectors {
    return Vectors(
        select(vec4(1, -1, 0, 0), vec4(1, -1, 1, -1), half == 1u),
        select(vec4(0, 0, 1, -1), vec4(1, -1, -1, 1), half == 1u),
    );
}

// Where the steps to half of the sides lead from `start`.
fn stepped(start: vec2<i32>, half: u32) -> Vectors {
    return Vectors(start.x + four_steps(half).xs, start.y + four_steps(half).ys);
}

fn distances(vectors: Vectors, vector: vec2<i32>) -> vec4<i32> {
    return abs(vectors.xs - vector.x) + abs(vectors.ys - vector.y);
}

fn pull_cost(pulls: Pulls, vector: vec2<i32>) -> u32 {
    return u32(dot(min(distances(pulls.vectors, vector), vec4(i32(MAX_DISAGREEMENT))), pulls.weights));
}

// The same for four vectors.
fn pull_costs(pulls: Pulls, vectors: Vectors) -> vec4<u32> {
    let xs = vectors.xs;
    let ys = vectors.ys;
    return vec4(pull_cost(pulls, vec2(xs.x, ys.x)), pull_cost(pulls, vec2(xs.y, ys.y)), pull_cost(pulls, vec2(xs.z, ys.z)), pull_cost(pulls, vec2(xs.w, ys.w)));
}

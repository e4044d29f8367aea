// The buffer `cells`: the moment's phase and bends, and then planes with a word for each cell. They
// are both ends of both directions' paths, every candidate's error, and every candidate's weight.

const STILL = CANDIDATES - 1u;
// Positions in one step of a field's vector.
const POSITIONS = 1i << (POSITION_BITS - FIELD_BITS);

fn plane_start(plane: u32) -> u32 {
    return HEADER_WORDS + plane * params.grid.x * params.grid.y;
}

fn ends_start(direction: u32, end: u32) -> u32 {
    return plane_start(2u * direction + end);
}

fn errors_start(candidate: u32) -> u32 {
    return plane_start(4u + candidate);
}

fn weights_start(candidate: u32) -> u32 {
    return plane_start(4u + CANDIDATES + candidate);
}

// From a cell to the one whose path a candidate is. The candidate's lowest bit is the direction.
fn candidate_step(candidate: u32) -> vec2<i32> {
    let way = vec2(candidate >> 1u);
    return (vec2<i32>(way == vec2(1u, 3u)) - vec2<i32>(way == vec2(2u, 4u))) * i32(CANDIDATE_REACH);
}

// Whether a position lies on the plane's pixels.
fn is_inside(position: vec2<i32>) -> bool {
    return all(bitcast<vec2<u32>>(position + (1i << (POSITION_BITS - 1u))) < (params.plane.size << vec2(POSITION_BITS)));
}

// The cells by which crowding is judged: see CrowdRules. A cell's word is the complement of the
// slot of its oldest point, and 0 between frames.

// From the frame's outer corner, with CROWD_BITS fractional bits.
fn crowd_place(point: vec2<u32>) -> vec2<u32> {
    return vec2<u32>(from_point(point) + ONE / 2) >> vec2(FRACTION_BITS - CROWD_BITS);
}

fn cell_word(cell: vec2<u32>) -> u32 {
    return params.state.cells + cell.y * params.cells.x + cell.x;
}

fn own_cell_word(point: vec2<u32>) -> u32 {
    return cell_word(crowd_place(point) / params.cell_side);
}

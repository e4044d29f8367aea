// The record of a cell: its candidate models, and what its pixels have picked. The shader declares
// `cells`, which holds direction 0's records, row after row, then direction 1's.

@group(0) @binding(0) var<uniform> params: FlowParams;

const SIDE: i32 = i32(CELL);

// A record's words. The models come first, at three words each.
// The number of models in the lowest byte, and the penalty of each after the first in the others.
const COUNT_WORD: u32 = 12u;
const DOUBT_WORD: u32 = 13u;
// For each row, two bits a pixel from the lowest up: the index of its model.
const PICK_WORDS: u32 = 16u;
// For each row those picks again, then from bit 16 up whether each is confirmed.
const VOTE_WORDS: u32 = 24u;

fn record_of(direction: u32, place: vec2<i32>) -> u32 {
    return RECORD_WORDS * cell_index(direction, place, params.grid);
}

fn cell_of(pixel: vec2<i32>) -> vec2<i32> {
    return pixel >> vec2(firstTrailingBit(CELL));
}

fn in_cell(pixel: vec2<i32>) -> vec2<u32> {
    return bitcast<vec2<u32>>(pixel) % CELL;
}

fn model_count(record: u32) -> u32 {
    return cells[record + COUNT_WORD] & 0xffu;
}

fn load_model(record: u32, slot: u32) -> Affine {
    let word = record + 3u * slot;
    return unpack_model(vec3(cells[word], cells[word + 1u], cells[word + 2u]));
}

// The vector, in 1/64 px, that a model of the cell at `place` gives any pixel.
fn vector_at(model: Affine, place: vec2<i32>, pixel: vec2<i32>) -> vec2<i32> {
    // The cell's middle lies between pixels, so the offset is in halves and the change in 1/512 px.
    let offset = 2 * (pixel - place * SIDE) - (SIDE - 1);
    return model.vector + round_off(change_over(model.gradient, offset), GRADIENT_BITS + 1u - VECTOR_BITS);
}

// The whole pixel that `vector` takes `pixel` to.
fn destination(pixel: vec2<i32>, vector: vec2<i32>) -> vec2<i32> {
    return pixel + round_off(vector, VECTOR_BITS);
}

// The vector that `pixel` gets from the model that `picker` has picked, by its row's word of picks.
fn picked(record: u32, picks: u32, picker: vec2<i32>, pixel: vec2<i32>) -> vec2<i32> {
    return vector_at(load_model(record, (picks >> (2u * in_cell(picker).x)) & 3u), cell_of(picker), pixel);
}

// How far from `pixel` it ends, going along `vector` and back by the other frame's pick.
fn round_trip(pixel: vec2<i32>, vector: vec2<i32>) -> u32 {
    let there = within(destination(pixel, vector), params.codes.size);
    let record = record_of(1u - params.direction, cell_of(there));
    return city_length(vector + picked(record, cells[record + PICK_WORDS + in_cell(there).y], there, there));
}

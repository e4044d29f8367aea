// A weighted vector median of the models that 3x3 pixels around a pixel have picked.

const TAPS: u32 = 9u;

// What one tap says of the pixel, and how much that counts.
struct Tap {
    vector: vec2<i32>,
    weight: u32,
}

fn grey_at(pixel: vec2<i32>) -> i32 {
    let at = vec2<u32>(pixel);
    return i32((pyramid[at.y * params.grey_stride + at.x / 4u] >> (8u * (at.x % 4u))) & 0xffu);
}

// Taps beyond the frame are its nearest pixels.
fn load_tap(pixel: vec2<i32>, grey: i32, index: u32) -> Tap {
    let offset = (vec2<i32>(vec2(index % 3u, index / 3u)) - 1) * i32(MEDIAN_STEP);
    let picker = within(pixel + offset, params.codes.size);
    let record = record_of(params.direction, cell_of(picker));
    let votes = cells[record + VOTE_WORDS + in_cell(picker).y];
    let full = select(TAP_WEIGHT, CONFIRMED_TAP_WEIGHT, ((votes >> (16u + in_cell(picker).x)) & 1u) == 1u);
    let halvings = u32(abs(grey_at(picker) - grey)) / TAP_GREY_STEP;
    return Tap(picked(record, votes, picker, pixel), full >> min(halvings, 31u));
}

fn median(pixel: vec2<i32>) -> vec2<i32> {
    let grey = grey_at(within(pixel, params.codes.size));
    var taps: array<Tap, TAPS>;
    for (var index = 0u; index < TAPS; index++) {
        taps[index] = load_tap(pixel, grey, index);
    }

    // The first of the taps whose weighted distances to the others have the least sum.
    var sums = array<u32, TAPS>();
    var least = 0xffffffffu;
    var central = vec2(0);
    for (var one = 0u; one < TAPS; one++) {
        for (var other = 0u; other < TAPS; other++) {
            if other > one {
                let gap = min(city_length(taps[one].vector - taps[other].vector), MAX_TAP_DISTANCE);
                sums[one] += gap * taps[other].weight;
                sums[other] += gap * taps[one].weight;
            }
        }
        central = select(central, taps[one].vector, sums[one] < least);
        least = min(least, sums[one]);
    }

    // Each of the eight others that is on its surface draws it an eighth of the way.
    var pulls = vec2(0);
    for (var index = 0u; index < TAPS; index++) {
        let pull = taps[index].vector - central;
        pulls += select(vec2(0), pull, city_length(pull) < SAME_SURFACE);
    }
    return central + round_off(pulls, 3u);
}

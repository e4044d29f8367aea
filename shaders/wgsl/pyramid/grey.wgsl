// What the two loading shaders make of stored samples.

fn pixels_per_word() -> u32 {
    return select(4u, 2u, params.copied_bytes == 2u);
}

// A stored sample as number `index` of a plane's word.
fn copied(stored: u32, index: u32) -> u32 {
    return (stored >> params.grey.shift) << (8u * params.copied_bytes * index);
}

// From a pixel's first three stored samples to its 8-bit grey, as `GreyMap` does on the host.
fn grey_of(stored: vec3<u32>) -> u32 {
    let map = params.grey;
    let above_black = max(stored >> vec3(map.shift), vec3(map.black)) - map.black;
    let levels = (min(above_black, vec3(map.span)) * map.gain + map.rounding) >> vec3(GAIN_BITS);
    let shares = levels * map.weights.xyz;
    return (shares.x + shares.y + shares.z + 128u) >> 8u;
}

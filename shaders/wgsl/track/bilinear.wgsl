// Reading the buffer `frame`, laid out as `params.frame`, at any position.

fn frame_pixel(pixel: vec2<u32>) -> i32 {
    return i32(byte_of(frame[word_of_pixel(pixel, params.frame)], pixel.x));
}

fn mix_greys(first: i32, second: i32, along: i32) -> i32 {
    return (first << SAMPLE_FRACTION_BITS) + (second - first) * along;
}

// The grey at `position`, with GREY_BITS fractional bits. Past the frame, its edge repeats.
fn grey_at(position: vec2<i32>) -> i32 {
    let dropped_bits = 2u * SAMPLE_FRACTION_BITS - GREY_BITS;
    let at = clamp(position, vec2(0), last_pixel(params.frame) * ONE);
    let near = vec2<u32>(whole(at));
    let far = nearest_on(whole(at) + 1, params.frame);
    let along = rounded_fraction(at, SAMPLE_FRACTION_BITS);
    let above = mix_greys(frame_pixel(near), frame_pixel(vec2(far.x, near.y)), along.x);
    let below = mix_greys(frame_pixel(vec2(near.x, far.y)), frame_pixel(far), along.x);
    return (mix_greys(above, below, along.y) + (1i << (dropped_bits - 1u))) >> dropped_bits;
}

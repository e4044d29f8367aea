// Where points may be. It reads the buffer `mask`, and `frame`, `margin` and `has_mask` of `params`.

fn is_usable(position: vec2<i32>) -> bool {
    let pixel = nearest_on(nearest(position), params.frame);
    let is_shown = params.has_mask == 0u || byte_of(mask[word_of_pixel(pixel, params.frame)], pixel.x) != 0u;
    return is_shown & (params.margin == 0u || is_inset(position, vec2(i32(params.margin) * ONE), params.frame));
}

// Which squares hold a candidate that may be chosen. The kernel provides `load_scratch`.

// What a score must exceed: `(best * quality) >> 24`, in halves of 12 bits.
fn quality_threshold() -> u32 {
    let best = load_scratch(BEST_SCORE);
    let a = vec2(best >> 12u, best & 0xfffu);
    let b = vec2(params.quality >> 12u, params.quality & 0xfffu);
    return a.x * b.x + ((a.x * b.y + a.y * b.x + ((a.y * b.y) >> 12u)) >> 12u);
}

// The pixel of the local maximum that a square's word stands for.
fn peak_pixel(square: vec2<u32>, word: u32) -> vec2<u32> {
    return 2u * square + (vec2(word, word >> 1u) & vec2(1u));
}

// Whether a pixel is too near a live point.
fn is_covered(pixel: vec2<u32>) -> bool {
    let at = divide(pixel, params.patch_reciprocal);
    return (load_scratch(covered_word(at.x, at.y)) & (1u << (at.x & 31u))) != 0u;
}

// What the metrics that transform a difference share.

alias Prepared = vec4<u32>;

// Less 128, for the signed dot product.
fn prepare(tile: vec4<u32>) -> Prepared {
    return tile ^ vec4(0x80808080u);
}

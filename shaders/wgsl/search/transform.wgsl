// What the metrics that transform a difference share. Each gives `along`, its transform of one row.

alias Prepared = vec4<u32>;

// Less 128, for the signed dot product.
fn prepare(tile: vec4<u32>) -> Prepared {
    return tile ^ vec4(0x80808080u);
}

// The difference between two tiles, with each row transformed.
fn rows_along(a: Prepared, tile: vec4<u32>) -> array<vec4<i32>, 4> {
    let b = prepare(tile);
    return array(along(b.x) - along(a.x), along(b.y) - along(a.y), along(b.z) - along(a.z), along(b.w) - along(a.w));
}

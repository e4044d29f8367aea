// The linear part of an affine warp: a 2x2 matrix, row by row, with FRACTION_BITS fractional bits.

const IDENTITY = vec4(ONE, 0, 0, ONE);

// The image of an offset of whole pixels.
fn warp_at(warp: vec4<i32>, offset: vec2<i32>) -> vec2<i32> {
    return warp.xz * offset.x + warp.yw * offset.y;
}

// The image of a displacement of a few pixels.
fn apply_warp(warp: vec4<i32>, displacement: vec2<i32>) -> vec2<i32> {
    return nearest(warp_at(warp, displacement));
}

// `warp` after the inverse of a small `deformation`, to first order, which needs no division.
fn undoing(warp: vec4<i32>, deformation: vec4<i32>) -> vec4<i32> {
    let bits = FRACTION_BITS + LEVER_BITS;
    let product = warp.xxzz * deformation.xyxy + warp.yyww * deformation.zwzw;
    let most = vec4(i32(MAX_WARP_ENTRY));
    return clamp(warp - ((product + (1i << (bits - 1u))) >> vec4(bits)), -most, most);
}

// The largest difference between an entry and the identity's.
fn warp_change(warp: vec4<i32>) -> u32 {
    let changes = abs(warp - IDENTITY);
    return u32(max(max(changes.x, changes.y), max(changes.z, changes.w)));
}

// The whole part of the root of a value under 2^31. The float's estimate is at most one off.
fn whole_root(value: i32) -> i32 {
    let square = u32(value);
    let root = u32(sqrt(f32(square)));
    return i32(root + u32((root + 1u) * (root + 1u) <= square) - u32(root * root > square));
}

// The singular values are half the sum and half the difference of two lengths: those of the part
// that turns and scales, and of the part that shears.
fn is_overstretched(warp: vec4<i32>) -> bool {
    let turning = vec2(warp.x + warp.w, warp.z - warp.y);
    let shearing = vec2(warp.x - warp.w, warp.z + warp.y);
    let turn = whole_root(dot(turning, turning));
    let shear = whole_root(dot(shearing, shearing));
    let most = i32(MAX_STRETCH);
    return (turn + shear > 2 * ONE * most) | ((turn - shear) * most < 2 * ONE);
}

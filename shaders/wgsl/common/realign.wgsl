// Four packed pixels from any column, out of the two neighbouring words that hold them.

// The four bytes that start `skip` bytes, 0 to 3, into `left`. The product stands for a left shift
// that must give zero when nothing is skipped, which a shift by 32 would not.
fn realign(left: u32, right: u32, skip: u32) -> u32 {
    return (left >> (8u * skip)) + right * (256u << (24u - 8u * skip));
}

// The same for four rows.
fn realign_rows(left: vec4<u32>, right: vec4<u32>, skip: u32) -> vec4<u32> {
    return vec4(
        realign(left.x, right.x, skip),
        realign(left.y, right.y, skip),
        realign(left.z, right.z, skip),
        realign(left.w, right.w, skip),
    );
}

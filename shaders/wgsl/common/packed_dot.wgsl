// Dot products of four packed bytes. Kernels call these, and never the built-ins.
//
// For Metal, naga declares a copy of each of a built-in's arguments, named after the value. A value
// that is in two products of one block is then declared twice, and does not compile. In a function
// of its own, each is declared once.

fn dot_u8(a: u32, b: u32) -> u32 {
    return dot4U8Packed(a, b);
}

fn dot_i8(a: u32, b: u32) -> i32 {
    return dot4I8Packed(a, b);
}

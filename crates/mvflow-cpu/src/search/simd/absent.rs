//! For processors with no SAD kernels. No [`Simd`](super::Simd) can be made, so none is called.

use super::{LANES, Patch, STRIP};

pub(super) unsafe fn sad<const W: usize, const H: usize>(
    _: &Patch<W, H>,
    _: *const u8,
    _: usize,
) -> u32 {
    unreachable!()
}

pub(super) unsafe fn blended_sad<const W: usize, const H: usize, const PAIRS: usize>(
    _: &Patch<W, H>,
    _: *const u8,
    _: usize,
    _: usize,
    _: [[u8; 2]; PAIRS],
) -> u32 {
    unreachable!()
}

pub(super) unsafe fn sads_across<const N: usize>(
    _: &Patch<N, N>,
    _: *const u8,
    _: usize,
) -> [u16; STRIP] {
    unreachable!()
}

pub(super) unsafe fn ring_sads(
    _: &Patch<8, 8>,
    _: *const u8,
    _: usize,
    _: [[i32; 3]; 2],
) -> Option<[u32; LANES]> {
    unreachable!()
}

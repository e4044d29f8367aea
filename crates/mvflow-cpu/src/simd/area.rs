//! A rectangle of bytes whose bounds are checked once, for all the loads from it. Checking each load
//! makes the true-motion search 3% slower.

use super::{Bytes, Simd, arch};

#[derive(Clone, Copy)]
pub(crate) struct Area<'a> {
    /// From the top left byte to the bottom right one.
    bytes: &'a [u8],
    stride: usize,
    width: usize,
    height: usize,
}

impl Simd {
    /// The rectangle whose rows start at `first`, `stride` apart.
    ///
    /// # Panics
    /// If it is empty or out of bounds.
    #[inline(always)]
    pub fn area(self, bytes: &[u8], first: u32, stride: u32, [width, height]: [u8; 2]) -> Area<'_> {
        assert!(width > 0 && height > 0);
        let end = u64::from(first) + u64::from(height - 1) * u64::from(stride) + u64::from(width);
        assert!(end <= bytes.len() as u64);
        Area {
            bytes: &bytes[first as usize..end as usize],
            stride: stride as usize,
            width: width.into(),
            height: height.into(),
        }
    }
}

impl Area<'_> {
    /// As many runs of `WIDTH` bytes as fill a register: that at `[x, y]`, and one on every `step`th
    /// row below it.
    ///
    /// # Panics
    /// If one leaves the rectangle. With constant arguments, that check costs nothing.
    #[inline(always)]
    pub fn runs<const WIDTH: usize>(self, [x, y]: [u8; 2], step: u8) -> Bytes {
        const { assert!(matches!(WIDTH, 8 | 16 | 32)) };
        let [x, y, step] = [x as usize, y as usize, step as usize];
        assert!(x + WIDTH <= self.width && y + (32 / WIDTH - 1) * step < self.height);
        // SAFETY: only a `Simd` makes an area, and the runs lie in the rectangle, which is in bounds.
        Bytes(unsafe {
            let first = self.bytes.as_ptr().add(y * self.stride + x);
            arch::runs::<WIDTH>(first, step.wrapping_mul(self.stride))
        })
    }
}

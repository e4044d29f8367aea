//! The largest input that mvflow accepts. Anything larger is refused before memory is allocated.

/// Pixels along either side of a frame.
pub const MAX_SIDE: u32 = 16_384;

/// Pixels in a frame. Its pyramid then fits the 128 MiB binding that every device offers.
pub const MAX_PIXELS: u64 = 1 << 26;

/// Points or corners in one call.
pub const MAX_POINTS: usize = 1_000_000;

/// Points in a video that are anchored. Their patches then fit the binding that every device offers.
pub const MAX_ANCHORED_POINTS: usize = 100_000;

/// Reductions in a pyramid. This many take the largest frame down to one pixel.
pub const MAX_REDUCTIONS: u32 = MAX_SIDE.ilog2();

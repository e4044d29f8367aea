//! What a warp's twin and its shader share.

/// A vector with a component of this many pixels or more is *unknown*, and moves nothing. No frame is
/// so large, and `.flo` files mark the pixels that have no flow with far more.
pub const UNKNOWN_PIXELS: u32 = 1 << 16;

/// The bits of that as a float. Shaders compare bits, since fast math may assume that there is no NaN.
pub const UNKNOWN_BITS: u32 = (UNKNOWN_PIXELS as f32).to_bits();

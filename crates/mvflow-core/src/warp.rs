//! What a warp's twin and its shader share.

use crate::frame::{POSITION_BITS, PlaneLayout};

/// A vector with a component of this many pixels or more is *unknown*, and moves nothing. No frame is
/// so large, and `.flo` files mark the pixels that have no flow with far more.
pub const UNKNOWN_PIXELS: u32 = 1 << 16;

/// The bits of that as a float. Shaders compare bits, since fast math may assume that there is no NaN.
pub const UNKNOWN_BITS: u32 = (UNKNOWN_PIXELS as f32).to_bits();

/// Fraction bits of an [`AffineMap`].
pub const MAP_BITS: u32 = 16;

/// Where one plane's samples are read: two rows that multiply (x, y, 1), with [`MAP_BITS`].
pub type AffineMap = [[i32; 3]; 2];

/// The map of `plane` under a `matrix` that takes the result's pixels to the source's.
pub fn plane_map(matrix: &[[f64; 3]; 2], plane: &PlaneLayout) -> AffineMap {
    let steps = plane.subsampling.map(|halvings| f64::from(1 << halvings));
    let origin = (plane.origin).map(|at| f64::from(at) / f64::from(1 << POSITION_BITS));
    [0, 1].map(|axis| {
        let [a, b, shift] = matrix[axis];
        let first = a * origin[0] + b * origin[1] + shift - origin[axis];
        [a * steps[0], b * steps[1], first]
            .map(|value| (value / steps[axis] * f64::from(1 << MAP_BITS)).round() as i32)
    })
}

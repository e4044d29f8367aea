//! Where a camera points.

use num_complex::Complex64;

use crate::analysis::CameraMotion;

/// Takes a point of one view to the same point of the scene in another. Points are x + iy from the
/// centre, as the picture is shown: in units of a pixel's height.
///
/// Its parts are the shift's x and y, the angle in radians, and the logarithm of the scale. They are
/// all zero for the same view, and each can be smoothed by itself.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pose(pub [f64; 4]);

impl Pose {
    /// From the frame before to the one that `camera` was measured on.
    pub fn of(camera: &CameraMotion) -> Self {
        let [dx, dy, angle, scale, aspect] = [
            camera.dx,
            camera.dy,
            camera.angle,
            camera.scale,
            camera.pixel_aspect,
        ]
        .map(f64::from);
        // No camera doubles its picture in one frame, and a wild fit must not overflow the path.
        Self([
            dx * aspect,
            dy,
            angle.to_radians(),
            libm::log(scale.clamp(0.5, 2.0)),
        ])
    }

    pub fn shift(self) -> Complex64 {
        Complex64::new(self.0[0], self.0[1])
    }

    /// The turn and the scale, as one factor.
    pub fn turn(self) -> Complex64 {
        let (sin, cos) = libm::sincos(self.0[2]);
        Complex64::new(cos, sin) * libm::exp(self.0[3])
    }

    /// `first`, and then this.
    pub fn after(self, first: Self) -> Self {
        let shift = self.turn() * first.shift() + self.shift();
        Self([
            shift.re,
            shift.im,
            self.0[2] + first.0[2],
            self.0[3] + first.0[3],
        ])
    }

    pub fn inverse(self) -> Self {
        let shift = -self.shift() / self.turn();
        Self([shift.re, shift.im, -self.0[2], -self.0[3]])
    }

    /// A `share` of the way from the same view to this one.
    pub fn scaled(self, share: f64) -> Self {
        Self(self.0.map(|part| part * share))
    }
}

//! A shot's smooth path and its zoom, settled one frame at a time from the frames ahead.

use num_complex::Complex64;

use super::StabiliseSettings;
use super::pose::Pose;
use super::smooth::{ORDER, smooth};
use crate::Size;
use crate::analysis::CameraMotion;

/// What speed, acceleration and jerk cost beside distance from the camera's own path, at 30 frames a
/// second. More is steadier, and needs more zoom.
const PENALTIES: [f64; ORDER] = [25.0, 1e4, 1e5];

/// With a tripod, only the frame's edge can move the view.
const TRIPOD_PENALTIES: [f64; ORDER] = [1e9, 1e10, 1e10];

/// Where the view leaves the frame, the camera's path weighs this much more, and the path is solved
/// again. Larger steps overshoot, and leave shake that there was room to remove.
const TIGHTENING: f64 = 1.2;

/// The most solutions for one frame. Weights are kept from frame to frame, so most need a few.
const MAX_ROUNDS: usize = 150;

/// The share of a zoom that is no longer needed that each frame gives up. More lets the picture breathe.
const ZOOM_RELEASE: f64 = 0.005;

/// How one frame is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The magnification.
    pub zoom: f64,
    /// From the result's pixels to the input's.
    pub matrix: [[f64; 3]; 2],
}

/// The path of one shot.
#[derive(Clone, Debug)]
pub struct Path {
    size: Size,
    settings: StabiliseSettings,
    /// The last few smooth views, in the coordinates of the last frame that was given.
    settled: Vec<Pose>,
    /// For that frame's successors.
    weights: Vec<f64>,
    zoom: Option<f64>,
}

impl Path {
    /// At the start of a shot, for valid settings.
    pub fn new(size: Size, settings: &StabiliseSettings) -> Self {
        Self {
            size,
            settings: settings.clone(),
            settled: Vec::new(),
            weights: Vec::new(),
            zoom: None,
        }
    }

    /// Settles the next frame. `cameras` are its motion and that of the shot's next frames.
    pub fn advance(&mut self, cameras: &[CameraMotion]) -> Framing {
        for pose in &mut self.settled {
            *pose = Pose::of(&cameras[0]).after(*pose);
        }
        let mut measured = vec![Pose::default()];
        for camera in &cameras[1..] {
            measured.push(measured[measured.len() - 1].after(Pose::of(camera).inverse()));
        }
        let corrections = self.corrections(&measured);
        let correction = self.fitted(corrections[0]);
        let zoom = self.next_zoom(&corrections);
        self.weights.remove(0);
        self.settled.push(correction);
        self.settled
            .drain(..self.settled.len().saturating_sub(ORDER));
        Framing {
            zoom,
            matrix: self.matrix(correction, zoom),
        }
    }

    /// From each frame's smooth view to its real one, all of which fit if that can be reached.
    fn corrections(&mut self, measured: &[Pose]) -> Vec<Pose> {
        self.weights.resize(measured.len(), 1.0);
        let mut corrections = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let path = smooth(&self.settled, measured, &self.weights, self.penalties());
            let views = path.into_iter().zip(measured);
            corrections = views
                .map(|(smooth, real)| real.inverse().after(smooth))
                .collect();
            let misfits: Vec<_> = (0..measured.len())
                .filter(|&at| !self.fits(corrections[at]))
                .collect();
            if misfits.is_empty() {
                break;
            }
            for at in misfits {
                // Far past the penalties, more weight changes nothing and could overflow.
                self.weights[at] = (self.weights[at] * TIGHTENING).min(1e15);
            }
        }
        corrections
    }

    fn penalties(&self) -> [f64; ORDER] {
        if self.settings.tripod {
            return TRIPOD_PENALTIES;
        }
        let pace = f64::from((self.settings.frame_rate / 30.0).clamp(0.5, 4.0));
        let squared = pace * pace;
        let [speed, acceleration, jerk] = PENALTIES;
        [
            speed * squared,
            acceleration * squared * squared,
            jerk * squared * squared * squared,
        ]
    }

    /// As much of `correction` as fits.
    fn fitted(&self, correction: Pose) -> Pose {
        let mut share = 0.0;
        for halvings in 0..20 {
            let more = (share + 1.0 / f64::from(1 << halvings)).min(1.0);
            if self.fits(correction.scaled(more)) {
                share = more;
            }
        }
        correction.scaled(share)
    }

    /// The zoom rises just fast enough for every frame ahead, and falls slowly.
    fn next_zoom(&mut self, corrections: &[Pose]) -> f64 {
        let most = f64::from(self.settings.max_zoom);
        let needs: Vec<_> = (corrections.iter())
            .map(|&correction| self.least_zoom(correction).min(most))
            .collect();
        let needed = needs.iter().copied().fold(1.0, f64::max);
        let zoom = self.zoom.unwrap_or(needed);
        let rises = (1..)
            .zip(&needs)
            .map(|(frames, need)| (need - zoom) / f64::from(frames));
        let step = match needed > zoom || self.settings.tripod {
            true => rises.fold(0.0, f64::max),
            false => ZOOM_RELEASE * (needed - zoom),
        };
        *self.zoom.insert(zoom + step)
    }

    fn fits(&self, correction: Pose) -> bool {
        self.least_zoom(correction) <= f64::from(self.settings.max_zoom)
    }

    /// The least zoom that keeps all four corners of the view in the frame.
    fn least_zoom(&self, correction: Pose) -> f64 {
        let width = f64::from(self.size.width) * f64::from(self.settings.pixel_aspect);
        let half = Complex64::new(width, self.size.height.into()) / 2.0;
        let (turn, shift) = (correction.turn(), correction.shift());
        let (cos, sin) = (turn.re.abs(), turn.im.abs());
        let across = (cos * half.re + sin * half.im) / (half.re - shift.re.abs()).max(0.0);
        let down = (sin * half.re + cos * half.im) / (half.im - shift.im.abs()).max(0.0);
        across.max(down)
    }

    fn matrix(&self, Pose([x, y, angle, scale]): Pose, zoom: f64) -> [[f64; 3]; 2] {
        let pixel_aspect = self.settings.pixel_aspect;
        let view = CameraMotion {
            dx: x as f32 / pixel_aspect,
            dy: y as f32,
            angle: angle.to_degrees() as f32,
            scale: (libm::exp(scale) / zoom) as f32,
            pixel_aspect,
            ..CameraMotion::default()
        };
        view.matrix(self.size)
    }
}

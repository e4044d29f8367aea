//! The front end of a stereo visual-inertial system, on a made-up flight past a wall.
//!
//! In each frame it predicts the points from a gyroscope, tracks and anchors them, matches them into
//! the right camera, and removes those that break the geometry. New corners take their places.
//!
//! ```sh
//! cargo run --release --example stereo_front_end
//! ```

use std::collections::HashMap;

use mvflow::{
    Backend, Context, PlaneBuf, Point, Size, TrackInput, TrackSettings, TrackStreamSettings,
    VideoTrack,
};

const SIZE: Size = Size::new(376, 240);
const FRAMES: u32 = 20;
/// Radians that the camera rolls in each frame: too many for tracking without a prediction.
const ROLL: f64 = 0.06;
/// Pixels between the cameras' views of the wall.
const DISPARITY: f64 = 14.0;
/// The rows at the bottom that show the vehicle itself.
const BONNET: u32 = 24;

type Homography = [[f64; 3]; 3];

fn main() -> mvflow::Result<()> {
    let mut settings = TrackStreamSettings::classic();
    settings.corners.max_corners = 100;
    settings.corners.grid = Some(Size::new(4, 3));
    settings.corners.cell_quota = Some(12);
    settings.corners.margin = 10;
    settings.corners.subpixel = Some(Default::default());
    settings.crowding = Some(8.0);
    settings.anchor = true;
    settings.stereo = Some(TrackSettings::stereo());
    let mut tracker = Context::new(Backend::Auto)?.track_stream(SIZE, &settings)?;

    let mask = PlaneBuf::from_fn(SIZE, |_, y| u8::from(y < SIZE.height - BONNET))?;
    let (mut before, mut outliers) = (HashMap::new(), Vec::new());
    for frame in 0..FRAMES {
        let (left, right) = (view(frame, 0.0)?, view(frame, DISPARITY)?);
        // For a camera with the matrix K that has turned by R, this is K R K⁻¹.
        let turn = roll(ROLL);
        let mut input = (TrackInput::new().right(&right))
            .predict_homography(turn)
            .remove(outliers.drain(..));
        if frame == 0 {
            input = input.mask(&mask);
        }
        tracker.push_input(&left, input)?;
        let result = tracker.receive()?.expect("a frame is in flight");

        let live: Vec<_> = result
            .tracks
            .into_iter()
            .filter(VideoTrack::is_tracked)
            .collect();
        let mut disparities = Vec::new();
        for point in &live {
            // A real system asks its RANSAC or its filter. Here the true motion is known.
            let strays = before.get(&point.id).is_some_and(|&old| {
                let (x, y) = apply(&turn, old);
                (x - f64::from(point.position.x)).hypot(y - f64::from(point.position.y)) > 1.0
            });
            // The cameras are rectified, so a match lies on its point's row.
            let matched = point.right.filter(|found| found.is_tracked());
            if strays
                || matched.is_some_and(|found| (found.position.y - point.position.y).abs() > 1.0)
            {
                outliers.push(point.id);
            } else if let Some(found) = matched {
                disparities.push(point.position.x - found.position.x);
            }
        }
        disparities.sort_by(f32::total_cmp);
        println!(
            "frame {frame:2}: {} points, the oldest {:2} frames old; {} outliers; {} with a depth, median disparity {:.2}",
            live.len(),
            live.first().map_or(0, |point| point.age),
            outliers.len(),
            disparities.len(),
            disparities.get(disparities.len() / 2).unwrap_or(&f32::NAN),
        );
        before = live
            .iter()
            .map(|point| (point.id, point.position))
            .collect();
    }
    Ok(())
}

/// A turn about the frame's centre.
fn roll(angle: f64) -> Homography {
    let (sin, cos) = angle.sin_cos();
    let (x, y) = (f64::from(SIZE.width) / 2.0, f64::from(SIZE.height) / 2.0);
    [
        [cos, -sin, x - cos * x + sin * y],
        [sin, cos, y - sin * x - cos * y],
        [0.0, 0.0, 1.0],
    ]
}

fn apply(matrix: &Homography, point: Point) -> (f64, f64) {
    let [x, y, w] = matrix.map(|[a, b, c]| a * f64::from(point.x) + b * f64::from(point.y) + c);
    (x / w, y / w)
}

/// What a camera sees that stands `offset` pixels to the right: the wall, and a bird that crosses it.
fn view(frame: u32, offset: f64) -> mvflow::Result<PlaneBuf> {
    let back = roll(-ROLL * f64::from(frame));
    PlaneBuf::from_fn(SIZE, |x, y| {
        let at = Point::new(x as f32 + offset as f32, y as f32);
        let on_bird = (
            f64::from(at.x) - 40.0 - 9.0 * f64::from(frame),
            f64::from(at.y) - 70.0,
        );
        let (u, v) = if on_bird.0.hypot(on_bird.1) < 25.0 {
            on_bird
        } else {
            apply(&back, at)
        };
        let ripple =
            |a: f64, b: f64| (a * u + b * v + 2.0 * (b * u / 3.0 - a * v / 5.0).sin()).sin();
        (128.0
            + 40.0 * ripple(0.05, 0.07)
            + 40.0 * ripple(-0.19, 0.13)
            + 60.0 * ripple(0.41, 0.09) * ripple(-0.11, 0.37) / 1.5) as u8
    })
}

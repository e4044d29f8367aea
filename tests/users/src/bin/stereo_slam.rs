//! A stereo SLAM front end: each left frame is loaded once, and serves three calls.

use mvflow::{Backend, Context, CornerSettings, PlaneBuf, Point, Size, TrackSettings};
use mvflow_users::{Outcome, wall};

const SIZE: Size = Size::new(320, 200);
const DISPARITY: u32 = 40;
const STEP: u32 = 25;

fn main() -> Outcome {
    let context = Context::new(Backend::Auto)?;
    let camera = |left, top| {
        let pixels = wall(left, top, SIZE.width, SIZE.height);
        context.pyramid(&PlaneBuf::new(pixels, SIZE)?)
    };
    let mut corners = CornerSettings::default();
    corners.max_corners = 120;
    corners.grid = Some(Size::new(4, 3));
    let mut tracking = TrackSettings::classic();
    tracking.max_level = 1;
    tracking.max_round_trip = Some(0.5);

    let mut previous = camera(0, 0)?;
    for frame in 1..3 {
        let (left, right) = (camera(0, frame * STEP)?, camera(DISPARITY, frame * STEP)?);
        let found = context.detect_corners(&left, &corners)?;
        let points: Vec<_> = found.iter().map(|corner| corner.position).collect();
        for (other, [dx, dy]) in [
            (&right, [-(DISPARITY as f32), 0.0]),
            (&previous, [0.0, STEP as f32]),
        ] {
            // The map and the gyroscope know the motion to a few pixels.
            let guesses: Vec<_> = (points.iter())
                .map(|p| Point::new(p.x + dx + 2.0, p.y + dy - 1.0))
                .collect();
            let tracks = context.track_points_guided(&left, other, &points, &guesses, &tracking)?;
            let right_ones = tracks.iter().zip(&points).filter(|(track, p)| {
                track.is_tracked()
                    && (track.position.x - p.x - dx).hypot(track.position.y - p.y - dy) < 0.1
            });
            let count = right_ones.count();
            println!("frame {frame}: {count} of {} points", points.len());
            assert!(count > 80);
        }
        previous = left;
    }
    Ok(())
}

//! The trackers' checks.

use mvflow_core::track::TrackSettings;
use mvflow_core::video_track::TrackStreamSettings;
use mvflow_core::{PlaneBuf, Point, Result};

use super::checks::{Checks, SIZE};
use crate::video_track::TrackInput;

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    let points: Vec<_> = (0..100)
        .map(|n| Point::new(n as f32 * 2.13, (n * 37 % 139) as f32))
        .collect();
    let guesses: Vec<_> = (points.iter())
        .map(|point| Point::new(point.x + 2.5, point.y - 1.0))
        .collect();
    for (name, settings) in [
        ("classic tracking", TrackSettings::classic()),
        ("robust tracking", TrackSettings::robust()),
    ] {
        checks.compare(name, |on, a, b| on.track_points(a, b, &points, &settings));
        checks.compare(&format!("{name} from guesses"), |on, a, b| {
            on.track_points_guided(a, b, &points, &guesses, &settings)
        });
    }
    Ok(())
}

pub(super) fn check_video(checks: &mut Checks) -> Result<()> {
    let settings = TrackStreamSettings::default();
    checks.compare_stream("video tracking", |on| on.track_stream(SIZE, &settings));
    checks.compare("video tracking from guesses", |on, a, b| {
        let mut stream = on.track_stream(SIZE, &settings)?;
        stream.push(a)?;
        stream.push_guided(
            b,
            &[(0, Point::new(100.0, 70.0)), (5, Point::new(20.5, 30.0))],
        )?;
        stream.finish()
    });

    let mut front_end = settings;
    (front_end.anchor, front_end.crowding) = (true, Some(12.0));
    (front_end.corners.max_corners, front_end.stereo) = (60, Some(TrackSettings::stereo()));
    let mask = PlaneBuf::from_fn(SIZE, |x, y| u8::from(x > y))?;
    checks.compare("a stereo front end with anchors", |on, a, b| {
        let mut stream = on.track_stream(SIZE, &front_end)?;
        stream.push(a)?;
        let first = stream.receive()?;
        let input = (TrackInput::new().mask(&mask).right(a).remove([1, 4]))
            .add_points([Point::new(150.0, 40.0), Point::new(153.5, 42.0)])
            .predict_homography([[1.0, 0.01, 2.0], [-0.01, 1.0, -1.0], [1e-5, 0.0, 1.0]]);
        stream.push_input(b, input)?;
        stream.push(a)?;
        Ok((first, stream.finish()?))
    });
    Ok(())
}

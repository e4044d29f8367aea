//! The video tracker: known motion, the life of an id, and the GPU against its twin.

mod anchor;
mod known;
mod steering;
mod twins;

use mvflow::{
    Context, FrameTracks, PlaneBuf, Point, Size, Stream, TrackStreamSettings, VideoTrack,
};
use mvflow_tests::scene;

const SIZE: Size = Size::new(200, 152);

/// Frames in which the picture moves by `dx`, `dy` from each to the next.
fn pan(count: u32, dx: f64, dy: f64) -> Vec<PlaneBuf> {
    let frame = |time: f64| scene(SIZE, |x, y| (x - time * dx, y - time * dy));
    (0..count).map(f64::from).map(frame).collect()
}

fn keeping(max_corners: usize, mut settings: TrackStreamSettings) -> TrackStreamSettings {
    settings.corners.max_corners = max_corners;
    settings
}

fn without_top_up(mut settings: TrackStreamSettings) -> TrackStreamSettings {
    settings.top_up = false;
    settings
}

fn open(
    context: &Context,
    size: Size,
    points: Option<&[Point]>,
    settings: &TrackStreamSettings,
) -> Stream<FrameTracks> {
    match points {
        Some(points) => context.track_stream_from(size, points, settings).unwrap(),
        None => context.track_stream(size, settings).unwrap(),
    }
}

/// Pushes every frame with the same guesses, keeping as many in flight as the stream allows.
fn run(
    mut stream: Stream<FrameTracks>,
    frames: &[PlaneBuf],
    guesses: &[(u64, Point)],
) -> Vec<FrameTracks> {
    let pushed = frames
        .iter()
        .filter_map(|frame| stream.push_guided(frame, guesses).unwrap());
    let mut results: Vec<_> = pushed.collect();
    results.extend(std::iter::from_fn(|| stream.receive().unwrap()));
    assert!(
        results
            .iter()
            .map(|result| result.frame)
            .eq(0..frames.len() as u64)
    );
    results
}

fn alive(frame: &FrameTracks) -> Vec<VideoTrack> {
    frame
        .tracks
        .iter()
        .copied()
        .filter(VideoTrack::is_tracked)
        .collect()
}

fn distance(a: Point, b: Point) -> f32 {
    (a.x - b.x).hypot(a.y - b.y)
}

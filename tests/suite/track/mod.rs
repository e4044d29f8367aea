//! The point tracker.

mod accuracy;
mod drift;
mod guesses;
mod input;
mod known_motion;
mod recording;
mod robust;
mod twins;

use mvflow::{Context, PlaneBuf, Point, Size, Track, TrackSettings};
use mvflow_tests::{assert_twins, waves};

/// The size of most test frames.
const SIZE: Size = Size::new(160, 120);

fn moved(dx: f64, dy: f64) -> PlaneBuf {
    waves(SIZE, dx, dy)
}

fn exposed(frame: &PlaneBuf, gain: f32, offset: f32) -> PlaneBuf {
    let expose = |&grey: &u8| (f32::from(grey) * gain + offset).round() as u8;
    PlaneBuf::new(frame.pixels().iter().map(expose).collect(), frame.size()).unwrap()
}

fn changed(mut settings: TrackSettings, change: impl FnOnce(&mut TrackSettings)) -> TrackSettings {
    change(&mut settings);
    settings
}

fn classic(change: impl FnOnce(&mut TrackSettings)) -> TrackSettings {
    changed(TrackSettings::classic(), change)
}

fn square(side: u32) -> Size {
    Size::new(side, side)
}

/// Tracks that are equal only if their bits are, so that NaN equals itself.
#[derive(Debug)]
struct Exact(Vec<Track>);

fn bits(track: &Track) -> [u32; 4] {
    let Point { x, y } = track.position;
    [
        x.to_bits(),
        y.to_bits(),
        track.error.to_bits(),
        track.status as u32,
    ]
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().map(bits).eq(other.0.iter().map(bits))
    }
}

/// The tracks on which both back ends agree.
#[track_caller]
fn agreed(case: &str, job: impl Fn(&Context) -> mvflow::Result<Vec<Track>>) -> Vec<Track> {
    assert_twins(case, |context| Exact(job(context).unwrap())).0
}

#[track_caller]
fn track(a: &PlaneBuf, b: &PlaneBuf, points: &[Point], settings: &TrackSettings) -> Vec<Track> {
    agreed(&format!("track {} {settings:?}", a.size()), |context| {
        context.track_points(a, b, points, settings)
    })
}

fn distance(a: Point, b: Point) -> f32 {
    (a.x - b.x).hypot(a.y - b.y)
}

#[track_caller]
fn assert_tracked_to(track: Track, x: f32, y: f32, tolerance: f32) {
    let miss = distance(track.position, Point::new(x, y));
    assert!(
        track.is_tracked() && miss <= tolerance,
        "{track:?} is not at {x}, {y}"
    );
}

/// Points all over a frame of `size`, and up to `margin` pixels beyond it.
fn scattered(size: Size, margin: f32, count: usize, random: &mut fastrand::Rng) -> Vec<Point> {
    let mut along = |length: u32| random.f32() * (length as f32 - 1.0 + 2.0 * margin) - margin;
    (0..count)
        .map(|_| Point::new(along(size.width), along(size.height)))
        .collect()
}

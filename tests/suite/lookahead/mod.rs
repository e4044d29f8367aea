//! The lookahead.

mod known;
mod levels;
mod twins;

use mvflow::{Context, FrameCosts, LookaheadScale, LookaheadSettings, PlaneBuf, Size};
use mvflow_tests::{assert_twins, play, scene};

const SCALES: [LookaheadScale; 3] = [
    LookaheadScale::Full,
    LookaheadScale::Half,
    LookaheadScale::Quarter,
];

fn settings(references: &[i32], scale: LookaheadScale) -> LookaheadSettings {
    let mut settings = LookaheadSettings::new(references);
    settings.scale = scale;
    settings
}

/// A texture that speeds up and stretches.
fn video(size: Size, frames: u32) -> Vec<PlaneBuf> {
    let frame = |time: f64| {
        scene(size, |x, y| {
            (x - 0.9 * time * time, y * (1.0 + 0.02 * time))
        })
    };
    (0..frames).map(|time| frame(time.into())).collect()
}

fn run(context: &Context, video: &[PlaneBuf], settings: &LookaheadSettings) -> Vec<FrameCosts> {
    play(
        context.lookahead_stream(video[0].size(), settings).unwrap(),
        video,
    )
}

/// The one result of both back ends.
#[track_caller]
fn agreed(video: &[PlaneBuf], settings: &LookaheadSettings) -> Vec<FrameCosts> {
    let case = format!("{}, {settings:?}", video[0].size());
    assert_twins(&case, |context| run(context, video, settings))
}

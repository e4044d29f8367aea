//! Dense flow, and warping by it.

mod known;
mod recording;
mod warp;

use mvflow::{Direction, Flow, FlowSettings, PlaneBuf, Size};
use mvflow_tests::{AWKWARD_SIZES, assert_twins, both, hard_pairs, play, scene};

fn presets() -> [FlowSettings; 2] {
    [FlowSettings::accurate(), FlowSettings::fast()]
}

/// The one result of both back ends, both ways.
#[track_caller]
fn agreed(name: &str, a: &PlaneBuf, b: &PlaneBuf, settings: &FlowSettings) -> [Flow; 2] {
    let case = format!("{name}, {}, {settings:?}", a.size());
    assert_twins(&case, |on| on.flow_both_ways(a, b, settings).unwrap())
}

#[test]
fn twins_agree_on_hard_pictures_of_every_size() {
    for (size, settings) in AWKWARD_SIZES.into_iter().zip(presets().iter().cycle()) {
        for (name, a, b) in hard_pairs(size) {
            agreed(name, &a, &b, settings);
        }
    }
}

/// The longest vectors and the steepest slopes, whose products are the largest.
#[test]
fn twins_agree_at_the_extremes_of_motion() {
    let size = Size::new(2100, 24);
    let a = scene(size, |x, y| (x / 8.0, y));
    let far = scene(size, |x, y| ((x - 40.0) / 8.0, y));
    let stretched = scene(size, |x, y| (x / 16.0, 2.0 * y));
    for (name, b) in [("far", far), ("stretched", stretched)] {
        agreed(name, &a, &b, &FlowSettings::fast());
    }
}

#[test]
fn a_stream_gives_the_blocking_flows_in_the_directions_asked_for() {
    let (size, settings) = (Size::new(61, 43), FlowSettings::fast());
    let frames = [0.0, 1.5, 4.0].map(|shift| scene(size, |x, y| (x - shift, y)));
    let [forward, backward] = agreed("stream", &frames[1], &frames[2], &settings);
    for on in both() {
        for (direction, expected) in [
            (Direction::Forward, [Some(&forward), None]),
            (Direction::Backward, [None, Some(&backward)]),
            (Direction::Both, [Some(&forward), Some(&backward)]),
        ] {
            let found = play(on.flow_stream(size, &settings, direction).unwrap(), &frames);
            assert_eq!((&found[0].forward, &found[0].backward), (&None, &None));
            let last = [found[2].forward.as_ref(), found[2].backward.as_ref()];
            assert_eq!((found[2].frame, last), (2, expected));
        }
    }
}

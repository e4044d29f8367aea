//! The path that stabilised frames follow.

use mvflow::{StabiliseSettings, StabilisedFrame};
use mvflow_tests::{cpu, play};

use super::{GREY, SIZE, distance, view};

const CENTRE: [f64; 2] = [79.5, 59.5];

/// A shot's number and its picture's shift, for each frame.
type Camera = Vec<(u32, [f64; 2])>;

fn shaky(shot: u32, frames: u32, speed: f64, tremble: f64) -> Camera {
    let mut random = fastrand::Rng::with_seed(1);
    let mut shake = || tremble * (2.0 * random.f64() - 1.0);
    (0..frames)
        .map(|time| (shot, [speed * f64::from(time) + shake(), shake()]))
        .collect()
}

fn stabilised(camera: &Camera, settings: &StabiliseSettings) -> Vec<StabilisedFrame> {
    let frames: Vec<_> = camera
        .iter()
        .map(|&(shot, [dx, dy])| view(shot, dx, dy))
        .collect();
    let results = play(
        cpu().stabilise_stream(SIZE, GREY, settings).unwrap(),
        &frames,
    );
    for result in &results {
        assert!(result.zoom <= settings.max_zoom, "{result:?}");
        for corner in [[0.0, 0.0], [159.0, 0.0], [0.0, 119.0], [159.0, 119.0]] {
            let is_inside = |axis: usize| {
                (source(result, corner)[axis] - CENTRE[axis]).abs() <= CENTRE[axis] + 0.5
            };
            assert!(is_inside(0) && is_inside(1), "a border shows: {result:?}");
        }
    }
    results
}

fn source(result: &StabilisedFrame, [x, y]: [f64; 2]) -> [f64; 2] {
    result.matrix.map(|[a, b, c]| a * x + b * y + c)
}

/// Where in the scene each result's centre lies, across.
fn path(camera: &Camera, settings: &StabiliseSettings) -> Vec<f64> {
    let results = stabilised(camera, settings);
    (results.iter().zip(camera))
        .map(|(result, (_, [dx, _]))| source(result, CENTRE)[0] - dx)
        .collect()
}

#[test]
fn shake_goes_and_a_pan_survives_with_any_look_ahead() {
    for look_ahead in [12, 60] {
        let mut settings = StabiliseSettings::default();
        settings.look_ahead = look_ahead;
        let path = path(&shaky(0, 50, 2.0, 2.0), &settings);
        let jerks = path
            .windows(3)
            .map(|three| (three[0] - 2.0 * three[1] + three[2]).abs());
        let (worst, speed) = (jerks.fold(0.0, f64::max), (path[10] - path[40]) / 30.0);
        assert!(
            worst < 0.5 && (speed - 2.0).abs() < 0.3,
            "{look_ahead}: {worst}, {speed}"
        );
    }
}

#[test]
fn a_tripod_holds_the_picture_still() {
    let mut settings = StabiliseSettings::default();
    settings.tripod = true;
    let results = stabilised(&shaky(0, 20, 0.2, 2.5), &settings);
    let first = results[0].picture.as_frame().to_grey();
    for result in &results {
        assert!(
            distance(result.picture.bytes(), &first, 0) < 2.5,
            "{result:?}"
        );
    }
}

#[test]
fn no_border_shows_under_shake_that_the_zoom_cannot_hide() {
    for (max_zoom, tripod, look_ahead) in [(1.0, false, 60), (1.03, true, 1), (1.05, false, 3)] {
        let mut settings = StabiliseSettings::default();
        (settings.max_zoom, settings.tripod, settings.look_ahead) = (max_zoom, tripod, look_ahead);
        assert_eq!(stabilised(&shaky(0, 16, 3.0, 7.0), &settings).len(), 16);
    }
}

#[test]
fn a_steady_shot_after_a_shaky_one_is_not_zoomed() {
    let camera = [shaky(0, 10, 0.0, 4.0), shaky(1, 5, 0.0, 0.0)].concat();
    let results = stabilised(&camera, &Default::default());
    assert!(results[9].zoom > 1.03 && results[10].cut);
    for result in &results[10..] {
        assert_eq!(result.picture.bytes(), view(1, 0.0, 0.0).pixels());
    }
}

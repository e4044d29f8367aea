//! Camera motion on awkward footage.

use mvflow::{AnalysisSettings, CameraMotion, Error, Point, Size};
use mvflow_tests::{cpu, flat, noise, scene};

use super::edits::*;

#[test]
fn a_roll_is_right_with_pixels_that_are_not_square() {
    for (size, aspect) in [
        (Size::new(160, 180), 2.0),
        (Size::new(240, 192), 64.0 / 45.0),
        (Size::new(320, 120), 0.5),
    ] {
        let centre = [size.width, size.height].map(|length| f64::from(length - 1) / 2.0);
        // Where in the scene, as it is shown, a pixel lies after a roll and a step to the right.
        let place = |degrees: f64, dx: f64, x: f64, y: f64| {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let (x, y) = ((x - dx - centre[0]) * aspect, y - centre[1]);
            (x * cos + y * sin, y * cos - x * sin)
        };
        let first = scene(size, |x, y| place(0.0, 0.0, x, y));
        let second = scene(size, |x, y| place(1.5, 2.0, x, y));
        let mut settings = AnalysisSettings::default();
        settings.pixel_aspect = aspect as f32;
        let camera = cpu().analyze(&first, &second, &settings).unwrap().camera;
        assert!(
            (camera.angle - 1.5).abs() < 0.03 && (camera.dx - 2.0).abs() < 0.05,
            "{camera:?}"
        );
        assert!(camera.inliers > 0.8, "{camera:?}");

        let end = camera.apply(size, Point::new(10.0, 20.0));
        let (from, to) = (
            place(0.0, 0.0, 10.0, 20.0),
            place(1.5, 2.0, end.x.into(), end.y.into()),
        );
        assert!(
            (from.0 - to.0).hypot(from.1 - to.1) < 0.15,
            "{from:?} {to:?}"
        );
    }
}

#[test]
fn an_impossible_pixel_aspect_is_refused() {
    for aspect in [0.0, -1.0, 17.0, f32::NAN] {
        let mut settings = AnalysisSettings::default();
        settings.pixel_aspect = aspect;
        let fitted = CameraMotion::fit_with_pixel_aspect(SIZE, aspect, &[], &[]);
        for error in [settings.validate().unwrap_err(), fitted.unwrap_err()] {
            assert!(matches!(
                error,
                Error::InvalidValue {
                    name: "pixel_aspect",
                    ..
                }
            ));
        }
    }
}

#[test]
fn small_steps_add_up_under_noise() {
    for (speed, noise) in [(0.05, 5.0), (-0.1, 8.0), (1.04, 3.0)] {
        let results = play_on(
            cpu(),
            &noisy(&panning(0, 31, speed), noise),
            &AnalysisSettings::default(),
        );
        let total: f32 = results.iter().map(|result| result.camera.dx).sum();
        assert!(
            (f64::from(total) - 30.0 * speed).abs() < 0.15,
            "{total} at {speed} a frame"
        );
    }
}

#[test]
fn too_little_to_go_on_gives_no_motion_and_no_cut() {
    let counter = |window| {
        (0..5)
            .flat_map(|digit| framed(&shot(digit, 1), &flat(SIZE, 16), window))
            .collect::<Clip>()
    };
    let clips = [
        ("a counter", counter([6, 6, 14, 12])),
        (
            "a counter under noise",
            noisy(&counter([110, 70, 30, 12]), 3.0),
        ),
        (
            "a small moving patch",
            framed(&shot(0, 5), &flat(SIZE, 16), [20, 20, 12, 12]),
        ),
        ("faint noise", noisy(&blank(100, 5), 3.0)),
        (
            "strong noise",
            (0..5).map(|seed| noise(SIZE, seed)).collect(),
        ),
    ];
    for (name, clip) in clips {
        for result in play_on(cpu(), &clip, &AnalysisSettings::default()) {
            assert_eq!(
                (result.cut, result.camera),
                (false, CameraMotion::default()),
                "{name}"
            );
        }
    }
}

#[test]
fn a_still_camera_has_support() {
    let camera = play(&noisy(&panning(0, 2, 0.0), 2.0))[1].camera;
    assert!(camera.support > 250 && camera.dx.abs() < 0.02, "{camera:?}");
}

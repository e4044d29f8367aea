//! Cuts and camera motion from two frames, at every level.

use mvflow::gpu::{AnalysisPlan, Pyramid};
use mvflow::{
    Analysis, AnalysisSettings, CameraMotion, Error, PlaneBuf, Point, Size, Track, TrackStatus,
};
use mvflow_tests::{
    assert_twins, both, flat, hard_pairs, read_buffer, recorder, scene, storage_buffer, submit,
};

const SIZE: Size = Size::new(320, 180);

fn analyze(first: &PlaneBuf, second: &PlaneBuf) -> Analysis {
    assert_twins("analysis", |context| {
        context
            .analyze(first, second, &AnalysisSettings::default())
            .unwrap()
    })
}

/// The scene after it turned `degrees` clockwise and grew `scale` times about the centre, then moved.
fn shaken([dx, dy, degrees, scale]: [f64; 4]) -> PlaneBuf {
    let ((sin, cos), centre) = (degrees.to_radians().sin_cos(), (159.5, 89.5));
    scene(SIZE, |x, y| {
        let (x, y) = ((x - dx - centre.0) / scale, (y - dy - centre.1) / scale);
        (centre.0 + x * cos + y * sin, centre.1 + y * cos - x * sin)
    })
}

fn still() -> PlaneBuf {
    shaken([0.0, 0.0, 0.0, 1.0])
}

fn other_scene() -> PlaneBuf {
    scene(SIZE, |x, y| (y + 5000.0, x - 3000.0))
}

fn assert_near(camera: CameraMotion, [dx, dy, degrees, scale]: [f64; 4]) {
    let errors = [
        (camera.dx, dx, 0.05),
        (camera.dy, dy, 0.05),
        (camera.angle, degrees, 0.02),
        (camera.scale, scale, 4e-4),
    ];
    assert!(
        errors
            .iter()
            .all(|&(found, real, most)| (f64::from(found) - real).abs() < most),
        "{camera:?}"
    );
}

#[test]
fn a_known_shake_is_recovered_within_a_twentieth_of_a_pixel() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..6 {
        let mut within = |most: f64| (2.0 * random.f64() - 1.0) * most;
        let shake = [within(15.0), within(15.0), within(2.0), 1.0 + within(0.02)];
        let Analysis { cut, camera, .. } = analyze(&still(), &shaken(shake));
        assert_near(camera, shake);
        assert!(!cut && camera.inliers > 0.8, "{camera:?}");
    }
}

#[test]
fn a_moving_object_lowers_the_inliers_and_not_the_accuracy() {
    let with_object = scene(SIZE, |x, y| {
        if x < 110.0 {
            (x + 6.0, y - 4.0)
        } else {
            (x - 2.3, y + 0.6)
        }
    });
    let camera = analyze(&still(), &with_object).camera;
    assert_near(camera, [2.3, -0.6, 0.0, 1.0]);
    assert!((0.55..0.75).contains(&camera.inliers), "{camera:?}");
}

#[test]
fn a_new_scene_is_a_cut_and_a_change_of_exposure_is_not() {
    let cut = analyze(&still(), &other_scene());
    assert_eq!((cut.cut, cut.camera), (true, CameraMotion::default()));
    assert!(analyze(&flat(SIZE, 16), &still()).cut && analyze(&still(), &flat(SIZE, 16)).cut);
    assert_eq!(
        analyze(&flat(SIZE, 16), &flat(SIZE, 40)),
        Analysis::default()
    );

    let mut dimmed = shaken([3.0, 1.0, 0.0, 1.0]);
    dimmed
        .pixels_mut()
        .iter_mut()
        .for_each(|grey| *grey = *grey / 2 + 20);
    assert_near(analyze(&still(), &dimmed).camera, [3.0, 1.0, 0.0, 1.0]);
}

#[test]
fn tiny_and_extreme_frames_give_finite_answers() {
    for size in [Size::new(1, 1), Size::new(1, 40), Size::new(33, 17)] {
        for (name, first, second) in hard_pairs(size) {
            let camera = analyze(&first, &second).camera;
            assert!(
                [
                    camera.dx,
                    camera.dy,
                    camera.angle,
                    camera.scale,
                    camera.inliers
                ]
                .iter()
                .all(|v| v.is_finite()),
                "{name}"
            );
        }
    }
}

#[test]
fn the_stream_and_the_recording_level_equal_the_blocking_call() {
    let frames = [still(), shaken([2.0, 1.0, 0.5, 1.0]), other_scene()];
    let expected = [
        Analysis::default(),
        analyze(&frames[0], &frames[1]),
        analyze(&frames[1], &frames[2]),
    ];
    for context in both() {
        let mut stream = context
            .analysis_stream(SIZE, &AnalysisSettings::default())
            .unwrap();
        for (number, (frame, expected)) in (0..).zip(frames.iter().zip(expected)) {
            stream.push(frame).unwrap();
            let found = stream.receive().unwrap().unwrap();
            assert_eq!(
                (found.frame, found.cut, found.camera),
                (number, expected.cut, expected.camera)
            );
        }
    }

    let plan = AnalysisPlan::new(recorder(), SIZE, &AnalysisSettings::default()).unwrap();
    let pyramids = [0, 1].map(|_| Pyramid::new(recorder(), SIZE, plan.reductions()).unwrap());
    submit(|encoder| {
        for (pyramid, frame) in pyramids.iter().zip(&frames) {
            pyramid
                .record_buffer(encoder, &storage_buffer(frame.pixels()), 0, SIZE.width)
                .unwrap();
        }
        plan.record(encoder, &pyramids[0], &pyramids[1]).unwrap();
    });
    assert_eq!(plan.decode(&read_buffer(plan.results())), Ok(expected[1]));
    assert!(matches!(
        plan.decode(&[0; 3]),
        Err(Error::LengthMismatch { .. })
    ));
}

#[test]
fn a_fit_turns_clockwise_about_the_centre_and_applies_as_it_was_fitted() {
    let size = Size::new(101, 101);
    let points = [
        Point::new(60.0, 50.0),
        Point::new(50.0, 70.0),
        Point::new(f32::NAN, 0.0),
    ];
    let moved = [
        Point::new(53.0, 70.0),
        Point::new(13.0, 50.0),
        Point::new(0.0, 0.0),
    ];
    let tracks = moved.map(|point| Track::new(point, TrackStatus::Tracked, 0.0));
    let camera = CameraMotion::fit(size, &points, &tracks).unwrap();
    assert_near(camera, [3.0, 0.0, 90.0, 2.0]);
    assert_eq!(camera.apply(size, points[1]), moved[1]);
    assert_eq!(
        CameraMotion::fit(size, &[points[0]; 3], &tracks),
        Ok(CameraMotion::default())
    );
}

//! The shader equals its twin: at any size, with any settings, at any scale and every time.

use mvflow::limits::{MAX_POINTS, MAX_SIDE};
use mvflow::{DeviceKind, PlaneBuf, Point, Size, TrackMethod, TrackSettings};
use mvflow_tests::{AWKWARD_SIZES, Padded, assert_twins, both, cpu, gpu, hard_pairs, noise, scene};

use super::{SIZE, agreed, assert_tracked_to, changed, classic, moved, scattered, square, track};

#[test]
fn awkward_sizes_odd_strides_and_hard_frames() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in AWKWARD_SIZES {
        let points = scattered(size, 0.6, 24, &mut random);
        for (name, a, b) in hard_pairs(size) {
            let padded = [Padded::new(&a, 3), Padded::new(&b, 1)];
            for settings in [TrackSettings::classic(), TrackSettings::robust()] {
                let tracks = agreed(&format!("{name} {size} {:?}", settings.method), |context| {
                    context.track_points(
                        padded[0].as_plane(),
                        padded[1].as_plane(),
                        &points,
                        &settings,
                    )
                });
                assert_eq!(
                    tracks,
                    cpu().track_points(&a, &b, &points, &settings).unwrap()
                );
            }
        }
    }
}

#[test]
fn random_sizes_settings_and_guesses() {
    // Each range of windows shares one shader variant, which takes far longer to compile than to run.
    let sides = [3..=8, 21..=24, 57..=63];
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = Size::new(random.u32(1..200), random.u32(1..200));
        let sides = &sides[seed as usize % sides.len()];
        let settings = classic(|settings| {
            settings.window = Size::new(random.u32(sides.clone()), random.u32(sides.clone()));
            settings.method = [TrackMethod::Classic, TrackMethod::Robust][seed as usize % 2];
            settings.max_level = random.u32(0..=6);
            settings.iterations = random.u32(0..40);
            settings.epsilon = [0.0, 0.01, 0.3, 10.0][random.usize(..4)];
            settings.min_eigenvalue = [0.0, 1e-4, 0.01, 0.3][random.usize(..4)];
            settings.both_starts = seed % 4 < 2;
            let round_trip = 10.0 * random.f32().powi(4);
            settings.max_round_trip =
                (seed % 5 != 0 || !settings.both_starts).then_some(round_trip);
        });
        let (name, a, b) = &hard_pairs(size)[random.usize(2..5)];
        let points = scattered(size, 1.0, 12, &mut random);
        let guesses = scattered(size, 70.0, 12, &mut random);
        let has_guesses = random.bool();
        agreed(
            &format!("seed {seed}, {name}"),
            |context| match has_guesses {
                true => context.track_points_guided(a, b, &points, &guesses, &settings),
                false => context.track_points(a, b, &points, &settings),
            },
        );
    }
}

#[test]
fn the_largest_window_and_iteration_count_on_frames_that_never_settle() {
    let size = square(1100);
    let points = scattered(size, 0.0, 24, &mut fastrand::Rng::with_seed(3));
    let largest = |settings: &mut TrackSettings| {
        settings.window = square(TrackSettings::MAX_WINDOW);
        (settings.iterations, settings.epsilon) = (TrackSettings::MAX_ITERATIONS, 0.0);
        (settings.max_level, settings.min_eigenvalue) = (14, 0.0);
    };
    let (a, b) = (noise(size, 1), noise(size, 2));
    let tracks = track(&a, &b, &points, &classic(largest));
    let fewer = changed(classic(largest), |settings| settings.iterations -= 1);
    assert_ne!(
        tracks,
        track(&a, &b, &points, &fewer),
        "no point took the last step"
    );
}

#[test]
fn the_largest_window_sums_do_not_overflow() {
    // Stripes two pixels wide have the largest gradient at every pixel; a few dots make them trackable.
    let stripes = |shift: u32| {
        let white = |x: u32, y: u32| {
            ((x + shift) & 2 != 0) != ((x + shift).is_multiple_of(31) && y.is_multiple_of(31))
        };
        PlaneBuf::from_fn(SIZE, |x, y| 255 * u8::from(white(x, y))).unwrap()
    };
    let settings = classic(|settings| (settings.window, settings.max_level) = (square(63), 0));
    let points = scattered(SIZE, -35.0, 20, &mut fastrand::Rng::with_seed(4));
    let points: Vec<_> = points
        .iter()
        .map(|point| Point::new(point.x.round(), point.y.round()))
        .collect();
    for (track, point) in track(&stripes(1), &stripes(0), &points, &settings)
        .into_iter()
        .zip(points)
    {
        assert_tracked_to(track, point.x + 1.0, point.y, 0.05);
    }
}

#[test]
fn the_far_end_of_the_widest_frame() {
    let size = Size::new(MAX_SIDE, 32);
    let (a, b) = (scene(size, |x, y| (x, y)), scene(size, |x, y| (x - 0.7, y)));
    let points = [4097.3, 8191.9, 16_360.6].map(|x| Point::new(x, 16.0));
    for (track, point) in track(&a, &b, &points, &TrackSettings::classic())
        .into_iter()
        .zip(points)
    {
        assert_tracked_to(track, point.x + 0.7, 16.0, 0.1);
    }
}

#[test]
fn more_points_than_one_dispatch_axis_holds_up_to_the_limit() {
    let (a, b) = (moved(0.0, 0.0), moved(0.5, 0.0));
    for count in [70_000, MAX_POINTS] {
        // Most slots are empty, which keeps a software adapter quick.
        let mut points = scattered(SIZE, -15.0, count, &mut fastrand::Rng::with_seed(5));
        let is_live = |index: usize| (count - 1 - index).is_multiple_of(499);
        for index in (0..count).filter(|&index| !is_live(index)) {
            points[index].y = -1.0;
        }
        let tracks = track(&a, &b, &points, &TrackSettings::classic());
        assert_eq!(tracks.len(), count);
        for index in (0..count).filter(|&index| is_live(index)) {
            assert_tracked_to(tracks[index], points[index].x + 0.5, points[index].y, 0.1);
        }
    }
}

#[test]
fn copies_of_a_point_give_the_same_bits_on_every_run() {
    let [a, b] = [moved(0.0, 0.0), moved(3.0, -2.0)];
    let (points, settings) = (vec![Point::new(80.0, 60.0); 1000], TrackSettings::classic());
    let expected = cpu().track_points(&a, &b, &points[..1], &settings).unwrap()[0];
    // Only real hardware runs enough lanes at once for a race to need many tries.
    let runs = if gpu().device().kind == DeviceKind::Software {
        3
    } else {
        100
    };
    for _ in 0..runs {
        let tracks = gpu().track_points(&a, &b, &points, &settings).unwrap();
        assert_eq!(tracks, vec![expected; points.len()]);
    }
}

#[test]
fn pyramids_serve_any_window_and_equal_fresh_ones() {
    let (a, b) = (moved(0.0, 0.0), moved(3.0, -2.0));
    let points = scattered(SIZE, 0.0, 30, &mut fastrand::Rng::with_seed(6));
    assert_twins("kept pyramids", |context| {
        let kept = [&a, &b].map(|frame| context.pyramid(frame).unwrap());
        [31, 7].map(|side| {
            let settings = classic(|settings| settings.window = square(side));
            let tracks = context
                .track_points(&kept[0], &kept[1].clone(), &points, &settings)
                .unwrap();
            assert_eq!(
                tracks,
                context.track_points(&a, &b, &points, &settings).unwrap()
            );
            tracks
        })
    });
}

#[test]
fn threads_on_one_device_get_their_solo_results() {
    let points = scattered(SIZE, 0.0, 30, &mut fastrand::Rng::with_seed(7));
    let a = moved(0.0, 0.0);
    let jobs = [(11, 1.5), (21, -2.25)].map(|(side, shift)| {
        let (b, settings) = (
            moved(shift, 1.0),
            classic(|settings| settings.window = square(side)),
        );
        (track(&a, &b, &points, &settings), b, settings)
    });
    for context in both() {
        std::thread::scope(|scope| {
            for (solo, b, settings) in &jobs {
                scope.spawn(|| {
                    for _ in 0..10 {
                        assert_eq!(
                            context.track_points(&a, &*b, &points, settings).unwrap(),
                            *solo
                        );
                    }
                });
            }
        });
    }
}

//! Errors must not add up over a video: no step may lean the same way in every frame.

use mvflow::{CornerSettings, PlaneBuf, Point, Size, TrackSettings};
use mvflow_tests::{cpu, scene};

use super::{SIZE, changed, distance, exposed};

/// The picture moved by `shift`, with noise that is even from `-noise` to `noise`.
fn noisy(shift: [f64; 2], noise: i8, random: &mut fastrand::Rng) -> PlaneBuf {
    let clean = scene(SIZE, |x, y| (1.5 * (x - shift[0]), 1.5 * (y - shift[1])));
    let add = |grey: &u8| grey.saturating_add_signed(random.i8(-noise..=noise));
    PlaneBuf::new(clean.pixels().iter().map(add).collect(), SIZE).unwrap()
}

/// How far each corner that stays in view ends from the truth after 60 steps, and in which direction.
fn misses(step: [f64; 2], noise: i8, gain: f32, settings: &TrackSettings) -> Vec<Point> {
    const STEPS: i32 = 60;
    let mut random = fastrand::Rng::with_seed(1);
    let mut frame = |time: i32| {
        let moved = noisy(step.map(|step| step * f64::from(time)), noise, &mut random);
        exposed(&moved, gain.powi(time), 0.0)
    };
    let [dx, dy] = step.map(|step| (step * f64::from(STEPS)) as f32);
    let truth = |point: &Point| Point::new(point.x + dx, point.y + dy);
    let Size { width, height } = SIZE;
    let in_view = |at: Point| {
        (10.0..width as f32 - 10.0).contains(&at.x) && (10.0..height as f32 - 10.0).contains(&at.y)
    };

    let mut previous = frame(0);
    let corners = cpu().detect_corners(&previous, &CornerSettings::default());
    let mut starts: Vec<_> = corners.unwrap().iter().map(|at| at.position).collect();
    starts.retain(|point| in_view(*point) && in_view(truth(point)));
    assert!(starts.len() > 30);
    let mut points = starts.clone();
    for time in 1..=STEPS {
        let current = frame(time);
        let tracks = cpu()
            .track_points(&previous, &current, &points, settings)
            .unwrap();
        assert!(tracks.iter().all(|track| track.is_tracked()), "step {time}");
        points = tracks.iter().map(|track| track.position).collect();
        previous = current;
    }
    let ends = points.iter().zip(starts.iter().map(truth));
    ends.map(|(found, truth)| Point::new(found.x - truth.x, found.y - truth.y))
        .collect()
}

#[test]
fn the_robust_method_does_not_creep_in_a_steady_pan() {
    let robust = TrackSettings::robust();
    let one_way = changed(robust, |settings| settings.max_round_trip = None);
    for (step, gain, settings) in [
        ([-0.62, -0.18], 1.0, robust),
        ([0.27, 0.41], 1.0, one_way),
        ([0.8, 0.0], 0.992, robust),
    ] {
        let misses = misses(step, 2, gain, &settings);
        let mut lengths: Vec<_> = misses
            .iter()
            .map(|&miss| distance(miss, Point::default()))
            .collect();
        lengths.sort_by(f32::total_cmp);
        let median = lengths[lengths.len() / 2];
        assert!(median < 0.2, "{median} px at {step:?} a frame");
    }
}

#[test]
fn small_steps_add_up_under_noise() {
    for (step, noise) in [([0.05, 0.0], 7), ([-0.02, 0.03], 5), ([0.0, 0.11], 8)] {
        let misses = misses(step, noise, 1.0, &TrackSettings::robust());
        let mean =
            |part: fn(&Point) -> f32| misses.iter().map(part).sum::<f32>() / misses.len() as f32;
        let bias = mean(|miss| miss.x).hypot(mean(|miss| miss.y));
        assert!(bias < 0.12, "{bias} px at {step:?} a frame");
    }
}
